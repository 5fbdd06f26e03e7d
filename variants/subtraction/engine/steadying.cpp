#include "variants/subtraction/engine/steadying.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>
#include <utility>

#include "variants/subtraction/cpu/linear.hpp"
#include "variants/subtraction/engine/centres.hpp"
#include "variants/subtraction/engine/residuals.hpp"

namespace reprise::subtraction {
namespace {

// Calls `visit(x, y)` for a square that lies inside the image.
template <class Visit>
void for_square(Point centre, int half_width, Visit visit) {
  for (int y = centre.y - half_width; y <= centre.y + half_width; ++y) {
    for (int x = centre.x - half_width; x <= centre.x + half_width; ++x) visit(x, y);
  }
}

// While it lives, the pair has the variable at a steady flux, and among its centres.
class Steadied {
 public:
  Steadied(Pair& pair, const Survey& survey, const ChangedStar& variable)
      : options_(pair.options),
        matched_(opposite(pair.options.convolved.value_or(Template))),
        image_(pair.exposures[matched_].image),
        centre_(survey.common[variable.index][Science].pixel()),
        half_width_(pair.geometry().s),
        // So bright a star always has the worst score, and must not be clipped for it.
        clipping_(std::exchange(options_.substamp_sigmas, 1e9)) {
    const double factor = matched_ == Science ? 1 / variable.factor : variable.factor;
    for_square(centre_, half_width_, [&](int x, int y) {
      const float level = survey.sky[matched_].level(x, y);
      saved_.push_back(image_.at(x, y));
      pair.exposures[matched_].origin.note_change(y);
      pair.exposures[matched_].flaws.add({x, y});  // It may now be past a limit.
      image_.at(x, y) = static_cast<float>(level + factor * (image_.at(x, y) - level));
    });
    options_.centres.push_back(centre_);
  }
  Steadied(const Steadied&) = delete;
  Steadied& operator=(const Steadied&) = delete;
  ~Steadied() {
    options_.centres.pop_back();
    options_.substamp_sigmas = clipping_;
    auto pixel = saved_.begin();
    for_square(centre_, half_width_, [&](int x, int y) { image_.at(x, y) = *pixel++; });
  }

 private:
  Options& options_;
  Side matched_;
  Image<float>& image_;
  Point centre_;
  int half_width_;
  double clipping_;
  std::vector<float> saved_;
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
  std::vector<std::pair<Point, double>> medians;
  for (int k = 0; k < blocks * blocks; ++k) {
    const Point centre{geometry.r + k % blocks * width + width / 2,
                       geometry.r + k / blocks * height + height / 2};
    std::vector<double> values;
    for_square(centre, std::min({width, height, 40}) / 2, [&](int x, int y) {
      if ((output.mask.at(x, y) & bits::unusable) == 0) values.push_back(output.difference.at(x, y));
    });
    if (!values.empty()) medians.emplace_back(centre, quantile(std::move(values), 0.5));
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
  std::ranges::transform(output.used, heights.begin(), [&](Point at) {
    return (pair.exposures[convolved].image.at(at.x, at.y) - sky.level(at.x, at.y)) / sky.noise();
  });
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
  const Geometry geometry = pair.geometry();
  const bool serves = height < ample_height && star.peak > height &&
                      star.width < 1.2 * survey.seeing[convolved] && why_unusable(pair, centre).empty() &&
                      count_bad_pixels(pair, geometry, centre) == 0 && std::isfinite(variable.error);
  return serves ? std::optional(variable) : std::nullopt;
}

Difference run_with_steadied(Pair& pair, const Survey& survey, const ChangedStar& variable,
                             const RunPipeline& run) {
  Difference output = [&] {
    const Steadied steadied(pair, survey, variable);
    return run(pair);
  }();
  level_background(pair, output);
  output.difference = output.noise = output.convolved = {};
  pair.options.solution = output.solution;
  Difference applied = run(pair);
  pair.options.solution.clear();
  output.difference = std::move(applied.difference);
  output.noise = std::move(applied.noise);
  output.mask = std::move(applied.mask);
  output.convolved = std::move(applied.convolved);
  output.summary.image = applied.summary.image;
  return output;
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
  for (const Point star : plain.used) {
    for_square(star, core, [&](int x, int y) {
      const float noise = plain.noise.at(x, y);
      if (noise <= 0 || ((plain.mask.at(x, y) | steadied.mask.at(x, y)) & bits::unusable) != 0) return;
      before.add(plain.difference.at(x, y) / noise);
      after.add(steadied.difference.at(x, y) / (noisier * noise));
    });
  }
  // Each unknown of the plain fit has taken up one pixel's noise.
  const double unknowns = std::min<double>(std::ssize(plain.solution), before.count / 2);
  const double unit = before.squares / (before.count - unknowns);
  return after.squares - before.squares < unit * (unknowns + 4 * std::sqrt(2 * unknowns));
}

}  // namespace reprise::subtraction
