// Rows of numbers for a scientist: a table, JSON or CSV, on standard output or in a file.
#pragma once

#include <map>

#include "cli/command.hpp"
#include "harness/results/json.hpp"
#include "support/files.hpp"

namespace reprise::cli {

class Listing {
 public:
  /// --json, --csv and --out.
  void add_to(std::vector<Option>& options, const std::string& json_help);

  /// Call it before the work. Throws InputError if the options conflict, or if --out cannot be written or
  /// would replace a file that does not start with the regular expression `own_start`.
  void prepare(Outputs& outputs, const std::string& own_start);

  /// What was typed for --out.
  [[nodiscard]] const std::string& out() const { return out_; }
  /// The listing of one job of a batch. It goes to `file`, as CSV unless JSON was asked for.
  [[nodiscard]] Listing into(const Path& file) const;
  /// The ending of such a file's name. Throws InputError if the options conflict.
  [[nodiscard]] std::string ending() const;

  [[nodiscard]] bool is_json() const { return json_; }
  [[nodiscard]] bool is_table() const { return !json_ && !csv_; }
  /// False when a program is reading JSON from standard output.
  [[nodiscard]] bool wants_commentary() const { return !json_ || !out_.empty(); }

  /// The table or the CSV, with the columns of `example`. A table has 10 significant digits, or a column's
  /// `digits`.
  [[nodiscard]] std::string tabulate(const Json& example, const Json& rows,
                                     const std::map<std::string, int>& digits = {}) const;
  void deliver(const std::string& text) const;

 private:
  void require_one_format() const;

  std::string out_;
  bool json_ = false;
  bool csv_ = false;
};

}  // namespace reprise::cli
