#include "variants/pcasift/library/picture_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "datasets/element_types.hpp"
#include "datasets/shade_range.hpp"

namespace reprise::pcasift {
namespace {

// Without its data.
PictureSamples one_picture_of(const ArrayView& pictures) {
  using enum ElementType;
  const ElementType type = pictures.type;
  const bool is_signed = type == Int8 || type == Int16 || type == Int32 || type == Int64;
  const auto channels = static_cast<int>(pictures.shape[3]);
  return {.type = voxel_type_for(type),
          .kind = is_real(type) ? 'f' : (is_signed ? 'i' : 'u'),
          .width = static_cast<int>(pictures.shape[2]),
          .height = static_cast<int>(pictures.shape[1]),
          .channels = {.count = channels,
                       .rgb = channels >= 3,
                       .alpha = channels % 2 == 0 ? Channels::Alpha::Straight : Channels::Alpha::None},
          .white = type == Bool ? 1 : std::exp2(8 * size_of(type)) - 1};
}

std::string name_of_picture(const ArrayView& pictures, std::size_t number) {
  return pictures.shape[0] == 1 ? "the picture" : fmt::format("picture {}", number);
}

// Whether some evenly spread samples show that find_range() would take reals from 0 to 1 as they are. That
// holds if a good part of them lies well apart, and is no mark for missing data. It is a far quicker test.
bool has_plain_contrast(std::span<const double> some) {
  constexpr double least_gap = 0.3;
  static_assert(least_gap > least_usual_span);
  const auto [lowest, highest] = std::ranges::minmax(some);
  constexpr int bins = 50;
  std::array<std::size_t, bins + 1> counts{};
  for (const double value : some) {
    if (value > lowest && value < highest) ++counts[static_cast<int>(bins * std::clamp(value, 0.0, 1.0))];
  }
  const auto bins_to_fill = [&](auto bin) {
    int passed = 0;
    for (std::size_t sum = 0; passed <= bins && 25 * sum < some.size(); ++passed) sum += *bin++;
    return passed;
  };
  return bins - bins_to_fill(counts.begin()) - bins_to_fill(counts.rbegin()) + 1 >= least_gap * bins;
}

}  // namespace

OpaqueSamples PictureReader::read(const ArrayView& pictures, std::optional<ShadeRange> range, bool stretch,
                                  Processor processor, std::vector<std::string>& notes) {
  if (const auto samples = stretch ? std::nullopt : read_directly(pictures, range, processor, notes))
    return *samples;
  make_grey_on_host(pictures, range, stretch, notes);
  const ArrayView greys{.data = greys_.data(), .shape = {std::ssize(greys_)}, .strides = {sizeof(float)}};
  return {.data = reader_.place(greys, ElementType::Float32, processor).data,
          .type = VoxelType::F32,
          .pixels = std::ssize(greys_)};
}

std::optional<OpaqueSamples> PictureReader::read_directly(const ArrayView& pictures,
                                                          std::optional<ShadeRange> given,
                                                          Processor processor,
                                                          std::vector<std::string>& notes) {
  const PictureSamples one = one_picture_of(pictures);
  const bool is_open = !given && has_open_range(one);
  if (one.channels.alpha != Channels::Alpha::None || (is_open && one.kind != 'f')) return std::nullopt;
  const ShadeRange range = given.value_or(nominal_range(one));

  const std::vector<double> probes = reader_.values_of(thinned(thinned(pictures, 1, 32), 2, 32));
  std::vector<double> spans(pictures.shape[0]);
  const std::size_t each = probes.size() / spans.size();
  bool needs_search = false;
#pragma omp parallel for reduction(|| : needs_search) if (spans.size() > 8)
  for (std::size_t k = 0; k < spans.size(); ++k) {
    const auto own = std::span(probes).subspan(k * each, each);
    needs_search = needs_search || (is_open && !has_plain_contrast(own));
    const auto [lowest, highest] = std::ranges::minmax(own);
    spans[k] = (highest - lowest) / (range.white - range.black);
  }
  if (needs_search) return std::nullopt;
  for (std::size_t k = 0; k < spans.size(); ++k) note_if_dull(spans[k], name_of_picture(pictures, k), notes);
  const ArrayView plain = reader_.place(pictures, element_type_of(one.type), processor);
  // Resampling makes reals overshoot a little, which find_range() allows for.
  if (is_open && !reader_.is_within(plain, -0.1, 1.1)) return std::nullopt;
  return OpaqueSamples{plain.data, one.type, one.channels.rgb, one.pixels() * pictures.shape[0], range};
}

void PictureReader::make_grey_on_host(const ArrayView& pictures, std::optional<ShadeRange> range,
                                      bool stretch, std::vector<std::string>& notes) {
  const PictureSamples blank = one_picture_of(pictures);
  const ArrayView plain = reader_.place(pictures, element_type_of(blank.type), Processor::cpu());
  const std::int64_t count = pictures.shape[0];
  const std::size_t bytes_each = element_count(plain) / count * size_of(blank.type);
  require_memory(4.0 * static_cast<double>(blank.pixels() * count), "take fewer pictures at once");
  greys_.resize(blank.pixels() * count);
  std::vector<std::vector<std::string>> own_notes(count);
  std::vector<std::exception_ptr> failures(count);
#pragma omp parallel for schedule(dynamic) if (count > 1)
  for (std::int64_t k = 0; k < count; ++k) {
    try {
      PictureSamples picture = blank;
      picture.data = static_cast<const std::byte*>(plain.data) + k * bytes_each;
      const std::string name = name_of_picture(pictures, k);
      Image<float> grey = grey_image(picture, {.range = range}, name, own_notes[k]);
      judge_contrast(grey, stretch, name, own_notes[k]);
      std::ranges::copy(grey.pixels, &greys_[k * blank.pixels()]);
    } catch (...) {
      failures[k] = std::current_exception();
    }
  }
  for (std::int64_t k = 0; k < count; ++k) {
    if (failures[k]) std::rethrow_exception(failures[k]);
    notes.insert(notes.end(), own_notes[k].begin(), own_notes[k].end());
  }
}

}  // namespace reprise::pcasift
