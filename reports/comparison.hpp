// Machines side by side. The first is the one that the others are held against.
#pragma once

#include "reports/catalogue.hpp"
#include "reports/document.hpp"
#include "reports/machines.hpp"
#include "reports/prices.hpp"

namespace reprise {

struct ComparisonSettings {
  /// By field, which counts 1 unless it is here; or by workload, within its field.
  std::map<std::string, double> weights;
  std::optional<Prices> prices;
};

/// docs/comparing.md describes the object. Throws InputError for a weight that names nothing in the results.
Json compare_machines(const std::vector<Machine>& machines, const Catalogue& catalogue,
                      const ComparisonSettings& settings);

/// That object for people, under headings of `level`.
void add_comparison(Document& document, const Json& comparison, int level);

/// The keys "problems", "fields" and "scores" of that object.
Json score_machines(const std::vector<Machine>& machines, const Catalogue& catalogue,
                    const ComparisonSettings& settings);

}  // namespace reprise
