// Every variant of the matching against the definition.
#include "tests/pcasift/helpers.hpp"
#include "variants/pcasift/matching/workload.hpp"

namespace reprise::test {
namespace {

using namespace pcasift;

using EachMatching = EachVariant<MatchingWorkload, Matching>;

Matching::Input drawn_lists(double queries, double candidates) {
  return MatchingWorkload::load(
      {.parameters = {{{"queries", queries}, {"candidates", candidates}}}, .seed = 3});
}

TEST_P(EachMatching, EqualsSerialOnListsOfAnyLength) {
  for (const auto& [queries, candidates] : {std::pair(2, 2), {3, 5003}, {513, 129}, {1100, 2500}})
    expect_like_serial(drawn_lists(queries, candidates));
}

// Far from the origin a dot product has none of the digits that tell the candidates apart.
TEST_P(EachMatching, IsExactFarFromTheOrigin) {
  for (const auto& [offset, scale] : {std::pair(1e7F, 0.01F), {1e20F, 1e12F}}) {
    Matching::Input input = drawn_lists(70, 1500);
    for (auto* list : {&input.queries, &input.candidates}) {
      for (Descriptor& descriptor : *list) {
        for (float& component : descriptor) component = offset + scale * component;
      }
    }
    expect_like_serial(input);
  }
}

TEST_P(EachMatching, TakesTheFirstOfEqualCandidatesAndCallsThatNoMatch) {
  Matching::Input input = drawn_lists(2, 3000);
  input.candidates[40] = input.candidates[2900] = input.queries[1];
  const Matching::Output output = solve<Matching>(GetParam(), input);
  EXPECT_EQ(output.nearest[1].place, 40);
  EXPECT_EQ(output.nearest[1].next, 0);
  EXPECT_EQ(output.matches(0.8).size(), 1);
  for (const std::size_t candidates : {1, 0}) {
    input.candidates.resize(candidates);
    EXPECT_TRUE(solve<Matching>(GetParam(), input).matches(1).empty());
  }
  input.queries.clear();
  EXPECT_TRUE(solve<Matching>(GetParam(), input).nearest.empty());
}

INSTANTIATE_TEST_SUITE_P(Variants, EachMatching, ::testing::ValuesIn(variant_names(Matching::name)),
                         [](const auto& test) { return test_name(test.param); });

TEST(MatchingChecks, RefuseAnotherCandidateOrAMissedRunnerUp) {
  const Matching::Input input = drawn_lists(9, 50);
  const Matching::Output right = solve<Matching>("serial", input);
  for (const bool moves_place : {true, false}) {
    Matching::Output wrong = right;
    wrong.nearest[0].place ^= moves_place ? 1 : 0;
    wrong.nearest[0].next *= moves_place ? 1 : 1.001F;
    EXPECT_NE(first_failure(MatchingWorkload::check(input, right, wrong)), "");
    EXPECT_NE(first_failure(MatchingWorkload::check_alone(input, wrong)), "");
  }
}

}  // namespace
}  // namespace reprise::test
