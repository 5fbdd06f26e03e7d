// Runs a variant of pca-sift for the scientist's commands.
#pragma once

#include "datasets/photograph.hpp"
#include "harness/solver.hpp"
#include "variants/pcasift/sift/workload.hpp"

namespace reprise::pcasift {

struct ExtractorSettings {
  std::string variant;     ///< If empty, the one that finishes first.
  std::string projection;  ///< A file; if empty, the built-in one.
  int device = 0;
  bool stretch = false;  ///< For read_photograph.
};

class Extractor {
 public:
  /// Throws InputError for a variant or a projection that cannot be had.
  explicit Extractor(const ExtractorSettings& settings);

  /// Descriptors are truncated, as files hold them. `batches` is about how many like this the job has, which
  /// decides at the first call whether a GPU is worth starting. Throws InputError.
  PcaSift::Output extract(std::span<const Photograph> photographs, double batches = 1);

  [[nodiscard]] bool stretches() const { return stretch_; }
  /// The one that ran last.
  [[nodiscard]] const std::string& variant() const { return variant_.name(); }

  std::vector<std::string> notes;

 private:
  VariantChoice variant_;
  int device_;
  bool stretch_;
  Projection projection_;
};

}  // namespace reprise::pcasift
