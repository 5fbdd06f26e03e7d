// The options that `features` and `match` share.
#pragma once

#include "cli/solving.hpp"
#include "variants/pcasift/tool/extractor.hpp"

namespace reprise::cli {

constexpr const char* stretch_help =
    "Spread each image's shades from black to white, as 12-bit data in a 16-bit file needs";

class ExtractionOptions {
 public:
  void add_to(std::vector<Option>& options) {
    options.insert(options.end(), {
                                      {"--stretch", &settings_.stretch, stretch_help},
                                      {"--projection", &settings_.projection,
                                       "A matrix in Ke's format, such as `train` writes (the built-in one)"},
                                  });
    solver_.add_to(options, "pca-sift", settings_.variant, settings_.device);
  }

  /// Throws InputError.
  [[nodiscard]] pcasift::Extractor start() const {
    solver_.apply();
    return pcasift::Extractor(settings_);
  }

 private:
  pcasift::ExtractorSettings settings_;
  SolverOptions solver_;
};

}  // namespace reprise::cli
