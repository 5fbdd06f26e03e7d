#pragma once

#include <optional>
#include <span>
#include <vector>

namespace reprise {

/// Raw samples in seconds, their median, and bounds on that median at 95%.
struct Timing {
  double median = 0;
  double low = 0;
  double high = 0;
  bool extremes = false;  ///< Too few samples for an interval: `low` and `high` are the least and greatest.
  std::vector<double> samples;
};

/// The fewest samples whose range holds the median with 95% confidence.
constexpr int samples_for_interval = 6;

/// `values` must not be empty.
double median(std::vector<double> values);

/// The interval comes from order statistics, and assumes no distribution. Where `launches` gives each
/// sample's process and there are several, it is widened to hold Student's interval of the launches' log
/// medians.
Timing summarise(std::vector<double> samples, std::span<const int> launches = {});

/// Bounds at 95% for a verdict. The extremes of a few samples are too narrow for that, so they are widened to
/// Student's interval of the launches, or of one launch's samples. One sample has no bounds.
std::optional<Timing> with_confidence(Timing timing, std::span<const int> launches);

}  // namespace reprise
