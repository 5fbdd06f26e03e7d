// Compares two runs of one case, in total and stage by stage, and says in a sentence what explains the
// outcome.
#pragma once

#include <array>

#include "reports/compare/ratio.hpp"

namespace reprise {

/// The total time of a case, or one of its stages, in two runs.
struct ComparedTime {
  std::string name;
  std::array<double, 2> seconds{};  ///< It is 0 for a run that lacks the stage.
  std::optional<Estimate> ratio;    ///< The second over the first, if both runs have it.
  SpeedVerdict verdict = SpeedVerdict::Undecided;
  bool is_sweep_point = false;
};

struct ComparedTimes {
  ComparedTime total;
  std::vector<ComparedTime>
      stages;  ///< The first run's in their order, and then any that only the second has.
};

/// Both cases must be timed.
ComparedTimes compare_times(const Case& first, const TimingNoise& first_noise, const Case& second,
                            const TimingNoise& second_noise);

/// One sentence on why the totals differ, or why they do not.
std::string explain(const ComparedTimes& times);

/// The notes of `noted` that bear on its samples, and that `partner` lacks.
std::vector<std::string> notes_only_on(const Case& noted, const Case& partner);

/// Such as "is 1.35 times as fast" or "takes 2.00 times as long".
std::string change_in_words(double ratio);

}  // namespace reprise
