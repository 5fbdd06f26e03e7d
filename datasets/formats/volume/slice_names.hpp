// The numbers in the names of slices, and the order that they give.
#pragma once

#include <optional>
#include <vector>

#include "support/files.hpp"

namespace reprise {

/// A name as text and numbers, so that "slice2" sorts before "slice10". Word k comes before number k.
struct SliceName {
  explicit SliceName(Path file);

  [[nodiscard]] std::string shown() const { return path.filename(); }

  Path path;
  std::vector<std::string> words;
  std::vector<double> numbers;
  std::vector<int> digits;  ///< Of each number, with its leading zeros.
};

using Series = std::vector<SliceName>;

/// In the order of their numbers. A dash is a minus sign if other names have the same words without it.
Series sorted_names(const std::vector<Path>& paths);

/// The steps from each name of a series to the next, in the number that counts the slices. That is the only
/// one that varies, or else a decimal fraction in even steps, or else an index beside numbers that rise with
/// it as a time does. A fraction may reorder the names. Gives nothing if there is no such number.
std::optional<std::vector<double>> steps_between(Series& names);

}  // namespace reprise
