#include "harness/run/sustain/flight_search.hpp"

#include <algorithm>

namespace reprise {

void FlightSearch::record(int in_flight, double rate) {
  if (rates_.contains(in_flight)) tried_twice_.insert(in_flight);
  rates_[in_flight] = std::max(rates_[in_flight], rate);
}

int FlightSearch::best() const {
  constexpr double as_good = 0.97;  // Short trials cannot tell rates apart that are closer.
  if (rates_.empty()) return first_;
  double highest = 0;
  for (const auto& [in_flight, rate] : rates_) highest = std::max(highest, rate);
  if (highest == 0) return fewer(rates_.begin()->first);
  return std::ranges::find_if(rates_, [&](const auto& trial) { return trial.second >= as_good * highest; })
      ->first;
}

std::optional<int> FlightSearch::next() const {
  if (most_ == 1) return std::nullopt;
  const int chosen = best();
  if (!rates_.contains(chosen)) return chosen;
  if (chosen == rates_.rbegin()->first && chosen < most_ && rates_.at(chosen) > 0)
    return std::min(2 * chosen, most_);
  if (chosen == rates_.begin()->first && chosen > 1) return fewer(chosen);
  const auto above = rates_.upper_bound(chosen);
  if (above != rates_.end() && above->second > 0 && !tried_twice_.contains(above->first)) return above->first;
  return std::nullopt;
}

}  // namespace reprise
