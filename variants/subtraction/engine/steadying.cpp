#include "variants/subtraction/engine/steadying.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>
#include <utility>

#include "variants/subtraction/cpu/linear.hpp"
#include "variants/subtraction/engine/centres.hpp"
#include "variants/subtraction/engine/residuals.hpp"
#include "variants/subtraction/survey/cutouts.hpp"

namespace reprise::subtraction {
namespace {

// While it lives, the pair has the variable at a steady flux, and among its centres.
class Steadied {
 public:
  Steadied(Pair& pair, const Survey& survey, const ChangedStar& variable)
      : options_(pair.options),
        matched_(opposite(pair.options.convolved.value_or(Template))),
        exposure_(pair.exposures[matched_]),
        // So bright a star always has the worst score, and must not be clipped for it.
        clipping_(std::exchange(options_.substamp_sigmas, 1e9)) {
    const double factor = matched_ == Science ? 1 / variable.factor : variable.factor;
    const Point centre = survey.common[variable.index][Science].pixel();
    const ImageView image = exposure_.view();
    std::vector<Point> box;
    for_each_point(image.around(centre, pair.geometry().s), [&](Point at) { box.push_back(at); });
    const std::vector<PixelValues> pixels = read_pixels(exposure_, box);
    std::vector<WritePixel<float>::Item> steady;
    for (auto pixel = pixels.begin(); const Point at : box) {
      const float level = survey.sky[matched_].level(at);
      const float value = pixel++->value;
      saved_.push_back({image.index(at), value});
      steady.push_back({image.index(at), static_cast<float>(level + factor * (value - level))});
      exposure_.origin.note_change(at.y);
      exposure_.flaws.add(at);  // It may now be past a limit.
    }
    write(steady);
    options_.centres.push_back(centre);
  }
  Steadied(const Steadied&) = delete;
  Steadied& operator=(const Steadied&) = delete;
  ~Steadied() {
    options_.centres.pop_back();
    options_.substamp_sigmas = clipping_;
    try {
      write(saved_);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a GPU that has failed fails the next
                                       // step too.
    }
  }

 private:
  void write(const std::vector<WritePixel<float>::Item>& pixels) {
    exposure_.workspace.each(pixels, WritePixel<float>{exposure_.layers().pixels});
  }

