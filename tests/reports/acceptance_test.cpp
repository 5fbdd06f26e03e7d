
#include "tests/reports/helpers.hpp"

namespace reprise::test {
namespace {

using Accepting = WithResults;
using ::testing::ContainsRegex;
using ::testing::Not;

Case full_case(double seconds, double jobs_per_s, std::optional<double> joules) {
  Case one = timed_case("w", "v", seconds);
  one.sustained = {.jobs_per_s = jobs_per_s};
  one.energy = {.gpu_j = joules};
  return one;
}

TEST_F(Accepting, WritesASpecFromAReferenceAndNamesEachMiss) {
  save("reference.json", {full_case(1, 1, 10)});
  ASSERT_EQ(reprise("accept spec.json reference.json --write --tolerance 20").status, 0);
  expect_refusal(reprise("accept spec.json reference.json --write"), "left as it is");
  make_folder(file("nodes"));
  save("nodes/good.json", {full_case(1.19, 0.84, 11.9)});
  EXPECT_EQ(reprise("accept spec.json nodes").status, 0);

  save("nodes/slow.json", {full_case(1.21, 0.83, 12.1)});
  save("nodes/unread.json", {full_case(1, 1, std::nullopt)});
  save("nodes/wrong.json", {full_case(1, 1, 10), failed_case("w", "other")});
  save("nodes/other.json", {timed_case("w", "other", 1)});
  write_text_file(file("nodes/nodes.txt"), "\xef\xbb\xbfGOOD\r\n\r\ngone # was down\r\n");
  const Outcome outcome = reprise("accept spec.json nodes --junit out.xml");
  EXPECT_EQ(outcome.status, 1);
  for (const char* miss :
       {"slow: .*max_seconds.*min_jobs_per_hour.*max_gpu_joules", "unread: .*GPU energy was not measured",
        "wrong: every case right: w other is wrong", "other: .*no such case", "gone: a result", "5 of 6"})
    EXPECT_THAT(outcome.out, ContainsRegex(miss));
  EXPECT_THAT(outcome.out, Not(HasSubstr("good")));
  EXPECT_THAT(read_text_file(file("out.xml")),
              HasSubstr(R"(<testsuite name="slow" tests="4" failures="2">)"));
  expect_refusal(reprise("accept other.json nodes/wrong.json --write"), "cannot be a reference");
}

TEST_F(Accepting, HoldsANodeToTheSameWorkAndTheSameLoad) {
  Case one = full_case(1, 1, 10);
  one.sustained = {.jobs_per_s = 1, .seconds = 60, .speed_fall = -0.01};
  save("a.json", {one});
  ASSERT_EQ(reprise("accept spec.json a.json --write").status, 0);
  write_text_file(file("fall.json"),
                  R"({"limits": [{"workload": "w", "variant": "v", "max_speed_fall_percent": 5}]})");
  EXPECT_EQ(reprise("accept fall.json a.json").status, 0);
  one.sustained = {
      .jobs_per_s = 1, .seconds = 59, .speed_fall = 0.3, .slowest_gpu = 2, .slowest_gpu_share = 0.5};
  Case skipped{.key = {"w", "on-gpu"}, .reason = "no driver"};
  save("b.json", {one, skipped});
  EXPECT_THAT(reprise("accept spec.json b.json").out,
              ContainsRegex("skipped on 1 .*no driver.*min_sustain_seconds"));
  EXPECT_EQ(reprise("accept fall.json b.json").status, 1);
  EXPECT_THAT(reprise("report a.json b.json --cluster --format markdown").out,
              ContainsRegex("slow +\\| GPU 2 has 50%.*slowing .*fell by 30%.*no driver"));
  one.workload_version = 2;
  save("b.json", {one});
  EXPECT_THAT(reprise("accept spec.json b.json").out, HasSubstr("is version 2"));
}

TEST_F(Accepting, HoldsNoRateToOneOfAnotherMethod) {
  Case newer = full_case(1, 1, 10);
  newer.sustained = {.jobs_per_s = 20, .method = SustainMethod::Command};
  for (const char* name : {"a.json", "b.json"}) save(name, {newer});
  save("slower.json", {full_case(1, 1, 10)});
  save("faster.json", {full_case(1, 50, 10)});
  ASSERT_EQ(reprise("accept spec.json a.json --write").status, 0);
  EXPECT_EQ(reprise("accept spec.json b.json").status, 0);
  EXPECT_THAT(reprise("accept spec.json faster.json").out,
              HasSubstr("its sustain_method is one-at-a-time, and the spec's command"));
  const std::string cluster =
      reprise("report a.json b.json slower.json faster.json --cluster --format markdown").out;
  EXPECT_THAT(cluster, HasSubstr("Incomplete: 2. Over 10% slower than the median: 0."));
  EXPECT_THAT(cluster, ContainsRegex("slower +\\| incomplete .*not comparable"));
}

TEST_F(Accepting, TakesARateWithNoMethodAsOneOfTheOlder) {
  Case newer = full_case(1, 1, 10);
  newer.sustained = {.jobs_per_s = 20, .method = SustainMethod::Command};
  save("newer.json", {newer});
  save("older.json", {full_case(1, 2, 10)});
  write_text_file(file("spec.json"),
                  R"({"limits": [{"workload": "w", "variant": "v", "min_jobs_per_hour": 3600}]})");
  EXPECT_EQ(reprise("accept spec.json older.json").status, 0);
  const Outcome outcome = reprise("accept spec.json newer.json");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("its sustain_method is command, and the spec's one-at-a-time"));
}

TEST_F(Accepting, BoundsAStage) {
  save("a.json", {timed_case("w", "v", 1)});
  for (const auto& [bound, status] : {std::pair{0.51, 0}, std::pair{0.49, 1}}) {
    write_text_file(
        file("spec.json"),
        fmt::format(
            R"({{"limits": [{{"workload": "W", "variant": "v", "stage": "part", "max_seconds": {}}}]}})",
            bound));
    EXPECT_EQ(reprise("accept spec.json a.json").status, status);
  }
}

TEST_F(Accepting, NamesTheKeyOfAMistakeInTheSpec) {
  save("a.json", {timed_case("w", "v", 1)});
  for (const auto& [text, cause] : std::map<std::string, std::string>{
           {R"({"limit": []})", "spec.json: unknown key \"limit\""},
           {R"({"limits": [{"workload": "w", "variant": "v", "max_second": 1}]})",
            "limits[0]: unknown key \"max_second\""},
           {R"({"limits": [{"workload": "w", "variant": "v", "max_seconds": "1 s"}]})",
            "limits[0].max_seconds: is"},
           {R"({"limits": [{"workload": "subtracton"}]})",
            "limits[0].workload: neither this program nor the results know 'subtracton'; did you mean "
            "'subtraction'?"},
           {R"({"limits": [{"workload": "w", "variant": "v", "stage": "prat"}]})", "did you mean 'part'?"},
           {R"({"limits": [{"workload": "convolution", "variant": "serial", "parameters": {"widht": 3}}]})",
            "did you mean 'width'?"},
           {R"({"limits": [{"workload": "w", "variant": "v", "sustain_method": "comand"}]})",
            "did you mean 'command'?"},
           {R"({"nodes": ["gpu[01-04]"]})", "nodes[0]: must be one name"},
           {R"({"limits": [{"variant": "v"}]})", "\"workload\" is missing"},
           {R"({"limits": [], "every_case_right": false})", "asks for nothing"},
           {R"({"spec": 2, "limits": []})", "newer reprise"},
           {R"({"limits": [})", "line 1"}}) {
    write_text_file(file("spec.json"), text);
    expect_refusal(reprise("accept spec.json a.json"), cause);
  }
  expect_refusal(reprise("accept a.json a.json"), "the spec comes first");
}

TEST_F(Accepting, ReportsTheOddOnesAmongAThousandNodes) {
  make_folder(file("nodes"));
  std::string names;
  for (int k = 0; k < 1000; ++k) {
    const std::string node = fmt::format("n{:03}", k);
    names += node + '\n';
    std::vector cases{timed_case("w", "v", k == 17 ? 1.3 : 1 + 1e-5 * k), timed_case("w", "u", 2)};
    if (k == 400) cases[1] = failed_case("w", "u");
    if (k == 500) cases.pop_back();
    if (k != 999) save("nodes/" + node + ".json", cases, node + ".cluster");
  }
  write_text_file(file("nodes/nodes.txt"), names);
  const std::string text = reprise("report nodes --format markdown").out;
  EXPECT_THAT(text, HasSubstr("Wrong: 1. Missing: 1. Incomplete: 1. Over 10% slower than the median: 1."));
  for (const char* row : {"n017.cluster +\\| slow", "n400.cluster +\\| wrong", "n500.cluster +\\| incomplete",
                          "n999 +\\| missing"})
    EXPECT_THAT(text, ContainsRegex(row));
}

}  // namespace
}  // namespace reprise::test
