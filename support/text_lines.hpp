// A list that a user has typed or saved, line by line.
#pragma once

#include <string>
#include <vector>

#include "support/files.hpp"

namespace reprise {

struct TextLine {
  const Path* path;
  int number;
  std::string text;  ///< In lower case.

  /// Throws InputError, naming the file and the line.
  [[noreturn]] void reject(std::string_view cause) const;
};

/// Takes any line ending and a byte-order mark. `path` must outlive the lines. Throws InputError.
std::vector<TextLine> read_lines(const Path& path);

}  // namespace reprise
