#include "variants/pulsar/engine/whole_search.hpp"

#include <fmt/format.h>

namespace reprise::pulsar {

double one_core_seconds(const SearchPlan& plan) {
  const auto channels = static_cast<double>(std::max<std::size_t>(plan.delays_per_dm.size(), 1));
  const double per_sample_s =
      1.2e-8 + 6e-11 * channels + 6e-11 * plan.sums.shape.rows * (plan.templates.reach + 30);
  return per_sample_s * plan.samples * plan.trials();
}

PulsarSearch::Output search_whole(PulsarSearch::Input& input, const RunSearch& run,
                                  std::vector<std::string>& notes, const FindingObserver& observe) {
  int searches = 0;
  const RunSearch counted = [&](const PulsarSearch::Input& current) {
    ++searches;
    return run(current);
  };
  PulsarSearch::Output output = list_pulsars(input, counted, observe);
  if (const std::string note = output.cleaning.describe(); !note.empty()) notes.push_back(note);
  if (searches > 1)
    notes.push_back(
        fmt::format("bright pulsars that were subtracted, to search beside them: {}", searches - 1));
  if (output.findings.size() > most_refined && (input.plan.settings.sift || observe))
    notes.push_back(fmt::format("only the first {} candidates are refined or plotted", most_refined));
  return output;
}

}  // namespace reprise::pulsar
