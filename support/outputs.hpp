// Which files a command may write. Every command claims its outputs here before it starts its work.
#pragma once

#include <cstdio>
#include <functional>
#include <set>

#include "support/files.hpp"

namespace reprise {

class Outputs {
 public:
  /// No output may be this file, under any name. In an input folder, `overwrite` does not apply. Call it
  /// before claim().
  void protect(const Path& input);

  /// Throws InputError if `path` cannot be written, is an input, or has been claimed already. Unless
  /// `overwrite` is set, a file that is there must also be empty or satisfy `is_ours`. `kind` says what that
  /// is, as in "a trace".
  void claim(const Path& path, const std::string& kind, const std::function<bool(const Path&)>& is_ours);

  /// For one job of a batch, which may claim its outputs while other jobs claim theirs. It shares this one's
  /// inputs, so this one must outlive it.
  [[nodiscard]] Outputs for_one_job() const;

  /// Where the command prints its other text: standard output, unless an output has claimed that.
  [[nodiscard]] std::FILE* console() const { return has_standard_output_ ? stderr : stdout; }

  bool overwrite = false;
  bool has_overwrite_option = true;  ///< Whether a refusal may suggest it.

 private:
  [[nodiscard]] bool is_input(const std::string& identity) const;

  const Outputs* batch_ = nullptr;
  std::set<std::string> inputs_;
  std::set<std::string> claimed_;
  bool has_standard_output_ = false;
};

}  // namespace reprise