  Options& options_;
  Side matched_;
  Exposure& exposure_;
  double clipping_;
  std::vector<WritePixel<float>::Item> saved_;
};

// The variable's own noise, and what the kernel cannot match in its wings, go into the fitted background.
// This fits the background anew, to the medians of blocks of the difference.
void level_background(const Pair& pair, Difference& output) {
  constexpr int blocks = 10;
  const Geometry geometry = pair.geometry();
  const int terms = terms_of_order(geometry.background_order);
  const int pitch = system_pitch(terms);
  const int width = (geometry.width - 2 * geometry.r) / blocks;
  const int height = (geometry.height - 2 * geometry.r) / blocks;
  const int reach = std::min({width, height, 40}) / 2;
  std::vector<Point> centres(blocks * blocks);
  for (int k = 0; k < blocks * blocks; ++k)
    centres[k] = {geometry.r + k % blocks * width + width / 2, geometry.r + k / blocks * height + height / 2};
  const Cutouts cutouts(output.workspace, output.view(), centres, reach);
  std::vector<std::pair<Point, double>> medians;
  for (std::size_t k = 0; k < centres.size(); ++k) {
    const ImageView difference = cutouts[k];
    std::vector<double> values;
    difference.for_good_around(centres[k], reach, [&](Point at) { values.push_back(difference.at(at)); });
    if (!values.empty()) medians.emplace_back(centres[k], quantile(std::move(values), 0.5));
  }
  std::vector<double> system(static_cast<std::size_t>(terms) * pitch);
  for (const auto& [at, median] : medians) {
    const auto term = [&, at = at](int k) {
      return spatial_term(geometry.background_order, k, geometry.scaled_x(at.x), geometry.scaled_y(at.y));
    };
    for (int row = 0; row < terms; ++row) {
      for (int column = row; column <= terms; ++column)
        system[row * pitch + column] += term(row) * (column < terms ? term(column) : median);
    }
  }
  const std::optional<std::vector<double>> left = solve_by_lu(system.data(), terms);
  const double factor = (output.summary.convolved() == Template ? 1 : -1) / scale_of_matched(pair, output);
  for (int k = 0; left && k < terms; ++k)
    output.solution[geometry.kernel_unknowns() + k] += factor * (*left)[k];
}

// Of each fitted star, in sigmas of the convolved image's sky. Its square is the star's weight in the fit.
std::vector<double> fitted_heights(const Pair& pair, const Survey& survey, const Difference& output) {
  const Side convolved = output.summary.convolved();
  const SkyMap& sky = survey.sky[convolved];
  std::vector<double> heights(output.used.size());
  std::ranges::transform(
      output.used, read_pixels(pair.exposures[convolved], output.used), heights.begin(),
      [&](Point at, const PixelValues& top) { return (top.value - sky.level(at)) / sky.noise(); });
  return heights;
}

double joint_height(const std::vector<double>& heights) {
  return std::sqrt(std::inner_product(heights.begin(), heights.end(), heights.begin(), 0.0));
}

}  // namespace

std::optional<Point> heaviest_star(const Pair& pair, const Survey& survey, const Difference& output) {
  const std::vector<double> heights = fitted_heights(pair, survey, output);
  const auto highest = std::ranges::max_element(heights);
  if (heights.size() < 6 || std::numbers::sqrt3 * *highest < joint_height(heights)) return std::nullopt;
  return output.used[highest - heights.begin()];
}

std::optional<ChangedStar> dominant_variable(const Pair& pair, const Survey& survey,
                                             const Difference& output) {
  constexpr double ample_height = 1000;  // In sigmas of the sky. Such a star gives the kernel well enough.
  if (survey.changed.empty()) return std::nullopt;
  const ChangedStar& variable = survey.changed.front();
  const Side convolved = output.summary.convolved();
  const Star& star = survey.common[variable.index][convolved];
  const Point centre = survey.common[variable.index][Science].pixel();
  const double height = joint_height(fitted_heights(pair, survey, output));
  const bool serves = height < ample_height && star.peak > height &&
                      star.width < 1.2 * survey.seeing[convolved] && why_unusable(pair, centre).empty() &&
                      inspect_boxes(pair, {centre})[0].bad_pixels == 0 && std::isfinite(variable.error);
  return serves ? std::optional(variable) : std::nullopt;
}

Difference run_with_steadied(Pair& pair, const Survey& survey, const ChangedStar& variable,
                             const RunPipeline& run) {
  Difference output = [&] {
    const Steadied steadied(pair, survey, variable);
    return run(pair);
  }();
  level_background(pair, output);
  // Its images go before the next are made.
  output.difference = output.noise = output.convolved = {};
  output.on_gpu = {};
  output.convolved_on_gpu = {};
  pair.options.solution = output.solution;
  Difference applied = run(pair);
  pair.options.solution.clear();
  applied.used = std::move(output.used);
  applied.rejected = std::move(output.rejected);
  applied.spare = std::move(output.spare);
  output.summary.image = applied.summary.image;
  applied.summary = output.summary;
  return applied;
}

bool suits_other_stars(const Pair& pair, const Survey& survey, const Difference& plain,
                       const Difference& steadied) {
  const Geometry geometry = pair.geometry();
  const int core = std::min(static_cast<int>(std::ceil(std::ranges::max(survey.seeing))), geometry.s);
  // A kernel from faint stars is too smooth, and so lets less noise through.
  const double noisier =
      steadied.summary.image.clipped.difference.deviation / plain.summary.image.clipped.difference.deviation;
  Moments before;
  Moments after;
  const Cutouts in_plain(plain.workspace, plain.view(), plain.used, core);
  const Cutouts in_steadied(steadied.workspace, steadied.view(), plain.used, core);
  for (std::size_t k = 0; k < plain.used.size(); ++k) {
    const ImageView first = in_plain[k];
    const ImageView second = in_steadied[k];
    first.for_good_around(plain.used[k], core, [&](Point at) {
      if (first.noise(at) <= 0 || !second.is_usable(at)) return;
      before.add(first.at(at) / first.noise(at));
      after.add(second.at(at) / (noisier * first.noise(at)));
    });
  }
  // Each unknown of the plain fit has taken up one pixel's noise.
  const double unknowns = std::min<double>(std::ssize(plain.solution), before.count / 2);
  const double unit = before.squares / (before.count - unknowns);
  return after.squares - before.squares < unit * (unknowns + 4 * std::sqrt(2 * unknowns));
}

}  // namespace reprise::subtraction
