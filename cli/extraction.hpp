// The options that `features` and `match` share.
#pragma once

#include "cli/solving.hpp"
#include "variants/pcasift/tool/extractor.hpp"

namespace reprise::cli {

constexpr const char* stretch_help = "Spread each image's shades from black to white, for a dull or dark one";
constexpr const char* as_stored_help =
    "Take pixels as stored: do not turn them, fill in transparency or find their range";
constexpr const char* images_help = "PNG, JPEG, TIFF, WebP, BMP or PGM files, or folders of them";

class ExtractionOptions {
 public:
  explicit ExtractionOptions(bool takes_many_gpus = false) : backend_(takes_many_gpus) {}

  void add_to(std::vector<Option>& options) {
    options.insert(options.end(), {
                                      {"--stretch", &settings_.stretch, stretch_help},
                                      {"--as-stored", &settings_.as_stored, as_stored_help},
                                      {"--projection", &settings_.projection,
                                       "A matrix in Ke's format, such as `train` writes (the built-in one)"},
                                  });
    backend_.add_to(options, pcasift::PcaSift::name);
  }

  /// Throws InputError.
  [[nodiscard]] pcasift::Extractor start() {
    settings_.backend = backend_.apply<pcasift::PcaSift>();
    return pcasift::Extractor(settings_);
  }

  [[nodiscard]] const BackendOptions& backend() const { return backend_; }
  [[nodiscard]] const std::string& projection() const { return settings_.projection; }

  void protect_inputs(Outputs& outputs) const { outputs.protect(settings_.projection); }

 private:
  pcasift::ExtractorSettings settings_;
  BackendOptions backend_;
};

}  // namespace reprise::cli
