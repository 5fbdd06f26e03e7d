// Whether the nodes of a delivery are enough for the spec's jobs.
#pragma once

#include "reports/accept/spec.hpp"

namespace reprise {

struct Capacity {
  int nodes = 0;                        ///< Those that were counted.
  Estimate share;                       ///< How many times over they can do the jobs together.
  std::optional<double> offered_nodes;  ///< How many the jobs need at the offer's rates.
  std::vector<std::string> unlisted;    ///< Results that are from none of the spec's nodes.
  std::vector<std::string> repeated;    ///< Hosts with several results.

  std::vector<std::string> copies;  ///< A clause on each result that stands for no node of its own.

  /// They surely cannot do the jobs, or they are fewer than the offer needs and are not faster to make up for
  /// it.
  [[nodiscard]] bool falls_short() const;
  /// A clause with the figures.
  [[nodiscard]] std::string summary() const;
};

/// A host counts once, by its slowest result, and only if it is among the spec's nodes or the spec lists
/// none. One that lacks a rate, or cannot be trusted, adds nothing. Neither does a result that has another
/// host's GPU, or is a copy of another host's run or of the offer. `offer` may be null.
Capacity capacity_of(const Spec& spec, const std::vector<Machine>& machines, const Catalogue& catalogue,
                     const Machine* offer);

}  // namespace reprise
