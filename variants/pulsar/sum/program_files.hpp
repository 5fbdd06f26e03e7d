// The input and output of the harmonic sums as files, for spectra and for planes alike.
#pragma once

#include "harness/program_files.hpp"
#include "variants/pulsar/sum/problem.hpp"

namespace reprise::pulsar {

void write_powers_file(const SumProblem::Input& input, Path& file);
void write_thresholds_file(const SumProblem::Input& input, Path& file);
void write_candidates_file(const SumProblem::Input& input, const SumProblem::Output& output,
                           const Path& file);
void write_sums_file(const SumProblem::Input& input, const SumProblem::Output& output, const Path& file);
void write_harmonics_file(const SumProblem::Input& input, const SumProblem::Output& output, const Path& file);
Checks check_sum_files(const SumProblem::Input& input, const SumProblem::Output& reference,
                       const NamedFiles& given);

template <class W>
ProgramFiles<W> sum_files() {
  const auto is_best = [](const SumProblem::Input& input) { return input.best; };
  return {
      .inputs = {{{"powers", "float32, series by rows by cells; a spectrum has one row", ".npy",
                   /*is_generated=*/true},
                  write_powers_file},
                 {{"thresholds",
                   "float32 values in float64, with a row for each number of harmonics: that number, the "
                   "first cell "
                   "tested, the cell after the last, the threshold, and the mean and 1 / deviation of noise"},
                  write_thresholds_file}},
      .outputs =
          {{{"candidates",
             "a row for each sum over its threshold, in any order: series, row from the middle one, cell, "
             "harmonics and power"},
            write_candidates_file,
            [](const SumProblem::Input& input) { return !input.best; }},
           {{"sums", "with output=best: like the powers, each cell's most significant sum"},
            write_sums_file,
            is_best},
           {{"summed_harmonics", "with output=best: the number of harmonics in that sum"},
            write_harmonics_file,
            is_best}},
      .check = check_sum_files,
      .perturb = [](SumProblem::Input& input, double share) {
        for (float& power : input.powers) power *= static_cast<float>(1 - 0.01 * share);
      }};
}

}  // namespace reprise::pulsar
