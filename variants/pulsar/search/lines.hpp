// Harmonics that stand over the threshold by themselves. They show a bright pulsar's fundamental, and how far
// its harmonics go, whatever number of them was summed.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "variants/pulsar/model/sums.hpp"

namespace reprise::pulsar {

/// Harmonics 1 to `last` of a fundamental that is known to within `spread` bins.
struct Comb {
  double bin = 0;
  double spread = 0;
  int last = 0;
};

class Lines {
 public:
  Lines(std::vector<Term> lines, int columns_per_bin);

  /// Each harmonic that is found places the next more exactly. It ends after eight in a row are not.
  [[nodiscard]] Comb follow(double bin) const;

  /// The fundamental of which the line at `bin` is a harmonic, if the others around it leave no doubt.
  [[nodiscard]] std::optional<double> fundamental_of(double bin) const;

 private:
  /// The bin of the strongest line within `reach` of `bin`.
  [[nodiscard]] std::optional<double> strongest_near(double bin, double reach) const;

  std::vector<Term> lines_;
  double columns_per_bin_;
};

}  // namespace reprise::pulsar
