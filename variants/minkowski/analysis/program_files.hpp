// The analysis of a volume as files, for one threshold or for many.
#pragma once

#include <algorithm>

#include "variants/minkowski/common/functional_files.hpp"

namespace reprise::minkowski {

template <class W>
ProgramFiles<W> analysis_files(const std::string& each) {
  const auto write_volume = [](const Minkowski::Input& input, Path& file) {
    const std::array sides{input.extent.z, input.extent.y, input.extent.x};
    ArrayShape shape(sides.begin(), sides.end());
    if (input.fields > 1) shape.insert(input.interleaved ? shape.end() : shape.begin(), input.fields);
    with_voxel_type(input.type, [&]<class T>(T) {
      write_npy(file, shape,
                std::span(reinterpret_cast<const T*>(input.voxels.data()), input.bytes() / sizeof(T)));
    });
  };
  return {
      .inputs =
          {{{"volume",
             "z by y by x. Several fields, which are to be summed, are a first axis, or a last one if they "
             "are interleaved.",
             ".npy", /*is_generated=*/true},
            write_volume},
           {pattern_weights_spec(),
            [](const Minkowski::Input& input, Path& file) { write_pattern_weights(input.spacing, file); }}},
      .outputs = functional_forms<W>(each),
      .check = [](const Minkowski::Input& /*input*/, const Minkowski::Output& reference,
                  const NamedFiles& given) { return check_functionals(reference, given); },
      .perturb =
          [](Minkowski::Input& input, double share) {
            const auto voxels = std::span(input.voxels).first(input.bytes());
            const auto shift = static_cast<std::size_t>(share * static_cast<double>(input.extent.voxels()));
            std::ranges::rotate(voxels, voxels.begin() + static_cast<std::ptrdiff_t>(
                                                             shift * size_of(input.type) * input.fields));
          },
      .resolve =
          [](const Minkowski::Input& input, Parameters& parameters) {
            if (input.thresholds.size() == 1) parameters.values["threshold"] = input.thresholds.front().level;
            for (std::size_t axis = 0; const char* name : {"dx", "dy", "dz"})
              parameters.values[name] = input.spacing.at(axis++);
          }};
}

}  // namespace reprise::minkowski
