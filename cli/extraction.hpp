// The options that `features` and `match` share.
#pragma once

#include <omp.h>

#include "cli/command.hpp"
#include "variants/pcasift/tool/extractor.hpp"

namespace reprise::cli {

constexpr const char* stretch_help =
    "Spread each image's shades from black to white, as 12-bit data in a 16-bit file needs";

class ExtractionOptions {
 public:
  void add_to(std::vector<Option>& options) {
    options.insert(
        options.end(),
        {{"--stretch", &settings_.stretch, stretch_help},
         {"--projection", &settings_.projection,
          "A matrix in Ke's format, such as `train` writes (the built-in one)"},
         {"--variant", &settings_.variant, "As `list pca-sift` shows (the one that finishes first)"},
         {"--threads", Bounded<int>{&threads_, 1, 4096}, "For the variants that use several (all)"},
         {"--device", Bounded<int>{&settings_.device, 0, 255}, "Which GPU (0)"}});
  }

  /// Throws InputError.
  [[nodiscard]] pcasift::Extractor start() const {
    if (threads_ > 0) omp_set_num_threads(threads_);
    return pcasift::Extractor(settings_);
  }

 private:
  pcasift::ExtractorSettings settings_;
  int threads_ = 0;
};

}  // namespace reprise::cli
