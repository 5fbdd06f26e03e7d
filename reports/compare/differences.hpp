// Finds all that result files record differently about their machines and their builds.
#pragma once

#include "reports/common/machines.hpp"

namespace reprise {

struct RecordDifference {
  std::string name;                       ///< Its place in a result, such as "flags/cxx" or "gpus/0/driver".
  std::vector<Property::Content> values;  ///< For each side. It is null where a file does not record it.
  Property::Unit unit = Property::Unit::None;

  /// For people, such as "GPU driver".
  [[nodiscard]] std::string title() const;
  [[nodiscard]] std::string text_of(std::size_t side) const;
};

using Sides = std::vector<const Machine*>;

/// In the source, the compilers, the flags and the executable, and in any outside programs.
std::vector<RecordDifference> build_differences(const Sides& sides);

/// In the hardware, its settings, the operating system, the binding and the file systems. A figure that is
/// measured afresh in each run counts only if it differs by over a tenth.
std::vector<RecordDifference> machine_differences(const Sides& sides);

/// Whether a difference is one of those figures, which may be a symptom but is no cause.
bool is_measured(const RecordDifference& difference);

}  // namespace reprise
