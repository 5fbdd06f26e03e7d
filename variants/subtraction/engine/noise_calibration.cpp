#include "variants/subtraction/engine/noise_calibration.hpp"

#include <algorithm>

#include "variants/subtraction/engine/residuals.hpp"
#include "variants/subtraction/survey/scans.hpp"

namespace reprise::subtraction {
namespace {

constexpr double median_chi_squared = 0.4549;
constexpr int patch_side = 48;

// The median of the four neighbours of a pixel that is not on the edge.
float median_beside(const Image<float>& image, int x, int y) {
  const float left = image.at(x - 1, y);
  const float right = image.at(x + 1, y);
  const float top = image.at(x, y - 1);
  const float bottom = image.at(x, y + 1);
  return (std::max(std::min(left, right), std::min(top, bottom)) +
          std::min(std::max(left, right), std::max(top, bottom))) /
         2;
}

class NoiseCalibration {
 public:
  NoiseCalibration(const Pair& pair, const Survey& survey, Difference& output)
      : survey_(survey),
        output_(output),
        matched_(opposite(output.summary.convolved())),
        image_(pair.exposures[matched_].image),
        convolved_(pair.exposures[opposite(matched_)].image),
        photon_(static_cast<float>(scale_of_matched(pair, output) * survey.sky[matched_].grain())),
        patches_(std::max(image_.width / patch_side, 1), std::max(image_.height / patch_side, 1)) {}

  double run() {
    smooth_if_grainy();
    // The moments of a sky of single photons have given its noise already.
    std::ranges::fill(patches_.pixels, 1.0F);
    if (!survey_.has_counted_sky() && !measure_sky()) return 1;
    measure_stars();
    if (std::abs(std::sqrt(on_sky_) - 1) < 0.05) {
      if (for_light_ == 0 && std::ranges::max(patches_.pixels) == 1) return 1;
      on_sky_ = 1;
    }
    apply();
    return std::sqrt(on_sky_);
  }

 private:
  [[nodiscard]] bool is_usable(int x, int y) const { return (output_.mask.at(x, y) & bits::unusable) == 0; }
  [[nodiscard]] double variance(int x, int y) const { return std::pow(output_.noise.at(x, y), 2); }
  // What stands clearly above the sky. Its neighbours show the light of a pixel that is low by chance.
  [[nodiscard]] double light(int x, int y, float level) const {
    const float noise = survey_.sky[matched_].noise();
    const float own = std::max(image_.at(x, y) - level - 3 * noise, 0.0F);
    if (x == 0 || y == 0 || x + 1 == image_.width || y + 1 == image_.height) return own;
    return std::max(own, median_beside(image_, x, y) - level - 1.5F * noise);
  }

  [[nodiscard]] bool is_on_source(int x, int y) const {
    const SkyMap& sky = survey_.sky[opposite(matched_)];
    return light(x, y, survey_.sky[matched_].level(x, y)) > 0 ||
           convolved_.at(x, y) > sky.level(x, y) + 4 * sky.noise();
  }

  // With few electrons, a pixel's own count is a poor measure of its variance, and a low one would stand out.
  void smooth_if_grainy() {
    constexpr int reach = 2;
    std::vector<double> steps;
    const HostArray<float>& all = output_.noise.pixels;
    for (std::size_t i = 1; i < all.size(); i += (all.size() / 5000) | 1U) {
      if (output_.mask.pixels[i] == 0 && output_.mask.pixels[i - 1] == 0)
        steps.push_back(std::abs(all[i] - all[i - 1]) / (all[i] + all[i - 1] + FLT_MIN));
    }
    if (!survey_.has_counted_sky() && (steps.empty() || quantile(steps, 0.75) < 0.04)) return;
    const auto least =
        static_cast<float>(std::pow(output_.summary.image.clipped.difference.deviation, 2) / 2);
    Image<std::uint8_t> on_source(image_.width, image_.height);
#pragma omp parallel for
    for (int y = 0; y < image_.height; ++y) {
      for (int x = 0; x < image_.width; ++x) on_source.at(x, y) = is_on_source(x, y) ? 1 : 0;
    }
    Image<float> smooth = output_.noise;
#pragma omp parallel for
    for (int y = reach; y < image_.height - reach; ++y) {
      for (int x = reach; x < image_.width - reach; ++x) {
        if (!is_usable(x, y)) continue;
        const float own = output_.noise.at(x, y);
        // To find no photon where n are expected is as unlikely as a deviation of sqrt(2 n) sigma.
        const float lowest = std::sqrt(std::max(least, photon_ * std::abs(output_.difference.at(x, y)) / 2));
        if (on_source.at(x, y) != 0) {
          smooth.at(x, y) = std::max({own, median_beside(output_.noise, x, y), lowest});
          continue;
        }
        Moments near;
        for (int j = y - reach; j <= y + reach; ++j) {
          for (int i = x - reach; i <= x + reach; ++i) {
            if (is_usable(i, j) && on_source.at(i, j) == 0) near.add(output_.noise.at(i, j));
          }
        }
        // A photon or two on an empty sky are many times its scatter, and yet no source.
        smooth.at(x, y) =
            std::max({static_cast<float>(std::sqrt(near.squares / near.count)), 0.5F * own, lowest});
      }
    }
    output_.noise = std::move(smooth);
  }

