// Whether a result that contradicts itself is found out.
#include <fmt/ranges.h>

#include <functional>

#include "reports/common/machines.hpp"
#include "tests/reports/helpers.hpp"

namespace reprise::test {
namespace {

using Trust = WithResults;

TEST_F(Trust, IsWithheldFromTotalsThatWereHalvedByHand) {
  const Path stored = source_folder() / "results/h200.json";
  Result result = read_result(stored);
  for (Case& one : result.cases) {
    for (double& sample : one.total.samples) sample /= 2;
    one.total = summarise(one.total.samples, one.processes);
  }
  write_result(file("halved.json"), result);
  const Outcome outcome = reprise("compare --json", {stored, "halved.json"});
  const Json scores = Json::parse(outcome.out)["scores"];
  EXPECT_TRUE(scores[0]["score"].is_number());
  EXPECT_TRUE(scores[1]["score"].is_null());
  EXPECT_THAT(outcome.err, HasSubstr("is shorter than its own stage"));
  EXPECT_THAT(reprise("report halved.json --format markdown").out, HasSubstr("edited or damaged"));
  write_text_file(file("spec.json"), "{}");
  EXPECT_EQ(reprise("accept spec.json halved.json").status, 1);
  expect_refusal(reprise("accept new.json halved.json --write"), "it is inconsistent");
}

TEST_F(Trust, IsWithheldFromEachKindOfContradiction) {
  const auto finding = [](const std::function<void(Case&)>& edit) {
    Case one = timed_case("w", "v", 1);
    one.work = {.bytes = 1e9, .stages = {"part"}};
    edit(one);
    return fmt::format(
        "{}", fmt::join(machine_of("a.json", {.machine = gpu_node("a"), .cases = {one}}).contradictions, ""));
  };
  EXPECT_EQ(finding([](Case& /*one*/) {}), "");
  EXPECT_THAT(finding([](Case& one) { one.total.median = 0.6; }), HasSubstr("but its samples run from"));
  EXPECT_THAT(finding([](Case& one) { one.checks = {{"pixels", 2, 1}}; }),
              HasSubstr("fails its check 'pixels'"));
  EXPECT_THAT(finding([](Case& one) { one.work.bytes = 1e12; }), HasSubstr("far under the floor"));
  EXPECT_THAT(finding([](Case& one) { one.sustained = {.jobs_per_s = 1e4}; }),
              HasSubstr("far beyond the floor"));
  const auto with_latency = [&](double seconds, int parts) {
    return finding([&](Case& one) {
      one.sustained = {.jobs_per_s = 2,
                       .method = SustainMethod::Command,
                       .jobs_in_flight = 16,
                       .job_parts = parts,
                       .latency_p99_s = seconds,
                       .speed = TimeSeries{{1, 2}, {2, 2}}};
    });
  };
  EXPECT_EQ(with_latency(8, 1), "");
  EXPECT_EQ(with_latency(1, 16), "");
  EXPECT_THAT(with_latency(1, 1), HasSubstr("with 16 in flight its rate needs at least 8"));
}

TEST_F(Trust, IsGivenToEveryStoredResult) {
  int files = 0;
  for (const char* folder : {"results", "tests/reports"}) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(source_folder() / folder)) {
      if (entry.path().extension() != ".json" || entry.path().filename() == "schema.json") continue;
      EXPECT_THAT(machine_of(entry, read_result(entry)).contradictions, ::testing::IsEmpty()) << entry;
      ++files;
    }
  }
  EXPECT_GT(files, 10);
}

}  // namespace
}  // namespace reprise::test
