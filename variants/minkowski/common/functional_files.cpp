#include "variants/minkowski/common/functional_files.hpp"

#include <algorithm>
#include <cmath>

#include "harness/checks.hpp"

namespace reprise::minkowski {
namespace {

std::vector<double> values_of_functional(const Analyses& analyses, std::size_t number) {
  std::vector<double> values(analyses.functionals.size());
  std::ranges::transform(analyses.functionals, values.begin(), functional_names.at(number).second);
  return values;
}

}  // namespace

FileSpec pattern_weights_spec() {
  return {.name = "pattern_weights",
          .description =
              "256 by 5: what a cell of 2 x 2 x 2 voxels adds to each of the five functionals. Its row "
              "has bit x + 2y + 4z set if that voxel is in the object. With border=padded, the cells "
              "reach one voxel beyond the volume.",
          .is_generated = true};
}

void write_pattern_weights(const Spacing& spacing, const Path& file) {
  const Measures measures(spacing);
  std::vector<double> weights;
  for (int pattern = 0; pattern < pattern_count; ++pattern) {
    Counts one;
    one.patterns.at(pattern) = 1;
    const Functionals functionals = measures.of(one);
    for (const auto& [name, member] : functional_names) weights.push_back(functionals.*member);
  }
  write_npy(file, {pattern_count, functional_names.size()}, weights);
}

void write_functional(const Analyses& analyses, std::size_t number, const Path& file) {
  write_npy(file, {analyses.functionals.size()}, values_of_functional(analyses, number));
}

Checks check_functionals(const Analyses& reference, const NamedFiles& given) {
  Checks checks;
  for (std::size_t number = 0; number < functional_files.size(); ++number) {
    const std::string name = functional_files[number].first;
    if (!given.contains(name)) continue;
    const std::vector<double> expected = values_of_functional(reference, number);
    const HostArray<double> values = read_npy<double>(given.at(name), {expected.size()});
    const bool is_exact = name.starts_with("euler");
    ErrorTally errors(expected.size());
    for (std::size_t k = 0; k < expected.size(); ++k) {
      // The terms of the mean curvature can cancel, and there are about as many as the surface has.
      const Functionals& own = reference.functionals[k];
      const double of_terms = name == "mean_curvature" ? std::sqrt(own.surface) : 0;
      errors.add(k, expected[k], values[k], is_exact ? 1 : std::abs(expected[k]) + of_terms);
    }
    checks.push_back(
        is_exact ? errors.unequal(name + "_unequal", 0, "an Euler number is a count")
                 : errors.worst(name, 1e-9, "relative: the same counts, weighted in fp64 in any order"));
  }
  return checks;
}

}  // namespace reprise::minkowski