  // Differences between pixels a little apart leave out smooth light, such as a comet's. Their mean square is
  // clipped, which unlike a median is right for whole numbers too. Stars are left out, because a bias level
  // makes the model err by another factor there.
  void measure_row_of_patches(int number, Image<float>& ratios) const {
    constexpr int lag = 3;
    const auto part = [](int i, int count, int length) {
      return Range{i * length / count, (i + 1) * length / count};
    };
    const SkyMap& sky = survey_.sky[matched_];
    const Range rows = part(number, ratios.height, image_.height);
    struct Patch {
      Range columns;
      float level = 0;
      std::vector<double> squares;
      std::size_t count = 0;
    };
    std::vector<Patch> patches;
    for (int i = 0; i < ratios.width; ++i) {
      const Range columns = part(i, ratios.width, image_.width);
      patches.push_back({columns, sky.level((columns.first + columns.last) / 2, (rows.first + rows.last) / 2),
                         std::vector<double>(static_cast<std::size_t>(pieces(rows.size(), lag)) *
                                             pieces(columns.size(), 2 * lag))});
    }
    for (int y = rows.first; y < rows.last; y += lag) {
      for (Patch& patch : patches) {
        const auto is_sky = [&](int x) {
          return static_cast<int>(is_usable(x, y)) &
                 static_cast<int>(is_between_stars(image_, sky, patch.level, {x, y}));
        };
        const auto fetch = [&](const auto& image, int below) {
          prefetch_lines(row_below(image, y, below) + patch.columns.first, patch.columns.size());
        };
        for (const int below : {lag, lag + 1, lag + 2}) fetch(image_, below);
        fetch(output_.difference, lag);
        fetch(output_.noise, lag);
        fetch(output_.mask, lag);
        std::size_t count = patch.count;
        for (int x = patch.columns.first; x + lag < patch.columns.last; x += 2 * lag) {
          const double predicted = variance(x, y) + variance(x + lag, y);
          patch.squares[count] =
              std::pow(output_.difference.at(x, y) - output_.difference.at(x + lag, y), 2) / predicted;
          count += is_sky(x) & is_sky(x + lag) & static_cast<int>(predicted > 0);
        }
        patch.count = count;
      }
    }
    for (int i = 0; i < ratios.width; ++i) {
      patches[i].squares.resize(patches[i].count);
      ratios.at(i, number) = static_cast<float>(clipped_mean(patches[i].squares));
    }
  }

  static double clipped_mean(const std::vector<double>& squares) {
    if (squares.size() < 25) return 0;
    const double limit = 9 * quantile(squares, 0.75);
    Moments kept;
    for (const double square : squares) {
      if (square <= limit) kept.add(square);
    }
    return kept.sum / kept.count;
  }

