// What the pulsars found so far account for: their multiples, and a bound on the power that they put in each
// bin.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "variants/pulsar/engine/sift.hpp"

namespace reprise::pulsar {

class KnownPulsars {
 public:
  explicit KnownPulsars(const SearchPlan& plan) : plan_(plan) {}

  /// The peak must have been followed.
  void add(const Peak& peak);
  /// The lines of a comb, and as many harmonics again that are too weak to be lines.
  void add(const Comb& comb) { add_harmonics(comb, 2 * static_cast<int>(comb.powers.size())); }

  [[nodiscard]] bool has_multiple_at(const Peak& peak) const;
  /// The peak's sum, with each term's amplitude less what is claimed there, but no term below the noise.
  [[nodiscard]] float unclaimed_power(const Peak& peak) const;

 private:
  /// How far its frequency may be from the true one, or drift, in bins.
  [[nodiscard]] double spread_of(const Peak& peak) const;
  void add_harmonics(const Comb& comb, int last);

  const SearchPlan& plan_;
  std::unordered_set<std::int64_t> multiples_;  ///< The positions of the multiples, in eighths of a bin.
  std::unordered_map<int, float> amplitudes_;
};

}  // namespace reprise::pulsar
