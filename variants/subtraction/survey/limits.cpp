#include "variants/subtraction/survey/limits.hpp"

#include <algorithm>
#include <numeric>

#include "variants/subtraction/survey/counting.hpp"
#include "variants/subtraction/survey/scans.hpp"

namespace reprise::subtraction {
namespace {

// What counts as a constant run in one image.
struct RunRule {
  float tolerance = 0;
  int shortest = 0;
};

// The run must be too long for this image's noise to make by chance. Without noise, as in a simulation, the
// sky itself is constant, and there is no rule.
std::optional<RunRule> run_rule(const Image<float>& image, bool is_dithered) {
  std::vector<std::array<double, 2>> steps;
  std::vector<double> sizes;
  for (std::size_t i = 0; i + 2 < image.pixels.size(); i += (image.pixels.size() / 20000) | 1U) {
    const std::array step{double{image.pixels[i + 1]} - image.pixels[i],
                          double{image.pixels[i + 2]} - image.pixels[i + 1]};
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
  const double repeats = std::max(2 * then_steady / changes, chance_of_no_photon(image));
  if (repeats > 0.6) return std::nullopt;
  const int by_chance = repeats > 0 ? static_cast<int>(-25 / std::log(repeats)) : 0;
  return RunRule{static_cast<float>(tolerance), std::max(by_chance, is_dithered ? 32 : 10)};
}

// A constant run, along a row or a column.
struct Run {
  Range columns;
  Range rows;
};

// Any run that is long enough holds two neighbouring pixels whose places are multiples of half that length,
// so only those are probed. `pixel(k)` is pixel k of the line, and `found` takes each run.
template <class Pixel, class Found>
void follow_runs(int length, const RunRule& rule, float upper, Pixel pixel, Found found) {
  const int stride = rule.shortest / 2;
  for (int probe = 0; probe + stride < length; probe += stride) {
    const float value = pixel(probe);
    const auto is_same = [&](int k) { return std::abs(pixel(k) - value) <= rule.tolerance; };
    if (!is_same(probe + stride) || value >= upper) continue;
    Range run{probe, probe + 1};
    while (run.first > 0 && is_same(run.first - 1)) --run.first;
    while (run.last < length && is_same(run.last)) ++run.last;
    if (run.size() >= rule.shortest) found(run);
    probe = (run.last - 1) / stride * stride;
  }
}

// To walk down a column would fetch a line of the cache for each pixel. So the rows are probed first, and
// only the columns that may hold a run are followed.
std::vector<Run> find_runs(const Image<float>& image, const RunRule& rule, float upper) {
  const int stride = rule.shortest / 2;
  const std::ptrdiff_t row = image.width;
  // Any run has five pixels in a line that start at a multiple of the stride. The one that follow_runs()
  // probes may be another of its pixels, so they differ by up to twice the tolerance.
  const float most = 2.001F * rule.tolerance;
  const auto is_flat = [most](const float* pixel, std::ptrdiff_t step) {
    const auto is_same = [&](int k) { return static_cast<int>(std::abs(pixel[k * step] - *pixel) <= most); };
    return is_same(1) & is_same(2) & is_same(3) & is_same(4);
  };
  std::vector<std::vector<Run>> by_line(image.height + image.width);
  std::vector<int> may_have_run(image.width);
#pragma omp parallel
  {
    std::vector<int> own(image.width);
#pragma omp for nowait
    for (int y = 0; y < image.height; ++y) {
      const float* const pixels = &image.at(0, y);
      bool is_suspect = false;
      const float* const coming = row_below(image, y);
      for (int x = 0; x + 4 < image.width; x += stride) {
        prefetch_lines(coming + x, 1);
        if (std::abs(pixels[x + 4] - pixels[x]) <= most && is_flat(pixels + x, 1) != 0) is_suspect = true;
      }
      if (is_suspect)
        follow_runs(
            image.width, rule, upper, [=](int x) { return pixels[x]; },
            [&](Range run) { by_line[y].push_back({run, {y, y + 1}}); });
      if (y < 4 || (y - 4) % stride != 0) continue;
      for (std::ptrdiff_t x = 0; x < row; ++x) own[x] |= is_flat(pixels - 4 * row + x, row);
    }
#pragma omp critical(columns_with_runs)
    std::ranges::transform(own, may_have_run, may_have_run.begin(), std::bit_or{});
#pragma omp barrier
#pragma omp for schedule(dynamic, 16)
    for (int x = 0; x < image.width; ++x) {
      if (may_have_run[x] == 0) continue;
      follow_runs(
          image.height, rule, upper, [&](int y) { return image.at(x, y); },
          [&](Range run) { by_line[image.height + x].push_back({{x, x + 1}, run}); });
    }
  }
  std::vector<Run> runs;
  for (const std::vector<Run>& line : by_line) runs.insert(runs.end(), line.begin(), line.end());
  return runs;
}

// The values of the unmasked pixels that stand far above the sky and have light on all sides, as in a star.
// Hot pixels and cosmic rays may share one value too, but say nothing of a ceiling.
std::vector<float> bright_values(const Exposure& exposure, const SkyStatistics& sky) {
  const Image<float>& image = exposure.image;
  const auto floor = static_cast<float>(sky.level + 30 * std::max(sky.noise, sky.grain));
  std::vector<std::vector<float>> by_row(image.height);
#pragma omp parallel for
  for (int y = 1; y < image.height - 1; ++y) {
    const float* const row = &image.at(0, y);
    scan_row(
        {1, image.width - 1}, row_below(image, y, 2), [=](int x) { return row[x] > floor; },
        [&](int x) {
          const bool is_masked =
              !exposure.mask.empty() && exposure.mask[static_cast<std::size_t>(y) * image.width + x] != 0;
          const float faintest = std::min({row[x - 1], row[x + 1], image.at(x, y - 1), image.at(x, y + 1)});
          if (!is_masked && row[x] < beyond_any_light && faintest - sky.level > (row[x] - sky.level) / 20)
            by_row[y].push_back(row[x]);
        });
  }
  std::vector<float> values;
  for (const std::vector<float>& row : by_row) values.insert(values.end(), row.begin(), row.end());
  return values;
}

// A star has as many pixels in each band of the logarithm of brightness, and fainter stars only add to the
// lower bands. So a band with far more pixels than those below it, and few above it, is a ceiling.
std::optional<double> find_pile(const std::vector<float>& values, double sky, double brightest) {
  constexpr double band = 0.02;
  constexpr int pile = 4;
  constexpr int below = 30;
  std::vector<double> counts(200);
  for (const float value : values) {
    const auto k = static_cast<std::size_t>(std::log((brightest - sky) / (value - sky)) / band);
    if (k < counts.size()) ++counts[k];
  }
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
    return sky + (brightest - sky) * std::exp(-band * (last + 1));
  }
  return std::nullopt;
}

}  // namespace

std::size_t mask_padding(Exposure& exposure, float upper, bool is_dithered) {
  constexpr int rim = 2;
  const Image<float>& image = exposure.image;
  const std::optional<RunRule> rule = run_rule(image, is_dithered);
  if (!rule) return 0;
  std::size_t masked = 0;
  for (const auto& [columns, rows] : find_runs(image, *rule, upper)) {
    exposure.mask.resize(image.pixels.size(), 0);
    for (int y = std::max(rows.first - rim, 0); y < std::min(rows.last + rim, image.height); ++y) {
      for (int x = std::max(columns.first - rim, 0); x < std::min(columns.last + rim, image.width); ++x) {
        std::uint16_t& mask = exposure.mask[static_cast<std::size_t>(y) * image.width + x];
        masked += mask == 0 ? 1 : 0;
        mask |= bits::padding;
      }
    }
  }
  return masked;
}

std::optional<double> find_ceiling(const Exposure& exposure, const SkyStatistics& sky) {
  if (sky.noise == 0) return std::nullopt;
  const std::vector<float> values = bright_values(exposure, sky);
  if (values.empty()) return std::nullopt;
  const float brightest = std::ranges::max(values);
  const auto ties = std::ranges::count(values, brightest);
  // Noise makes it very unlikely that three pixels share the highest value.
  const auto near_top = std::ranges::count_if(values, [&](float value) { return value > 0.95F * brightest; });
  if (ties >= 3 && 4 * ties >= near_top) return brightest;
  const std::optional<double> pile = find_pile(values, sky.level, brightest);
  return pile || ties < 3 ? pile : brightest;
}

}  // namespace reprise::subtraction