  // A stack is noisier where fewer frames cover it. A patch beside a noisy one may be noisy in part.
  bool measure_sky() {
    Image<float> ratios(patches_.width, patches_.height);
#pragma omp parallel for
    for (int j = 0; j < ratios.height; ++j) measure_row_of_patches(j, ratios);
    std::vector<double> measured(ratios.pixels.begin(), ratios.pixels.end());
    std::erase(measured, 0);
    if (measured.empty()) return false;
    const double noisy = 2 * quantile(measured, 0.5);
    std::erase_if(measured, [&](double ratio) { return ratio > noisy; });
    on_sky_ = quantile(measured, 0.5);
    for (int k = 0; k < ratios.width * ratios.height; ++k) {
      if (ratios.pixels[k] <= noisy) continue;
      for (int j = std::max(k / ratios.width - 1, 0); j < std::min(k / ratios.width + 2, ratios.height);
           ++j) {
        for (int i = std::max(k % ratios.width - 1, 0); i < std::min(k % ratios.width + 2, ratios.width); ++i)
          patches_.at(i, j) = std::max(patches_.at(i, j), static_cast<float>(ratios.pixels[k] / on_sky_));
      }
    }
    return true;
  }

  // The variance that the model lacks for each unit of light, which is negative if it has too much.
  void measure_stars() {
    std::vector<double> lacks;
    std::vector<double> ratios;
    for (std::size_t k = 0; k < survey_.common.size(); ++k) {
      if (std::ranges::count(survey_.changed, k, &ChangedStar::index) > 0) continue;
      const Star& star = survey_.common[k][matched_];
      const Point centre = star.pixel();
      const int reach = static_cast<int>(std::ceil(star.width));
      if (lacks.size() > 20000 || survey_.has_new_source_near(centre, reach)) continue;
      const float level = survey_.sky[matched_].level(centre.x, centre.y);
      for (int y = std::max(centre.y - reach, 0); y <= std::min(centre.y + reach, image_.height - 1); ++y) {
        for (int x = std::max(centre.x - reach, 0); x <= std::min(centre.x + reach, image_.width - 1); ++x) {
          if (!is_usable(x, y) || light(x, y, level) < 10 * survey_.sky[matched_].noise()) continue;
          const double seen = std::pow(output_.difference.at(x, y), 2) / median_chi_squared;
          lacks.push_back((seen - on_sky_ * variance(x, y)) / light(x, y, level));
          ratios.push_back(seen / (on_sky_ * variance(x, y) + FLT_MIN));
        }
      }
    }
    if (lacks.size() < 20) return;
    // The fit takes up some of the noise of its own stars, so a model that seems too high has more leeway.
    const double excess = std::log(quantile(ratios, 0.5));
    const double by_chance = 3.5 / std::sqrt(ratios.size());
    if (excess > std::max(0.1, by_chance) || -excess > std::max(0.35, by_chance))
      for_light_ = quantile(lacks, 0.5);
  }

  void apply() {
    ImageStatistics& statistics = output_.summary.image;
    const double of_sky = std::pow(statistics.clipped.noise.mean, 2);
#pragma omp parallel for
    for (int y = 0; y < image_.height; ++y) {
      float level = 0;
      float factor = 1;
      for (int x = 0; x < image_.width; ++x) {
        if (x % 8 == 0) {
          level = survey_.sky[matched_].level(x, y);
          factor = patches_.at(x * patches_.width / image_.width, y * patches_.height / image_.height);
        }
        if (!is_usable(x, y)) continue;
        const double own = variance(x, y);
        const double corrected =
            std::max(on_sky_ * own + (for_light_ == 0 ? 0 : for_light_ * light(x, y, level)),
                     on_sky_ * std::min(own, of_sky + (own - of_sky) / 30));
        output_.noise.at(x, y) =
            static_cast<float>(std::sqrt(corrected + (factor - 1) * on_sky_ * std::min(own, of_sky)));
      }
    }
    statistics.clipped.noise.mean *= std::sqrt(on_sky_);
    statistics.clipped.flagged_noise.mean *= std::sqrt(on_sky_);
    statistics.chi.squares /= on_sky_;
  }

  const Survey& survey_;
  Difference& output_;
  Side matched_;
  const Image<float>& image_;
  const Image<float>& convolved_;
  float photon_;  // Its value in the difference, if the sky consists of single photons, and otherwise 0.
  Image<float> patches_;  // Each one's factor on the sky's variance.
  double on_sky_ = 1;     // The factor on all variances.
  double for_light_ = 0;
};

}  // namespace

double calibrate_noise(const Pair& pair, const Survey& survey, Difference& output) {
  // A simulation may have no noise to measure.
  const bool has_noise = std::ranges::all_of(survey.sky, &SkyMap::has_noise);
  return has_noise ? NoiseCalibration(pair, survey, output).run() : 1;
}

}  // namespace reprise::subtraction
