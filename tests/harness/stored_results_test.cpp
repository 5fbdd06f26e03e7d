// Tests how the typed records map to the keys of schema 1, and that stored files open whole.
#include "harness/results/json.hpp"
#include "harness/results/result_file.hpp"
#include "harness/results/stored_names.hpp"
#include "tests/support/program.hpp"

namespace reprise::test {
namespace {

using ::testing::ElementsAre;
using ::testing::Key;

// A passed case with only the keys that the schema requires, changed by the JSON object `changes`.
Json stored_case(const std::string& changes) {
  Json one = parse_json(R"({"workload": "w", "variant": "v", "parameters": {}, "input_digest": "d",
    "status": "passed", "reason": "", "checks": [], "setup_s": 0, "stages": {},
    "total_s": {"median": 1, "low": 1, "high": 1, "samples": [1]}})",
                        "case");
  one.update(parse_json(changes, "changes"));
  return one;
}

TEST(StoredMetrics, HaveTheirErrorsFoldedInAndOut) {
  const Json stored = stored_case(R"({"metrics":
    {"lone_error": 3, "x": 1, "x_error": 0.5, "y": 2, "y_error": 0.2, "y_error_error": 0.1}})");
  const Case one = stored;
  EXPECT_EQ(one.metrics,
            (Metrics{{"lone_error", 3}, {"x", {1, 0.5}}, {"y", {2, 0.2}}, {"y_error", {0.2, 0.1}}}));
  EXPECT_EQ(Json(one)["metrics"], stored["metrics"]);
}

TEST(StoredMetrics, TakeAnErrorThatAVariantGivesByName) {
  const Case from_child{
      .status = Status::Passed, .total = summarise({1}), .metrics = {{"x", 1}, {"x_error", 0.5}}};
  EXPECT_EQ(Json(from_child).get<Case>().metrics, (Metrics{{"x", {1, 0.5}}}));
}

TEST(StoredMetrics, HoldTheSustainedRun) {
  const Json stored = stored_case(R"({
    "metrics": {"node_clock_fall": 0.2, "node_cpu_j": 5, "node_gpu_j": 4, "node_jobs_per_s": 40, "node_of_mine": 1,
                "node_seconds": 60, "node_slowest_gpu": 1, "node_slowest_gpu_share": 0.5, "node_speed_fall": 0.1,
                "node_streams": 2},
    "series": [{"name": "mine", "x_label": "step", "x": [1], "y": [2]},
               {"name": "node_jobs_per_s", "x_label": "seconds", "x": [3], "y": [40]},
               {"name": "node_clock_mhz", "x_label": "seconds", "x": [3], "y": [1980]}]})");
  const Case one = stored;
  const SustainedRun run = one.sustained.value_or(SustainedRun{});
  EXPECT_EQ(std::tuple(run.jobs_per_s, run.streams, run.seconds, run.gpu_j, run.cpu_j),
            std::tuple(40, 2, 60, 4, 5));
  EXPECT_EQ(std::tuple(run.speed_fall, run.clock_fall, run.slowest_gpu, run.slowest_gpu_share),
            std::tuple(0.1, 0.2, 1, 0.5));
  EXPECT_THAT(run.speed.value_or(TimeSeries{}).values, ElementsAre(40));
  EXPECT_THAT(run.clock_mhz.value_or(TimeSeries{}).values, ElementsAre(1980));
  EXPECT_THAT(one.metrics, ElementsAre(Key("node_of_mine")));
  EXPECT_EQ(one.series.size(), 1);
  for (const char* key : {"metrics", "series"}) EXPECT_EQ(Json(one)[key], stored[key]);
  EXPECT_EQ(run.method, SustainMethod::OneAtATime);
  EXPECT_FALSE(Json(one).contains("node_method"));
}

TEST(StoredMetrics, HoldTheMethodTheLatencyAndTheLimit) {
  const Json stored = stored_case(R"({
    "metrics": {"node_jobs_in_flight": 16, "node_jobs_per_s": 40, "node_latency_median_s": 0.4, "node_latency_p99_s": 0.7},
    "node_method": "command", "node_limit": "link"})");
  const Case one = stored;
  const SustainedRun run = one.sustained.value_or(SustainedRun{});
  EXPECT_EQ(std::tuple(run.method, run.limit, run.jobs_in_flight, run.latency_median_s, run.latency_p99_s),
            std::tuple(SustainMethod::Command, NodeLimit::Link, 16, 0.4, 0.7));
  for (const char* key : {"metrics", "node_method", "node_limit"}) EXPECT_EQ(Json(one)[key], stored[key]);
}

