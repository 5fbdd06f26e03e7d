#include "variants/pulsar/sum/program_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "datasets/formats/npy.hpp"
#include "harness/checks.hpp"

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

// A program may add in another order or precision than serial, whose own sums have 32 roundings.
constexpr double sum_rounding = 4e-6;

Checks compare_candidates(const SumPlan& plan, const Candidates& expected, const Candidates& found) {
  ErrorTally powers(1);
  Check unpaired{"candidates_unpaired", 0, 0, "sums within rounding of their threshold are left out"};
  const auto note_unpaired = [&](const Candidate& one, const char* kind) {
    if (std::abs(one.power / plan.stage_of(one.harmonics).threshold - 1) <= sum_rounding) return;
    if (++unpaired.value == 1)
      unpaired.where = fmt::format("{} series {} row {} cell {}, {} harmonics, power {}", kind,
                                   one.place.series, one.place.row, one.place.cell, one.harmonics, one.power);
  };
  auto wanted = expected.begin();
  for (const Candidate& one : found) {
    for (; wanted != expected.end() && *wanted < one; ++wanted) note_unpaired(*wanted, "it lacks");
    if (wanted == expected.end() || one < *wanted) {
      note_unpaired(one, "it adds");
    } else {
      powers.add(wanted - expected.begin(), wanted->power, one.power, wanted->power);
      ++wanted;
    }
  }
  for (; wanted != expected.end(); ++wanted) note_unpaired(*wanted, "it lacks");
  return {unpaired,
          powers.worst("power_worst", sum_rounding, "relative: 32 roundings in fp32 on either side")};
}

// Either array may be empty. Where two numbers of harmonics are equally significant, a program may choose the
// other.
Check compare_best_sums(const SumPlan& plan, const SumProblem::Output& reference,
                        const HostArray<float>& sums, const HostArray<float>& harmonics) {
  const auto is_right = [&](std::size_t i) {
    if (sums.empty()) return harmonics[i] == static_cast<float>(reference.harmonics[i]);
    const Stage& chosen = plan.stage_of(reference.harmonics[i]);
    const auto rounding = [](const Stage& stage, float sum) {
      return sum_rounding / 2 * (std::abs(sum) + stage.mean) * stage.inverse_deviation;
    };
    return std::isfinite(sums[i]) &&
           std::ranges::any_of(std::span(plan.stages).first(plan.count), [&](const Stage& stage) {
             return (harmonics.empty() || harmonics[i] == static_cast<float>(stage.harmonics)) &&
                    std::abs(stage.snr(sums[i]) - chosen.snr(reference.sums[i])) <=
                        rounding(stage, sums[i]) + rounding(chosen, reference.sums[i]);
           });
  };
  // Without the sums, a tie cannot be told from a mistake.
  Check check{"cells_wrong", 0, sums.empty() ? 1e-4 * static_cast<double>(harmonics.size()) : 0,
              "a sum may differ by its rounding, and a tie between numbers of harmonics may fall either way"};
  for (std::size_t i = 0; i < reference.sums.size(); ++i) {
    if (!is_right(i) && ++check.value == 1)
      check.where = fmt::format("element {}, where serial has {} from {} harmonics", i, reference.sums[i],
                                reference.harmonics[i]);
  }
  return check;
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
    return compare_candidates(input.plan, reference.candidates, read_candidates(given.at("candidates")));
  const auto read_if_given = [&](const char* name) {
    return given.contains(name) ? read_npy<float>(given.at(name), shape_of_powers(input))
                                : HostArray<float>();
  };
  return {compare_best_sums(input.plan, reference, read_if_given("sums"), read_if_given("summed_harmonics"))};
}

}  // namespace reprise::pulsar
