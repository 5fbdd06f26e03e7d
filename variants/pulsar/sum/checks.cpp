#include "harness/checks.hpp"

#include <fmt/format.h>

#include <numeric>

#include "variants/pulsar/sum/problem.hpp"

namespace reprise::pulsar {
namespace {

constexpr const char* same_order = "every variant adds the same floats in the same order";

template <class T>
Check compare_cells(const char* name, const HostArray<T>& expected, const HostArray<T>& actual, int columns) {
  ErrorTally errors(columns);
  errors.add_all(expected, actual);
  return errors.unequal(name, 0, same_order);
}

std::string describe(const Candidates& list, Candidates::const_iterator at) {
  if (at == list.end()) return "the end of the list";
  return fmt::format("series {} row {} cell {}, {} harmonics, power {}", at->place.series, at->place.row,
                     at->place.cell, at->harmonics, at->power);
}

Check compare_lists(const Candidates& expected, const Candidates& actual) {
  const auto [wanted, found] =
      std::ranges::mismatch(expected, actual, [](const Candidate& one, const Candidate& other) {
        return !(one < other) && !(other < one) && one.power == other.power;
      });
  const auto left = std::max(expected.end() - wanted, actual.end() - found);
  return {"candidates_from_first_difference", static_cast<double>(left), 0, same_order,
          left == 0
              ? ""
              : fmt::format("expected {}, found {}", describe(expected, wanted), describe(actual, found))};
}

// The poster's formulas in double precision and plain order, with none of the variants' index arithmetic.
double textbook_sum(const SumProblem::Input& input, Place place, int harmonics) {
  const Shape& shape = input.plan.shape;
  const auto at = [&](double row, double column) {
    return &input.powers[shape.index(
        {place.series, static_cast<int>(std::round(row)), static_cast<int>(std::round(column))})];
  };
  double sum = 0;
  int drift = 0;
  for (int i = 1; i <= harmonics; ++i) {
    const int bin = is_fractional(input.plan.algorithm) ? 0 : i * place.cell + drift;
    if (is_fractional(input.plan.algorithm)) {
      sum += *at(1.0 * place.row * i / harmonics, 1.0 * place.cell * i / harmonics);
    } else if (input.plan.algorithm != Algorithm::Greedy) {
      sum += *std::max_element(at(0, bin), at(0, bin) + (input.plan.algorithm == Algorithm::Max ? i : 1));
    } else if (bin >= 2 && bin <= shape.columns - 4) {
      sum += std::max(*at(0, bin), *at(0, bin + 1));
      drift += *at(0, bin + 1) > *at(0, bin) ? 1 : 0;
    }
  }
  return sum;
}

class Recomputation {
 public:
  Recomputation(const SumProblem::Input& input, const SumProblem::Output& output)
      : input_(input), output_(output), errors_(input.plan.shape.columns) {}

  void add(Place place) {
    const SumPlan& plan = input_.plan;
    const std::int64_t index = plan.shape.index(place);
    if (input_.best) add_sum(place, output_.harmonics[index], output_.sums[index]);
    for (const Stage& stage : std::span(plan.stages).first(plan.count)) {
      const bool tested = place.cell >= stage.first && place.cell < stage.end;
      const double sum = tested ? textbook_sum(input_, place, stage.harmonics) : 0;
      if (input_.best) {
        const float chosen = plan.stage_of(output_.harmonics[index]).snr(output_.sums[index]);
        misjudged_ += tested && stage.snr(static_cast<float>(sum * (1 - rounding))) > chosen ? 1 : 0;
        continue;
      }
      const Candidate wanted{place, stage.harmonics, 0};
      const auto [found, end] = std::ranges::equal_range(output_.candidates, wanted, std::less());
      if (found != end) add_sum(place, stage.harmonics, found->power);
      const bool is_clear = std::abs(sum / stage.threshold - 1) > rounding;
      misjudged_ += is_clear && end - found != (sum > stage.threshold ? 1 : 0) ? 1 : 0;
    }
  }

  [[nodiscard]] Checks checks() const {
    return {errors_.worst("sum_against_formula", rounding, "32 roundings in single precision"),
            {"cells_misjudged", misjudged_, 0, "sums within rounding of a tie are left out"}};
  }

 private:
  static constexpr double rounding = 2e-6;

  void add_sum(Place place, int harmonics, float sum) {
    const Stage& stage = input_.plan.stage_of(harmonics);
    const double expected =
        harmonics == stage.harmonics && place.cell < stage.end ? textbook_sum(input_, place, harmonics) : -1;
    errors_.add(input_.plan.shape.index(place), expected, sum, std::abs(expected));
  }

  const SumProblem::Input& input_;
  const SumProblem::Output& output_;
  ErrorTally errors_;
  double misjudged_ = 0;
};

}  // namespace

Checks SumProblem::check(const Input& input, const Output& reference, const Output& output) {
  if (!input.best) return {compare_lists(reference.candidates, output.candidates)};
  return {
      compare_cells("sums_unequal", reference.sums, output.sums, input.plan.shape.columns),
      compare_cells("harmonics_unequal", reference.harmonics, output.harmonics, input.plan.shape.columns)};
}

// Cells spread over the whole batch, those beside candidates, and the pulsars' own.
Checks SumProblem::check_alone(const Input& input, const Output& output) {
  constexpr std::int64_t samples = 50000;
  const Shape& shape = input.plan.shape;
  Recomputation recomputation(input, output);
  const auto add_around = [&](Place place) {
    for (int cell = std::max(0, place.cell - 1); cell < std::min(shape.columns, place.cell + 2); ++cell)
      recomputation.add({place.series, place.row, cell});
  };
  for (std::int64_t index = 0; index < shape.cells(); index += (shape.cells() / samples) | 1)
    recomputation.add(
        shape.place(static_cast<int>(index / shape.columns), static_cast<int>(index % shape.columns)));
  for (std::size_t k = 0; k < output.candidates.size(); k += output.candidates.size() / samples + 1)
    add_around(output.candidates[k].place);
  for (int series = 0; series < std::ssize(input.injections); ++series) {
    const int per_bin = is_fractional(input.plan.algorithm) ? input.plan.harmonics() : 1;
    add_around(
        {series, 0, static_cast<int>(input.injections[series].bin * per_bin * (shape.rows > 1 ? 2 : 1))});
  }
  return recomputation.checks();
}

}  // namespace reprise::pulsar
