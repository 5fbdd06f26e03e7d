// The list that `reprise subtract --pairs` reads: a science image and its template on each line, and perhaps
// a name for their difference.
#pragma once

#include <fstream>
#include <functional>
#include <optional>
#include <vector>

#include "support/files.hpp"

namespace reprise::subtraction {

struct ListedPair {
  Path science;
  Path reference;
  std::string name;  ///< It may be empty.
};

class PairList {
 public:
  /// "-" is standard input. Throws InputError.
  PairList(const Path& name, std::function<void(const std::string&)> on_note);

  /// Whether its lines may still be on their way, as through a pipe.
  [[nodiscard]] bool is_stream() const { return is_stream_; }

  /// Waits for the next pair, and gives none at the end. Throws InputError for a line that holds no pair,
  /// after which it can go on with the next.
  std::optional<ListedPair> next();

 private:
  std::optional<std::string> next_line();
  bool take_heading(const std::vector<std::string>& cells);
  [[noreturn]] void reject(const std::string& cause) const;

  std::function<void(const std::string&)> on_note_;
  std::string name_;
  bool is_stream_;
  std::ifstream file_;
  std::istream& text_;
  int line_number_ = 0;
  int titles_ = 0;
  bool after_carriage_return_ = false;
  bool has_begun_ = false;
  bool template_is_first_ = false;
};

/// The file name for a frame's difference. It is the frame's own, but "mosaic.fits[3]" gives "mosaic.3.fits".
std::string difference_name(const Path& frame);

}  // namespace reprise::subtraction
