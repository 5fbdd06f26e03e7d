#include "variants/pulsar/sum/program_files.hpp"

#include <algorithm>
#include <cmath>

#include "datasets/formats/npy.hpp"

namespace reprise::pulsar {
namespace {

constexpr std::size_t candidate_columns = 5;

ArrayShape shape_of_powers(const SumProblem::Input& input) {
  const std::array sides{input.plan.shape.series, input.plan.shape.rows, input.plan.shape.columns};
  return {sides.begin(), sides.end()};
}

int whole_number(double value, const Path& file) {
  if (value == std::trunc(value) && std::abs(value) <= INT32_MAX) return static_cast<int>(value);
  throw InputError(file.string() + ": a place or a number of harmonics is not a whole number");
}

Candidates read_candidates(const Path& file) {
  const HostArray<double> values = read_npy<double>(file, {any_rows, candidate_columns});
  Candidates candidates;
  for (std::size_t at = 0; at < values.size(); at += candidate_columns) {
    const auto column = [&](std::size_t number) { return whole_number(values[at + number], file); };
    candidates.push_back({{column(0), column(1), column(2)}, column(3), static_cast<float>(values[at + 4])});
  }
  std::ranges::sort(candidates, std::less());
  return candidates;
}

}  // namespace

void write_powers_file(const SumProblem::Input& input, Path& file) {
  write_npy(file, shape_of_powers(input), input.powers);
}

void write_thresholds_file(const SumProblem::Input& input, Path& file) {
  std::vector<double> rows;
  for (const Stage& stage : std::span(input.plan.stages).first(input.plan.count))
    rows.insert(rows.end(), {1.0 * stage.harmonics, 1.0 * stage.first, 1.0 * stage.end, stage.threshold,
                             stage.mean, stage.inverse_deviation});
  write_npy(file, {rows.size() / 6, 6}, rows);
}

void write_candidates_file(const SumProblem::Input& /*input*/, const SumProblem::Output& output,
                           const Path& file) {
  std::vector<double> rows;
  for (const auto& [place, harmonics, power] : output.candidates)
    rows.insert(rows.end(), {1.0 * place.series, 1.0 * place.row, 1.0 * place.cell, 1.0 * harmonics, power});
  write_npy(file, {output.candidates.size(), candidate_columns}, rows);
}

void write_sums_file(const SumProblem::Input& input, const SumProblem::Output& output, const Path& file) {
  write_npy(file, shape_of_powers(input), output.sums);
}

void write_harmonics_file(const SumProblem::Input& input, const SumProblem::Output& output,
                          const Path& file) {
  write_npy(file, shape_of_powers(input), output.harmonics);
}

Checks check_sum_files(const SumProblem::Input& input, const SumProblem::Output& reference,
                       const NamedFiles& given) {
  if (!input.best)
    return SumProblem::check(input, reference, {.candidates = read_candidates(given.at("candidates"))});
  SumProblem::Output output = reference;
  if (given.contains("sums")) output.sums = read_npy<float>(given.at("sums"), shape_of_powers(input));
  if (const auto file = given.find("summed_harmonics"); file != given.end()) {
    std::ranges::transform(
        read_npy<float>(file->second, shape_of_powers(input)), output.harmonics.begin(),
        [&](float count) { return std::clamp(whole_number(count, file->second), 0, UINT8_MAX); });
  }
  Checks checks = SumProblem::check(input, reference, output);
  std::erase_if(checks, [&](const Check& check) {
    return !given.contains(check.name == "sums_unequal" ? "sums" : "summed_harmonics");
  });
  return checks;
}

}  // namespace reprise::pulsar
