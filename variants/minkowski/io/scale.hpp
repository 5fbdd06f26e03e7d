// The voxel size with which a file is measured.
#pragma once

#include "datasets/formats/volume_file.hpp"
#include "variants/minkowski/model/functionals.hpp"

namespace reprise::minkowski {

struct Scale {
  enum class Source : char { Default, File, Option };

  Spacing spacing{1, 1, 1};
  std::string unit;  ///< Empty if it is not known.
  Source source = Source::Default;
  std::vector<std::string> notes;

  /// "default", "file" or "option".
  [[nodiscard]] const char* source_name() const;
  /// As in "0.5 x 0.5 x 1 µm, from the file".
  [[nodiscard]] std::string in_words() const;
};

/// The user's size if there is one, else the file's, else 1. `unit` names the unit of the user's size, or the
/// unit to which the file's is converted; it may be empty. Throws InputError if the file's size is needed and
/// cannot be used.
Scale choose_scale(const Path& file, const std::optional<VoxelSize>& stated,
                   const std::optional<Spacing>& given, const std::string& unit = "");

}  // namespace reprise::minkowski
