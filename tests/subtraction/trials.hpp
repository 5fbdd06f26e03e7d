// For tests that count how often `reprise subtract`, with no option, goes wrong on seeded random fields.
#pragma once

#include "datasets/formats/fits.hpp"
#include "tests/subtraction/simulated_fields.hpp"
#include "tests/support/program.hpp"
#include "variants/subtraction/model/pixels.hpp"

namespace reprise::test {

class Dice {
 public:
  /// Its numbers are unrelated to those of a SimulatedPair of the same seed.
  explicit Dice(unsigned seed) : random_(~seed) {}

  double between(double low, double high) { return std::uniform_real_distribution(low, high)(random_); }
  /// Even in the logarithm.
  double scale_between(double low, double high) { return low * std::pow(high / low, between(0, 1)); }
  double normal() { return std::normal_distribution()(random_); }

 private:
  std::mt19937 random_;
};

struct Subtracted {
  Image<float> difference;
  Image<float> noise;
  Image<float> mask;
  std::string warnings;

  [[nodiscard]] static bool is_usable(float bits) { return bits < subtraction::bits::unusable; }

  [[nodiscard]] double usable_share() const {
    return static_cast<double>(std::ranges::count_if(mask.pixels, is_usable)) / (mask.width * mask.height);
  }

  template <class Filter>
  [[nodiscard]] bool is_any_masked(Filter is_wanted) const {
    return std::ranges::any_of(std::views::iota(0, mask.width * mask.height), [&](int k) {
      return !is_usable(mask.pixels[k]) && is_wanted(k % mask.width, k / mask.width);
    });
  }

  /// The difference over its noise, in the unmasked pixels for which `is_wanted(x, y)` holds.
  template <class Filter>
  [[nodiscard]] std::vector<double> sigmas(Filter is_wanted) const {
    std::vector<double> values;
    for (int y = 0; y < mask.height; ++y) {
      for (int x = 0; x < mask.width; ++x) {
        if (is_usable(mask.at(x, y)) && is_wanted(x, y))
          values.push_back(difference.at(x, y) / noise.at(x, y));
      }
    }
    return values;
  }
};

inline bool any_stands_out(const std::vector<double>& sigmas) {
  return std::ranges::any_of(sigmas, [](double value) { return !(std::abs(value) <= 6); });
}

class SubtractionTrials : public InFolder {
 protected:
  /// Both files get the header `cards`. Throws if the pair is refused.
  [[nodiscard]] Subtracted subtract(const SimulatedPair& field, const std::vector<std::string>& cards) const {
    const auto save = [&](const std::string& name, const Image<float>& image) {
      FitsWriter writer(file(name));
      writer.add_image(image, {cards});
      writer.close();
      writer.commit();
    };
    save("new.fits", field.science);
    save("old.fits", field.template_image);
    const Outcome outcome =
        reprise("subtract new.fits old.fits --out d.fits --noise-out n.fits --mask-out m.fits --json");
    if (outcome.status != 0) throw std::runtime_error(outcome.err);
    const auto read = [&](const std::string& name) { return FitsReader(file(name)).read(); };
    return {read("d.fits"), read("n.fits"), read("m.fits"), outcome.err};
  }
};

}  // namespace reprise::test
