#include "variants/subtraction/tool/regions.hpp"

#include <fmt/format.h>

#include <regex>

#include "reprise/errors.hpp"

namespace reprise::subtraction {
namespace {

constexpr std::size_t most_regions = 100;  // Header keys number them with two digits.

Box overlap(const Box& first, const Box& second) {
  return {std::max(first.left, second.left), std::min(first.right, second.right),
          std::max(first.top, second.top), std::min(first.bottom, second.bottom)};
}

// As in HOTPANTS, neighbours share one row or column, and the later one's values stand.
std::vector<Box> grid_over(const Box& area, int across, int down) {
  std::vector<Box> boxes;
  const auto edge = [](int first, int length, int k, int count) { return first + k * (length - 1) / count; };
  for (int j = 0; j < down; ++j) {
    for (int i = 0; i < across; ++i) {
      boxes.push_back(
          {edge(area.left, area.width(), i, across), edge(area.left, area.width(), i + 1, across) + 1,
           edge(area.top, area.height(), j, down), edge(area.top, area.height(), j + 1, down) + 1});
    }
  }
  return boxes;
}

// Each region is what the two headers' boxes share. A header that lacks the key sets no bounds.
std::vector<Box> boxes_in_headers(const RegionRequest& request, const std::array<FitsHeader, 2>& headers,
                                  const Box& area) {
  static const std::regex form(R"(\[ *(\d{1,6}) *: *(\d{1,6}) *, *(\d{1,6}) *: *(\d{1,6}) *\])");
  std::vector<Box> boxes(request.keys, area);
  for (int k = 0; k < request.keys; ++k) {
    const std::string key = request.key + std::to_string(k);
    if (!headers[Science].text(key) && !headers[Template].text(key))
      throw InputError("neither header has the key " + key);
    for (const FitsHeader& header : headers) {
      const std::optional<std::string> text = header.text(key);
      if (!text) continue;
      std::smatch bounds;
      if (!std::regex_match(*text, bounds, form))
        throw InputError(fmt::format("the key {} is '{}', and not [x0:x1,y0:y1]", key, *text));
      boxes[k] = overlap(boxes[k], {std::stoi(bounds[1]), std::stoi(bounds[2]) + 1, std::stoi(bounds[3]),
                                    std::stoi(bounds[4]) + 1});
    }
  }
  return boxes;
}

template <class T>
HostArray<T> cut(const HostArray<T>& pixels, std::size_t width, const Box& box) {
  HostArray<T> part(pixels.empty() ? 0 : static_cast<std::size_t>(box.width()) * box.height());
  for (std::size_t y = 0; y * box.width() < part.size(); ++y) {
    std::copy_n(&pixels[(box.top + y) * width + box.left], box.width(), &part[y * box.width()]);
  }
  return part;
}

}  // namespace

std::vector<Region> plan_regions(const RegionRequest& request, const LoadedPair& loaded) {
  const Pair& whole = loaded.pair;
  const Image<float>& image = whole.exposures[Science].image;
  const Box area = overlap(request.area, {0, image.width, 0, image.height});
  if (area.width() <= 0 || area.height() <= 0) throw InputError("the part to work on lies outside the image");
  const bool is_grid = request.boxes.empty() && request.key.empty();
  const std::vector<Box> boxes = is_grid               ? grid_over(area, request.across, request.down)
                                 : request.key.empty() ? request.boxes
                                                       : boxes_in_headers(request, loaded.headers, area);
  if (boxes.size() > most_regions)
    throw InputError(fmt::format("{} regions are over the limit of {}", boxes.size(), most_regions));
  std::vector<Region> regions;
  for (const Box& asked : boxes) {
    const Box box = overlap(asked, area);
    if (box.width() <= 0 || box.height() <= 0)
      throw InputError(fmt::format("region {} lies outside the image", regions.size()));
    Options options = whole.options;
    const Point extent = is_grid ? Point{area.width() / request.across, area.height() / request.down}
                                 : Point{box.width(), box.height()};
    options.stamped_extent = extent;
    const Geometry geometry = make_geometry(image.width, image.height, options);
    const int padding = boxes.size() > 1 ? geometry.stamp / 2 : geometry.r;
    regions.push_back(
        {box,
         overlap({box.left - padding, box.right + padding, box.top - padding, box.bottom + padding}, area),
         extent});
  }
  return regions;
}

Pair crop(const Pair& whole, const Region& region) {
  const Box& box = region.padded;
  Pair part;
  for (const Side side : {Template, Science}) {
    const Exposure& from = whole.exposures[side];
    Exposure& to = part.exposures[side];
    to = {{box.width(), box.height()},
          cut(from.noise, from.image.width, box),
          cut(from.mask, from.image.width, box),
          from.detector};
    to.image.pixels = cut(from.image.pixels, from.image.width, box);
  }
  part.options = whole.options;
  part.options.stamped_extent = region.stamped_extent;
  part.options.centres.clear();
  for (const Point centre : whole.options.centres) {
    if (box.contains(centre)) part.options.centres.push_back({centre.x - box.left, centre.y - box.top});
  }
  return part;
}

Difference blank_output(const Pair& whole) {
  Difference output = Subtraction::allocate(whole);
  std::ranges::fill(output.difference.pixels, whole.options.fill);
  std::ranges::fill(output.convolved.pixels, whole.options.fill);
  std::ranges::fill(output.noise.pixels, whole.options.noise_fill);
  std::ranges::fill(output.mask.pixels, bits::unusable);
  return output;
}

void paste(const Difference& part, const Region& region, Difference& whole) {
  const Point origin{region.padded.left, region.padded.top};
  const auto copy = [&](const auto& from, auto& to) {
    for (int y = region.box.top; y < region.box.bottom && !from.pixels.empty(); ++y) {
      std::copy_n(&from.at(region.box.left - origin.x, y - origin.y), region.box.width(),
                  &to.at(region.box.left, y));
    }
  };
  copy(part.difference, whole.difference);
  copy(part.noise, whole.noise);
  copy(part.mask, whole.mask);
  copy(part.convolved, whole.convolved);
  for (const auto list : {&Difference::used, &Difference::rejected, &Difference::spare}) {
    for (const Point centre : part.*list) (whole.*list).push_back({centre.x + origin.x, centre.y + origin.y});
  }
}

}  // namespace reprise::subtraction
