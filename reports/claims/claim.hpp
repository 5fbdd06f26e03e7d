// A claim as data: what is measured, what the paper expects, and what may explain another outcome.
// docs/paper-files.md gives the format.
#pragma once

#include <vector>

#include "reports/claims/verdicts.hpp"

namespace reprise {

struct Measure {
  std::string expression;
  std::string meaning;  ///< The expression in words.
  std::string unit;
};

/// A statement that is true of a machine if the whole interval of a measure lies within limits.
struct Condition {
  std::string text;
  Measure measure;
  Band limits;
};

/// A reason for some verdicts. A report gives it only where its test passes.
struct Cause {
  Condition test;
  std::vector<Verdict> explains;
};

/// The claim tested again, with one resource or one choice changed.
struct Sweep {
  struct Point {
    std::string label;
    std::string expression;
    Expectation expected;              ///< The claim's own, unless the paper has a figure for this point.
    std::optional<Condition> premise;  ///< The claim's own, as it is at this point.
  };

  std::string over;  ///< What is changed.
  /// The paper can be read as meaning any of the points, so the verdict must be true of them all.
  bool ambiguous = false;
  std::vector<Point> points;
};

struct Claim {
  /// What the paper found, what it expected of future work, or what we add. They are tallied apart.
  enum class Kind : char { Finding, Prediction, Remark };
  static constexpr std::array kinds{Kind::Finding, Kind::Prediction, Kind::Remark};

  std::string text;
  Kind kind = Kind::Finding;
  bool headline = false;  ///< It stands for the paper in a summary.
  bool in_words = false;  ///< The paper gives no figure, and the limits are our reading of its words.
  Measure measure;
  Expectation expected;
  std::optional<Condition> premise;  ///< If it fails, the claim is moot.
  std::vector<Cause> causes;
  std::vector<Sweep> sweeps;
  std::vector<std::string> departures;  ///< The names of those that affect its figure.
  std::string not_run;                  ///< Why it cannot be tested, for a claim with no measure.

  /// The expressions of its premises, causes and sweeps.
  [[nodiscard]] std::vector<std::string> explaining_expressions() const {
    std::vector<std::string> all;
    if (premise) all.push_back(premise->measure.expression);
    for (const Cause& cause : causes) all.push_back(cause.test.measure.expression);
    for (const Sweep& sweep : sweeps) {
      for (const Sweep::Point& point : sweep.points) {
        all.push_back(point.expression);
        if (point.premise) all.push_back(point.premise->measure.expression);
      }
    }
    return all;
  }
};

inline std::string to_string(Claim::Kind kind) {
  return std::array{"finding", "prediction", "remark"}.at(static_cast<std::size_t>(kind));
}

}  // namespace reprise
