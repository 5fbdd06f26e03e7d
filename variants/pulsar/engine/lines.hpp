// Harmonics that stand over the threshold by themselves. They show a bright pulsar's fundamental, and how far
// its harmonics go, whatever number of them was summed.
#pragma once

#include <cmath>
#include <optional>
#include <vector>

#include "variants/pulsar/model/sums.hpp"

namespace reprise::pulsar {

/// The harmonics of a fundamental that is known to within `spread` bins.
struct Comb {
  double bin = 0;
  double spread = 0;
  /// From the first harmonic to the last that is a line; 0 for those that are not.
  std::vector<float> powers;
};

/// Where a frequency appears in the spectrum of `samples`, which folds at the Nyquist frequency.
inline double folded(double bin, int samples) { return std::abs(std::remainder(bin, samples)); }

class Lines {
 public:
  Lines(std::vector<Term> lines, int columns_per_bin, int samples);

  /// Extends a comb. Each harmonic that is found places the next more exactly, until eight in a row are not.
  [[nodiscard]] Comb follow(Comb comb) const;

  /// The fundamental of which the line at `bin` is a harmonic, if the others around it leave no doubt.
  [[nodiscard]] std::optional<double> fundamental_of(double bin) const;

 private:
  /// Null if there is none.
  [[nodiscard]] const Term* strongest_near(double bin, double reach) const;

  std::vector<Term> lines_;
  double columns_per_bin_;
  int samples_;
};

}  // namespace reprise::pulsar
