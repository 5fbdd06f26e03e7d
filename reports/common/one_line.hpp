#pragma once

#include <string>

namespace reprise {

/// Replaces each control character with a space, so that text from a user's file cannot break a line or a
/// table.
inline std::string on_one_line(std::string text) {
  for (char& c : text) {
    if (static_cast<unsigned char>(c) < ' ' || c == 0x7f) c = ' ';
  }
  return text;
}

}  // namespace reprise
