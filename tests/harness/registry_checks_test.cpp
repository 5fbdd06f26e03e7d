// An author's slips get a line that names them.
#include "harness/registry_checks.hpp"

#include "harness/device/stages.hpp"
#include "tests/support/program.hpp"

namespace reprise::test {
namespace {

const ParameterSpec length{.name = "length",
                           .description = "",
                           .default_value = 1.0,
                           .numbers = Numbers::Whole,
                           .low = 1,
                           .high = 9};

void check(const WorkloadEntry& workload, const std::vector<VariantEntry>& variants) {
  Registry all;
  all.add(workload);
  for (const VariantEntry& variant : variants) all.add(variant);
  check_registrations(all);
}

TEST(Registrations, AreHeldToTheRules) {
  const WorkloadEntry scan{"scan", {.parameters = {length}, .sizes = {{"quick", {Parameters{}}}}}};
  const VariantEntry serial{"scan", {"serial"}};
  EXPECT_NO_THROW(check(scan, {serial}));
  EXPECT_INPUT_ERROR(check(scan, {}), "scan: it needs a variant named serial");
  EXPECT_INPUT_ERROR(check(scan, {serial, serial}), "scan serial: that name is taken");
  EXPECT_INPUT_ERROR(check(scan, {serial, {"scan", {"myAVX2"}}}), "'myAVX2' must be in lower case");
  EXPECT_INPUT_ERROR(check(scan, {serial, {"scam", {"fast"}}}), "scam fast: its workload has no");
  EXPECT_INPUT_ERROR(check(scan, {serial, {"scan", {.name = "fast", .parameters = {length}}}}),
                     "'length' already");
  WorkloadEntry changed = scan;
  changed.job = &typeid(int);
  EXPECT_INPUT_ERROR(check(changed, {serial, {.workload = "scan", .info = {"fast"}, .job = &typeid(float)}}),
                     "a variant of the type float, but that workload's job is int");
  changed.info.sizes["quick"][0].values["lenght"] = 2.0;
  EXPECT_INPUT_ERROR(check(changed, {serial}), "did you mean 'length'?");
  changed.info.sizes["quick"].clear();
  EXPECT_INPUT_ERROR(check(changed, {serial}), "has no problem");
}

TEST(Registrations, NameAParameterThatIsMisread) {
  const Parameters parameters{{{"block", "auto"}}};
  EXPECT_THAT([&] { return parameters.integer("blok"); },
              ::testing::ThrowsMessage<std::logic_error>(HasSubstr("'blok' among block=auto")));
  EXPECT_THAT([&] { return parameters.integer("block"); },
              ::testing::ThrowsMessage<std::logic_error>(HasSubstr("block is 'auto'")));
}

TEST(Registrations, MayComputeAStagesName) {
  Stages stages;
  std::string name = "threads_8";
  static_cast<void>(stages.scope(name.c_str()));
  name.back() = '9';
  EXPECT_EQ(stages.collect().at(0).name, "threads_8");
}

}  // namespace
}  // namespace reprise::test