TEST(StoredStages, AreSweepPointsIfTheirNamesEndInANumber) {
  Json stored = stored_case("{}");
  const SweepPoint point{.series = "block_size", .x = 160};
  for (const std::string& name : {point.stage_name(), std::string("first_pass"), std::string("fft2")}) {
    const Json timing = stored["total_s"];
    stored["stages"][name] = timing;
  }
  const Case one = stored;
  EXPECT_EQ(one.stages.at(0).sweep_point, point);
  EXPECT_FALSE(one.stages.at(1).sweep_point);
  EXPECT_FALSE(one.stages.at(2).sweep_point);
  EXPECT_EQ(point.stage_name(), "block_size_160");
  EXPECT_EQ(sweep_point_of("share_0.5"), (SweepPoint{.series = "share", .x = 0.5}));
}

TEST(StoredVariants, AreTunedByNameOnlyIfTheFieldIsAbsent) {
  const auto is_tuned = [](const std::string& changes) { return stored_case(changes).get<Case>().tuned; };
  EXPECT_TRUE(is_tuned(R"({"variant": "cpu-tuned"})"));
  EXPECT_FALSE(is_tuned(R"({"variant": "openmp"})"));
  EXPECT_FALSE(is_tuned(R"({"variant": "half-tuned", "tuned": false})"));
  EXPECT_TRUE(is_tuned(R"({"variant": "best", "tuned": true})"));
}

TEST(StoredRecords, KeepWhatTheyDoNotKnowAndGainNothing) {
  Json stored = parse_json(R"({"rack": 7, "cpu": {"name": "c", "cores": "many", "clock_mhz": null},
    "gpus": [{"name": "g", "uuid": "u", "power_limit_w": 700}], "ceilings": {"disk_bytes_per_s": 1e9}})",
                           "machine");
  MachineRecord machine = stored;
  EXPECT_EQ(describe_hardware(machine), "c; g");
  EXPECT_EQ(machine.gpus.at(0).power_limit_w, 700);
  EXPECT_FALSE(machine.ceilings.gpu);
  EXPECT_EQ(to_json_text(machine), to_text(stored));
  EXPECT_THAT(properties_of(machine).back().path, ElementsAre("ceilings", "disk_bytes_per_s"));
  EXPECT_EQ(properties_of(machine).back().unit, Property::Unit::BytesPerSecond);

  machine.name = "n7";
  machine.cpu.name = "another";
  stored["name"] = "n7";
  stored["cpu"]["name"] = "another";
  EXPECT_EQ(to_json_text(machine), to_text(stored));
}

using StoredFiles = InFolder;

TEST_F(StoredFiles, LoseNothingWhenRewritten) {
  const Path results = source_folder() / "results";
  if (!std::filesystem::exists(results)) SKIP_BECAUSE("needs the checkout that it was built from");
  int checked = 0;
  std::vector entries{std::filesystem::directory_entry(source_folder() / "tests/reports/h200-of-0.1.0.json")};
  std::ranges::copy(std::filesystem::recursive_directory_iterator(results), std::back_inserter(entries));
  for (const auto& entry : entries) {
    if (entry.path().extension() != ".json" || entry.path().filename() == "schema.json") continue;
    write_result(file("copy.json"), read_result(entry.path()));
    const Json original = parse_json(read_text_file(entry.path()), entry.path());
    Json copy = parse_json(read_text_file(file("copy.json")), "copy");
    for (std::size_t k = 0; k < copy["cases"].size(); ++k) {
      if (!original.at("cases").at(k).contains("tuned")) copy["cases"][k].erase("tuned");
    }
    EXPECT_TRUE(to_text(copy) == to_text(original)) << entry.path();
    ++checked;
  }
  EXPECT_GT(checked, 0);
}

// The test above would pass even if no key reached its field, because the records keep their original JSON.
TEST_F(StoredFiles, HaveAFieldForEveryKeyOfTheirRecords) {
  const Path path = source_folder() / "results/h100.json";
  if (!std::filesystem::exists(path)) SKIP_BECAUSE("needs the checkout that it was built from");
  const Json original = parse_json(read_text_file(path), path);
  Result result = read_result(path);
  result.machine.original = {};
  result.build.original = {};
  const auto in_any_order = [](const Json& record) { return nlohmann::json::parse(to_text(record)); };
  EXPECT_EQ(in_any_order(result.machine), in_any_order(original.at("machine")));
  EXPECT_EQ(in_any_order(result.build), in_any_order(original.at("build")));
}

TEST_F(StoredFiles, KeepAUsersKeysWhenResumed) {
  ASSERT_EQ(reprise("run toy --variant serial --samples 1", {}, "reprise-faulty").status, 0);
  Json before = parse_json(read_text_file(file("result.json")), "before");
  before["machine"]["rack"] = 7;
  write_text_file(file("result.json"), to_text(before));
  ASSERT_EQ(reprise("run toy --variant z-right --samples 1 --resume", {}, "reprise-faulty").status, 0);
  const Json after = parse_json(read_text_file(file("result.json")), "after");
  EXPECT_EQ(after.at("machine"), before["machine"]);
  EXPECT_EQ(after.at("cases").at(0).at("total_s"), before["cases"][0]["total_s"]);
  EXPECT_EQ(after.at("cases").size(), 2);
}

}  // namespace
}  // namespace reprise::test
