#include "variants/subtraction/engine/kernel_noise.hpp"

#include <algorithm>

#include "variants/subtraction/engine/residuals.hpp"
#include "variants/subtraction/survey/scans.hpp"

namespace reprise::subtraction {
namespace {

constexpr double usual_kernel_error = 0.005;  // As a share of the star's height.

class KernelNoise {
 public:
  KernelNoise(const Pair& pair, const Survey& survey, Difference& output)
      : output_(output),
        matched_(opposite(output.summary.convolved())),
        image_(pair.exposures[matched_].image),
        sky_(survey.sky[matched_]),
        scale_(scale_of_matched(pair, output)),
        core_(std::max(survey.seeing[matched_], 2.0)),
        ring_width_(std::max(core_ / 2, 1.5)),
        reach_(pair.options.kernel.half_width + static_cast<int>(core_)),
        wing_error_(std::clamp(noise_of_fitted_stars() / 3, usual_kernel_error, 0.05)) {}

  void run() {
    const auto least_height =
        static_cast<float>(std::max(1.5 * sky_.scatter() / sky_.noise() / wing_error_, 5.0));
    std::vector<BrightStar> stars =
        among_bright_pixels<BrightStar>(image_, sky_, least_height, 0, 0, simd::list_bright,
                                        [&](int x, int y, float level, std::vector<BrightStar>& found) {
                                          if (is_top({x, y})) found.push_back({{x, y}, level});
                                        });
#pragma omp parallel for schedule(dynamic, 16)
    for (std::size_t k = 0; k < stars.size(); ++k) {
      if (k + 1 < stars.size()) prefetch_around(image_, output_, stars[k + 1].centre, reach_);
      stars[k].variances = excess_in_rings(stars[k].centre, stars[k].level);
    }
    for (const BrightStar& star : stars) raise_noise(star);
  }

 private:
  struct BrightStar {
    Point centre;
    float level = 0;
    std::vector<double> variances;  // What each ring lacks. It may be empty.
  };

  // The noise at the top of the fit's fifth brightest star, as a share of its height.
  [[nodiscard]] double noise_of_fitted_stars() const {
    std::vector<double> shares;
    for (const Point star : output_.used) {
      const double height = scale_ * (image_.at(star.x, star.y) - sky_.level(star.x, star.y));
      if (height > 0) shares.push_back(output_.noise.at(star.x, star.y) / height);
    }
    std::ranges::sort(shares);
    return shares.empty() ? 0 : shares[std::min<std::size_t>(4, shares.size() / 2)];
  }

  // Of equal pixels, as in a saturated star, the first counts.
  [[nodiscard]] bool is_top(Point at) const {
    const float* top = &image_.at(at.x, at.y);
    if (at.x > 0 && at.x + 1 < image_.width && std::max(top[-1], top[1]) > *top) return false;
    for (int y = std::max(at.y - 2, 0); y <= std::min(at.y + 2, image_.height - 1); ++y) {
      for (int x = std::max(at.x - 2, 0); x <= std::min(at.x + 2, image_.width - 1); ++x) {
        const float* other = &image_.at(x, y);
        if (*other > *top || (*other == *top && other < top)) return false;
      }
    }
    return true;
  }

  // Calls `visit(x, y, steps)` for the usable pixels of a square. The rings are square, as the kernel's rim
  // is.
  template <class Visit>
  void for_pixels_around(Point centre, int reach, Visit visit) const {
    for (int y = std::max(centre.y - reach, 0); y <= std::min(centre.y + reach, image_.height - 1); ++y) {
      for (int x = std::max(centre.x - reach, 0); x <= std::min(centre.x + reach, image_.width - 1); ++x) {
        if ((output_.mask.at(x, y) & bits::unusable) == 0)
          visit(x, y, std::max(std::abs(x - centre.x), std::abs(y - centre.y)));
      }
    }
  }

  [[nodiscard]] std::size_t ring_at(double steps) const {
    return static_cast<std::size_t>(steps / ring_width_);
  }

  [[nodiscard]] std::vector<double> excess_in_rings(Point centre, float level) const {
    constexpr double upper_quartile_of_chi_squared = 1.323;
    double products = 0;
    double power = DBL_MIN;
    for_pixels_around(centre, static_cast<int>(core_), [&](int x, int y, int) {
      products += output_.difference.at(x, y) * (image_.at(x, y) - level);
      power += std::pow(image_.at(x, y) - level, 2);
    });
    const auto change = static_cast<float>(products / power);
    const auto left_at = [&](int x, int y) {
      return output_.difference.at(x, y) - change * (image_.at(x, y) - level);
    };
    std::vector<int> outliers(ring_at(reach_) + 1);
    for_pixels_around(centre, reach_, [&](int x, int y, int steps) {
      if (std::abs(left_at(x, y)) > 3 * output_.noise.at(x, y)) ++outliers[ring_at(steps)];
    });
    // Chance puts 0.3% of a ring's pixels beyond 3 sigma.
    for (std::size_t k = 0; k < outliers.size(); ++k) {
      const double pixels = 4 * ring_width_ * ring_width_ * static_cast<double>(2 * k + 1);
      if (outliers[k] < 2 + std::floor(pixels / 100)) outliers[k] = 0;
    }
    if (std::ranges::max(outliers) == 0) return {};
    // Each pixel's estimate of the variance that the noise image lacks, of which the upper quartile is right.
    std::vector<std::vector<double>> lacks(outliers.size());
    for_pixels_around(centre, reach_, [&](int x, int y, int steps) {
      if (const std::size_t k = ring_at(steps); outliers[k] > 0)
        lacks[k].push_back(std::pow(left_at(x, y), 2) / upper_quartile_of_chi_squared -
                           std::pow(output_.noise.at(x, y), 2));
    });
    const double height = scale_ * (image_.at(centre.x, centre.y) - level);
    std::vector<double> variances(lacks.size());
    for (std::size_t k = 0; k < lacks.size(); ++k) {
      // In the core, a supernova on a galaxy would count as scatter.
      const double most = std::pow(height * (k < ring_at(core_) ? usual_kernel_error : wing_error_), 2);
      if (outliers[k] > 0) variances[k] = std::clamp(quantile(std::move(lacks[k]), 0.75), 0.0, most);
    }
    return variances;
  }

  void raise_noise(const BrightStar& star) {
    if (star.variances.empty()) return;
    for_pixels_around(star.centre, reach_, [&](int x, int y, int steps) {
      float& noise = output_.noise.at(x, y);
      noise = static_cast<float>(std::sqrt(noise * noise + star.variances[ring_at(steps)]));
    });
  }

  Difference& output_;
  Side matched_;
  const Image<float>& image_;
  const SkyMap& sky_;
  double scale_;  // From the matched image's units to the difference's.
  double core_;
  double ring_width_;
  int reach_;
  double wing_error_;  // The most that the kernel can err by outside a core.
};

}  // namespace

void add_kernel_noise(const Pair& pair, const Survey& survey, Difference& output) {
  if (std::ranges::all_of(survey.sky, &SkyMap::has_noise)) KernelNoise(pair, survey, output).run();
}

}  // namespace reprise::subtraction
