#include "variants/subtraction/survey/limits.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "variants/subtraction/passes/limits.hpp"
#include "variants/subtraction/survey/counting.hpp"
#include "variants/subtraction/survey/cutouts.hpp"

namespace reprise::subtraction {
namespace {

// The run must be too long for this image's noise to make by chance. Without noise, as in a simulation, the
// sky itself is constant, and there is no rule.
std::optional<RunRule> run_rule(const Exposure& exposure, float upper, bool is_dithered) {
  std::vector<std::array<double, 2>> steps;
  std::vector<double> sizes;
  for (const auto& [first, second, third] : sample_triples(exposure.workspace, exposure.view().bare(), 1)) {
    const std::array step{double{second} - first, double{third} - second};
    if (!std::isfinite(step[0] + step[1])) continue;
    steps.push_back(step);
    sizes.push_back(std::abs(step[0]));
  }
  if (steps.empty()) return std::nullopt;
  // fpack's default quantum is a quarter of the noise, and this quantile is twice the noise.
  const double tolerance = is_dithered ? quantile(sizes, 0.85) / 7 : 0;
  double changes = 0;
  double then_steady = 0;
  double then_reversed = 0;
  for (const auto& [first, second] : steps) {
    if (std::abs(first) <= tolerance) continue;
    ++changes;
    then_steady += std::abs(second) <= tolerance ? 1 : 0;
    then_reversed += first * second < 0 ? 1 : 0;
  }
  if (then_reversed <= 0.25 * changes) return std::nullopt;
  // Where whole numbers have little noise, the commonest value repeats more often than the average one.
  const double repeats = std::max(2 * then_steady / changes, chance_of_no_photon(exposure));
  if (repeats > 0.6) return std::nullopt;
  const int by_chance = repeats > 0 ? static_cast<int>(-25 / std::log(repeats)) : 0;
  return RunRule{static_cast<float>(tolerance), std::max(by_chance, is_dithered ? 32 : 10), upper};
}

// On the host, to walk down a column would fetch a line of the cache for each pixel. So this probes the rows,
// and returns only the lines that may hold a run.
std::vector<Line> screen_lines(const ImageView& image, const RunRule& rule) {
  const int stride = rule.shortest / 2;
  const std::ptrdiff_t row = image.width;
  // Any run has five pixels in a line that start at a multiple of the stride. The one that follow_runs()
  // probes may be another of its pixels, so they differ by up to twice the tolerance.
  const float most = 2.001F * rule.tolerance;
  const auto is_flat = [most](const float* pixel, std::ptrdiff_t step) {
    const auto is_same = [&](int k) { return static_cast<int>(std::abs(pixel[k * step] - *pixel) <= most); };
    return is_same(1) & is_same(2) & is_same(3) & is_same(4);
  };
  std::vector<Line> lines;
  std::vector<int> may_have_run(image.width);
#pragma omp parallel
  {
    std::vector<Line> rows;
    std::vector<int> columns(image.width);
#pragma omp for nowait
    for (int y = 0; y < image.height; ++y) {
      const float* const pixels = &image.at(0, y);
      bool is_suspect = false;
      const float* const coming = image.row_below(y);
      for (int x = 0; x + 4 < row; x += stride) {
        prefetch_lines(coming + x, 1);
        if (std::abs(pixels[x + 4] - pixels[x]) <= most && is_flat(pixels + x, 1) != 0) is_suspect = true;
      }
      if (is_suspect) rows.push_back({y, /*is_row=*/true});
      if (y < 4 || (y - 4) % stride != 0) continue;
      for (std::ptrdiff_t x = 0; x < row; ++x) columns[x] |= is_flat(pixels - 4 * row + x, row);
    }
#pragma omp critical(lines_with_runs)
    {
      lines.insert(lines.end(), rows.begin(), rows.end());
      std::ranges::transform(columns, may_have_run, may_have_run.begin(), std::bit_or{});
    }
  }
  for (int x = 0; x < image.width; ++x) {
    if (may_have_run[x] != 0) lines.push_back({x, /*is_row=*/false});
  }
  return lines;
}

std::vector<Line> all_lines(const ImageView& image) {
  std::vector<Line> lines(image.height + image.width);
  for (int k = 0; Line & line : lines) {
    line = {k < image.height ? k : k - image.height, k < image.height};
    ++k;
  }
  return lines;
}

// The runs with their rims, in no order.
std::vector<Rectangle> find_runs(const Workspace& workspace, const ImageView& image, const RunRule& rule) {
  const std::vector<Line> lines = workspace.is_gpu() ? all_lines(image) : screen_lines(image, rule);
  const std::vector<int> counts = workspace.map(lines, CountRuns{image, rule});
  std::vector<ListRuns::Item> with_runs;
  std::size_t total = 0;
  for (std::size_t k = 0; k < lines.size(); total += counts[k++]) {
    if (counts[k] > 0) with_runs.push_back({lines[k], total});
  }
  PlacedArray<Rectangle> runs = workspace.allocate<Rectangle>(total);
  workspace.each(with_runs, ListRuns{image, rule, runs.data()});
  return workspace.fetch(runs.data(), total);
}

// The union of some rectangles, as parts of rows that do not overlap.
std::vector<MaskAsPadding::Item> parts_covered(const ImageView& image, const std::vector<Rectangle>& areas) {
  std::vector<std::vector<std::pair<Range, int>>> changes(image.height + 1);
  for (const auto& [columns, rows] : areas) {
    changes[rows.first].emplace_back(columns, 1);
    changes[rows.last].emplace_back(columns, -1);
  }
  std::vector<MaskAsPadding::Item> parts;
  std::map<int, int>
      steps;  // How the number of rectangles changes along the row, at each column where it does.
  const auto add_step = [&](int x, int step) {
    steps[x] += step;
    if (steps[x] == 0) steps.erase(x);
  };
  for (int y = 0; y < image.height; ++y) {
    for (const auto& [columns, change] : changes[y]) {
      add_step(columns.first, change);
      add_step(columns.last, -change);
    }
    for (int depth = 0, first = 0; const auto& [x, step] : steps) {
      if (depth == 0) first = x;
      depth += step;
      if (depth == 0) parts.push_back({image.index({first, y}), x - first});
    }
  }
  return parts;
}

// A star has as many pixels in each band of the logarithm of brightness, and fainter stars only add to the
// lower bands. So a band with far more pixels than those below it, and few above it, is a ceiling.
std::optional<double> find_pile(const std::vector<double>& counts, double sky, double brightest) {
  constexpr int pile = 4;
  constexpr int below = 30;
  const auto sum = [&](int first, int count) {
    return std::accumulate(counts.begin() + first, counts.begin() + first + count, 0.0);
  };
  for (int k = 0; k + pile + below <= std::ssize(counts); ++k) {
    const double in_pile = sum(k, pile);
    const double rate = sum(k + pile, below) / below;
    const double expected = rate * pile;
    // Stars that rise well above a flat top, such as a nebula's, show that it is no ceiling.
    if (sum(0, std::max(k - 10, 0)) > 8) break;
    if (rate == 0 || in_pile < 2 * expected + 4 * std::sqrt(expected) + 5 || in_pile < 4 * sum(0, k))
      continue;
    int last = k + pile;
    while (last < k + 3 * pile && counts[last] > 1.5 * rate + 2 * std::sqrt(rate)) ++last;
    return sky + (brightest - sky) * std::exp(-BrightnessTally::band_width * (last + 1));
  }
  return std::nullopt;
}

}  // namespace

std::size_t mask_padding(Exposure& exposure, float upper, bool is_dithered) {
  const std::optional<RunRule> rule = run_rule(exposure, upper, is_dithered);
  if (!rule) return 0;
  const std::vector<Rectangle> runs = find_runs(exposure.workspace, exposure.view(), *rule);
  if (runs.empty()) return 0;
  exposure.add_mask();
  const std::vector<int> masked =
      exposure.workspace.map(parts_covered(exposure.view(), runs), MaskAsPadding{exposure.layers().mask});
  return std::accumulate(masked.begin(), masked.end(), std::size_t{0});
}

float brightest_pixel(const Exposure& exposure) {
  return std::ranges::max(exposure.workspace.map(exposure.image.height, BrightestOfRow{exposure.view()}));
}

std::optional<double> find_ceiling(const Exposure& exposure, const SkyStatistics& sky) {
  if (sky.noise == 0) return std::nullopt;
  PixelsOfStars pixels{exposure.view(), sky.level,
                       static_cast<float>(sky.level + 30 * std::max(sky.noise, sky.grain))};
  const std::vector<float> tops = exposure.workspace.map(exposure.image.height, BrightestInStars{pixels});
  const float brightest = std::ranges::max(tops);
  if (brightest == pixels.floor) return std::nullopt;

  // Fainter pixels lie well under the last band.
  const double least = sky.level + (brightest - sky.level) *
                                       std::exp(-BrightnessTally::band_width * (BrightnessTally::bands + 5));
  pixels.floor =
      std::max(pixels.floor, std::min(static_cast<float>(least), BrightnessTally::near_share * brightest));
  std::vector<int> rows;
  for (int y = 0; y < exposure.image.height; ++y) {
    if (tops[y] > pixels.floor) rows.push_back(y);
  }
  double ties = 0;
  double near_top = 0;
  std::vector<double> counts(BrightnessTally::bands);
  for (const BrightnessTally& row : exposure.workspace.map(rows, TallyBrightness{pixels, brightest})) {
    ties += row.ties;
    near_top += row.near_top;
    std::ranges::transform(counts, row.in_band, counts.begin(), std::plus{});
  }
  // Noise makes it very unlikely that three pixels share the highest value.
  if (ties >= 3 && 4 * ties >= near_top) return brightest;
  const std::optional<double> pile = find_pile(counts, sky.level, brightest);
  return pile || ties < 3 ? pile : brightest;
}

}  // namespace reprise::subtraction
