// What the commands that read result files share.
#pragma once

#include "cli/command.hpp"
#include "reports/compare/scores.hpp"
#include "reports/render/document.hpp"

namespace reprise::cli {

/// Returns a catalogue of the workloads in this program's registry.
Catalogue make_catalogue();

/// Says on standard error which of the results contradict themselves.
void warn_of_contradictions(const std::vector<Machine>& machines);

/// The options --weight and --prices.
class ComparisonOptions {
 public:
  void add_to(std::vector<Option>& options);
  void protect_inputs(Outputs& outputs) const { outputs.protect(prices_); }
  /// Throws InputError.
  [[nodiscard]] ComparisonSettings settings() const;

 private:
  Arguments weights_;
  std::string prices_;
};

/// The options --format and --out, which say how a Document is written.
class DocumentOutput {
 public:
  void add_to(std::vector<Option>& options, const std::string& out_help);
  [[nodiscard]] bool is_chosen() const { return !format_.empty() || !out_.empty(); }

  /// Checks the options, so call it before the work. `default_format` applies if neither option gives one.
  /// Throws InputError if --out would replace a file that is not a report.
  void prepare(Outputs& outputs, const std::string& default_format);
  /// The format "samples" is made from the results themselves, and not from a document.
  [[nodiscard]] bool wants_samples() const { return render_ == nullptr; }
  void deliver(const Document& document) const;
  void deliver(const std::string& text) const;

 private:
  std::string format_;
  std::string out_;
  std::string (*render_)(const Document&) = nullptr;
};

/// Claims `path` for a report, which may replace an earlier one.
void claim_report(Outputs& outputs, const Path& path);

}  // namespace reprise::cli
