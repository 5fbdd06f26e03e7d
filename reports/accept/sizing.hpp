// Turns each offer's rates into a number of nodes and a cost, and says which offer to buy. docs/tenders.md
// gives the rules.
#pragma once

#include "reports/accept/spec.hpp"

namespace reprise {

/// It points into the machine that it was made from.
struct Offer {
  std::string machine;
  std::string hardware;
  std::vector<JobRate> rates;        ///< In the order of the spec's jobs.
  std::vector<std::string> defects;  ///< Why it is not ranked. An offer with none is.
  std::optional<Estimate>
      load;  ///< How many nodes the jobs keep busy. It needs a rate for each, from a sound result.
  std::size_t largest_job = 0;     ///< The one with the greatest part of the load.
  std::optional<NodeLimit> limit;  ///< What limits the greatest part of the load.
  std::optional<MachinePrice> price;
  double known_watts = 0;          ///< Of one node at work.
  double counted_watts = 0;        ///< What its counters saw of that.
  bool is_power_complete = false;  ///< If not, the node draws more than that, by an unknown amount.

  /// The load, rounded up.
  [[nodiscard]] std::optional<Estimate> nodes() const;
  /// Of buying and powering those nodes for their lifetime. It has only the known power.
  [[nodiscard]] std::optional<Estimate> cost() const;
  [[nodiscard]] bool is_cost_complete() const {
    return price && (is_power_complete || price->price_per_kwh == 0);
  }
  [[nodiscard]] bool meets_deadlines() const;
  [[nodiscard]] bool has_port() const;
};

struct Recommendation {
  std::optional<std::string> buy;  ///< It is empty unless one offer is surely the cheapest.
  std::optional<double>
      flip_price;  ///< The price of the cheapest offer's node at which the next costs the same.
  std::vector<std::string> sentences;
};

struct Sizing {
  std::vector<Offer> offers;
  Recommendation recommendation;
  std::vector<std::string> caveats;
};

/// Each offer is judged by itself, so nothing in one changes the figures of another.
Sizing size_offers(const Spec& spec, const std::vector<Machine>& machines, const Catalogue& catalogue);

}  // namespace reprise
