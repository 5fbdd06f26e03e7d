// Finds the features of photographs, for the commands `features` and `match`.
#pragma once

#include "datasets/formats/photograph.hpp"
#include "harness/device/backend_choice.hpp"
#include "variants/pcasift/model/job.hpp"
#include "variants/pcasift/model/matching.hpp"

namespace reprise::pcasift {

struct ExtractorSettings {
  BackendChoice<PcaSift> backend;
  std::string projection;  ///< A file; if empty, the built-in one.
  bool stretch = false;    ///< This and the next are for read_photograph.
  bool as_stored = false;
};

class Extractor {
 public:
  /// Throws InputError for a projection that cannot be read.
  explicit Extractor(const ExtractorSettings& settings);

  [[nodiscard]] Extractor in_batch(const BatchPlace& place) const;
  [[nodiscard]] Extractor with_backend(BackendChoice<PcaSift> backend) const;

  /// Descriptors are truncated to whole numbers, as files hold them. `batches` is about how many such calls
  /// the whole job will make; the first call uses it to decide whether a GPU is worth starting. Throws
  /// InputError.
  PcaSift::Output extract(std::span<const Photograph> photographs, double batches = 1);

  /// The matches that pass Lowe's test at this ratio.
  std::vector<Match> match(std::span<const Feature> first, std::span<const Feature> second, double ratio);

  /// Several threads may call this at once.
  [[nodiscard]] Photograph read(const Path& path) const {
    return read_photograph(path, stretch_, as_stored_);
  }
  /// The name of the backend that ran last.
  [[nodiscard]] const std::string& variant() const { return backend_.name(); }

  std::vector<std::string> notes;

 private:
  BackendChoice<PcaSift> backend_;
  bool stretch_;
  bool as_stored_;
  Projection projection_;
};

}  // namespace reprise::pcasift
