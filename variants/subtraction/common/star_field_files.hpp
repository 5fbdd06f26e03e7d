// A generated star field as two FITS files, and a JSON file that lists its true sources.
#pragma once

#include "datasets/generators/star_field.hpp"
#include "support/files.hpp"

namespace reprise {

struct StarFieldFiles {
  explicit StarFieldFiles(const Path& folder)
      : science(folder / "science.fits"),
        template_image(folder / "template.fits"),
        truth(folder / "truth.json") {}

  Path science;
  Path template_image;
  Path truth;  ///< Written last, so its presence means that all three are there.
};

void write_star_field(const StarFieldSpec& spec, const StarFieldFiles& files);

}  // namespace reprise
