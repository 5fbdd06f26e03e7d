#include "reports/compare/roofline.hpp"

#include <set>

#include "tests/reports/helpers.hpp"

namespace reprise::test {
namespace {

// No variant has a setting of its own but "pitch", whose default is "auto".
Catalogue catalogue_with_pitch() {
  return {.problem_parameters =
              [](const CaseKey& key) {
                Parameters own = key.parameters;
                own.values.erase("pitch");
                return own;
              },
          .with_defaults =
              [](const CaseKey& key) {
                Parameters own = key.parameters;
                own.values.emplace("pitch", "auto");
                return own;
              }};
}

TEST(Rooflines, PlaceAVariantByTheStagesThatDoTheWork) {
  Case dense = staged_case({{"upload", 9}, {"sum", 1}});
  dense.work = {.bytes = 10, .operations = 250, .fp64 = true, .stages = {"sum"}};
  Case smaller = dense;
  smaller.work.bytes = 5;
  Case wider = staged_case({{"sum", 0.6}});
  wider.work = dense.work;
  wider.key.parameters.values["pitch"] = 53.0;
  Case hybrid = dense;
  hybrid.key.variant = "with-cpu";
  hybrid.work.operations = 0;
  hybrid.metrics["gpu_share"] = 0.5;
  const Machine machine{.record = {.ceilings = {.gpu = GpuCeilings{.copy_bytes_per_s = 80,
                                                                   .read_bytes_per_s = 100,
                                                                   .fp32_flops = 1000,
                                                                   .fp64_flops = 500}}},
                        .cases = {smaller, wider, dense, hybrid, failed_case("w", "wrong"),
                                  timed_case("w", "has-no-ceilings", 1)}};
  const std::vector<Roofline> rooflines = rooflines_of(machine, catalogue_with_pitch());
  ASSERT_EQ(rooflines.size(), 1);
  const std::vector<RooflinePoint>& points = rooflines[0].points;
  ASSERT_EQ(points.size(), 2);
  EXPECT_DOUBLE_EQ(points[0].operations_per_byte(), 25);
  EXPECT_DOUBLE_EQ(points[0].share_of_roof, 0.5);
  EXPECT_FALSE(points[0].is_bound_by_memory);
  EXPECT_DOUBLE_EQ(points[1].share_of_roof, 0.05);
  EXPECT_TRUE(points[1].is_bound_by_memory);
}

TEST(Rooflines, HaveEveryVariantOfAStoredRunThatMovesData) {
  const Path file = source_folder() / "results/papers/h200.json";
  if (!std::filesystem::exists(file)) SKIP_BECAUSE("needs the checkout that it was built from");
  const Machine machine = machine_of(file, read_result(file));
  std::set<std::string> missing;
  for (const Case& one : machine.cases) {
    if (one.key.workload != "launch-overhead") missing.insert(one.key.workload + ' ' + one.key.variant);
  }
  for (const Roofline& roofline : rooflines_of(machine, catalogue_with_pitch())) {
    for (const RooflinePoint& point : roofline.points) {
      EXPECT_EQ(missing.erase(point.measured->key.workload + ' ' + point.measured->key.variant), 1);
      EXPECT_LT(point.share_of_roof, 1);
    }
  }
  EXPECT_THAT(missing, ::testing::IsEmpty());
}

}  // namespace
}  // namespace reprise::test
