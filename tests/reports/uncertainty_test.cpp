// Tests the intervals of expressions, against closed forms and by simulation.
#include <cmath>
#include <numeric>
#include <random>

#include "reports/claims/expression.hpp"
#include "reports/common/machines.hpp"
#include "tests/support/program.hpp"

namespace reprise::test {
namespace {

Estimate of_launches(const std::vector<double>& times) {
  std::vector<int> launches(times.size());
  std::iota(launches.begin(), launches.end(), 0);
  return median_of(times, launches);
}

TEST(Launches, CountOnceHoweverManySamplesTheyTook) {
  const std::vector<double> samples{41, 42, 42, 42, 43, 44, 60, 62, 61, 63};
  const std::vector<int> launches{0, 0, 0, 0, 0, 0, 1, 1, 2, 2};
  EXPECT_EQ(summarise(samples, launches).median, 61);
  EXPECT_NEAR(mean_of(samples, launches).value, (254.0 / 6 + 61 + 62) / 3, 1e-9);
}

TEST(Launches, AlsoCountOnceInAReportOnAStoredResult) {
  const Case serial{
      .key = {"w", "serial"}, .status = Status::Passed, .total = summarise({122}), .processes = {0}};
  const Case pooled{.key = {"w", "fast"},
                    .status = Status::Passed,
                    .total = summarise({42, 42, 42, 42, 42, 42, 61, 61, 62, 62}),
                    .processes = {0, 0, 0, 0, 0, 0, 1, 1, 2, 2}};
  const Case shown = machine_of("old.json", {.cases = {serial, pooled}}).cases[1];
  EXPECT_EQ(shown.total.median, 61);
  EXPECT_EQ(shown.speedup.value_or(Speedup{}).over_serial, 2);
}

// Each side's logarithms have a deviation of 0.1, and t is 2.7764 for 4 degrees of freedom.
TEST(Intervals, OfARatioAreWelchsOnLogarithms) {
  const Lookup lookup = [](const Reference& reference) {
    const double middle = reference.case_name == "a" ? 6 : 2;
    return of_launches({middle * std::exp(-0.1), middle, middle * std::exp(0.1)});
  };
  const Estimate ratio = evaluate("a@s[t] / b@s[t]", lookup).value_or(Estimate{});
  EXPECT_NEAR(ratio.high, 3 * std::exp(2.7764 * 0.1 * std::sqrt(2.0 / 3)), 1e-4);
  EXPECT_NEAR(ratio.low * ratio.high, 9, 1e-9);
  // The two stages of one case rise and fall together here, so their ratio is known exactly.
  for (const char* certain : {"a@s[t] / a@s[t]", "a@s[t] / a@s[u]", "2 * a@s[t] / (a@s[t] + a@s[t])"})
    EXPECT_NEAR(evaluate(certain, lookup).value_or(Estimate{}).high, 1, 1e-9) << certain;
}

class Coverage : public ::testing::TestWithParam<std::tuple<std::string, int>> {};

// The cases differ in their noise, the launches take 6, 2, 2... samples, and a case's stages share its
// launch's luck.
TEST_P(Coverage, OfA95PercentIntervalIs93To97) {
  const auto& [expression, launches] = GetParam();
  const std::map<std::string, std::pair<double, double>> time_and_noise{
      {"a", {9, 0.08}}, {"b", {3, 0.05}}, {"c", {2, 0.10}}, {"d", {1, 0.03}}};
  const auto true_time = [&](const Reference& to) {
    return time_and_noise.at(to.case_name).first * (to.quantities[0] == "part" ? 0.4 : 1);
  };
  const double truth =
      evaluate(expression, [&](const Reference& to) { return Estimate::exact(true_time(to)); })
          .value_or(Estimate{})
          .value;
  std::mt19937 random(launches);
  std::normal_distribution<double> normal;
  constexpr int trials = 4000;
  int covered = 0;
  for (int trial = 0; trial < trials; ++trial) {
    std::map<std::pair<std::string, int>, double> luck;
    std::map<std::string, Estimate> measured;
    const auto measure = [&](const Reference& to) {
      std::vector<double> samples;
      std::vector<int> processes;
      for (int launch = 0; launch < launches; ++launch) {
        const double offset = luck.emplace(std::pair(to.case_name, launch), normal(random)).first->second;
        for (int k = 0; k < (launch == 0 ? 6 : 2); ++k) {
          samples.push_back(true_time(to) * std::exp(time_and_noise.at(to.case_name).second * offset +
                                                     0.02 * normal(random)));
          processes.push_back(launch);
        }
      }
      return measured.emplace(to_string(to), median_of(samples, processes)).first->second;
    };
    const Estimate found = evaluate(expression, measure).value_or(Estimate{});
    covered += found.low <= truth && truth <= found.high ? 1 : 0;
  }
  std::cout << expression << " with " << launches << " launches: " << 100.0 * covered / trials << "%\n";
  EXPECT_GE(covered, 0.93 * trials);
  EXPECT_LE(covered, 0.97 * trials);
}

INSTANTIATE_TEST_SUITE_P(
    Intervals, Coverage,
    ::testing::Combine(::testing::Values("a@s[t]", "a@s[t] / b@s[t]", "a@s[part] / a@s[t]",
                                         "(a@s[t] - b@s[t]) / a@s[t]", "a@s[t] - b@s[t]",
                                         "a@s[t] / b@s[t] / (c@s[t] / d@s[t])", "a@s[t] / (b@s[t] + c@s[t])",
                                         "a@s[t] / min(b@s[t], d@s[t])"),
                       ::testing::Values(3, 5)));

}  // namespace
}  // namespace reprise::test
