// The five functionals as files of an outside program, each with one value for every analysis.
#pragma once

#include <utility>

#include "datasets/formats/npy.hpp"
#include "harness/program_files.hpp"
#include "variants/minkowski/model/job.hpp"

namespace reprise::minkowski {

/// In the order of `functional_names`. The name "volume" belongs to the input.
constexpr std::array<std::pair<const char*, const char*>, 5> functional_files{
    {{"object_volume", "the object's volume"},
     {"surface", "its surface, by Crofton's formula over 13 directions, as pattern_weights gives it"},
     {"mean_curvature", "the integral of its mean curvature, by the same"},
     {"euler_6", "its Euler number, if voxels join by their faces"},
     {"euler_26", "its Euler number, if they join by corners too"}}};

/// The table from which a program can take the functionals, once it has counted the patterns.
FileSpec pattern_weights_spec();
void write_pattern_weights(const Spacing& spacing, const Path& file);

void write_functional(const Analyses& analyses, std::size_t number, const Path& file);

/// Checks those of `given` that are functionals.
Checks check_functionals(const Analyses& reference, const NamedFiles& given);

/// `each` says what the values are for, as in "one for each threshold".
template <class W>
std::vector<typename ProgramFiles<W>::OutputForm> functional_forms(const std::string& each) {
  const auto form = [&]<std::size_t number>() -> typename ProgramFiles<W>::OutputForm {
    return {{functional_files[number].first, functional_files[number].second + ("; " + each)},
            [](const typename W::Input& /*input*/, const typename W::Output& output, const Path& file) {
              write_functional(output, number, file);
            }};
  };
  return [&]<std::size_t... number>(std::index_sequence<number...>) {
    return std::vector { form.template operator()<number>()... };
  }(std::make_index_sequence<functional_files.size()>());
}

}  // namespace reprise::minkowski
