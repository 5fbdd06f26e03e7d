// What the commands that read result files share.
#pragma once

#include "cli/command.hpp"
#include "reports/comparison.hpp"

namespace reprise::cli {

/// From the registry.
Catalogue make_catalogue();

/// --weight and --prices.
class ComparisonOptions {
 public:
  void add_to(std::vector<Option>& options);
  /// Throws InputError.
  [[nodiscard]] ComparisonSettings settings() const;

 private:
  Arguments weights_;
  std::string prices_;
};

/// --format and --out, for a Document.
class DocumentOutput {
 public:
  void add_to(std::vector<Option>& options, const std::string& out_help);
  [[nodiscard]] bool is_chosen() const { return !format_.empty() || !out_.empty(); }

  /// Call it before the work. `usual` is the format if neither option gives one. Throws InputError if --out
  /// would replace a file that is no report.
  void prepare(const std::string& usual);
  void deliver(const Document& document) const;

 private:
  std::string format_;
  std::string out_;
};

/// Throws InputError unless `path` can be written, and is new, empty, or an earlier report.
void require_replaceable_report(const Path& path);

}  // namespace reprise::cli
