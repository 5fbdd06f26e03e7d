#include "harness/results/json.hpp"
#include "harness/results/result_file.hpp"
#include "support/text.hpp"
#include "tests/support/program.hpp"

namespace reprise::test {
namespace {

using CommandLine = InFolder;
using ::testing::ElementsAre;

const std::string small = "run convolution --set width=90 --set height=70 ";

TEST_F(CommandLine, RefusesBadUsageInOneLineAndWritesNothing) {
  for (const auto& [line, text] : std::vector<std::pair<std::string, std::string>>{
           {"", "name a command"},
           {"rnu", "no command 'rnu'; did you mean 'run'?"},
           {"profile convolution --varient serial", "did you mean '--variant'?"},
           {"run convolutoin", "did you mean 'convolution'?"},
           {"run convolution --variant cuda-tund", "did you mean 'cuda-tuned'?"},
           {"run harmonic-sum --set algorithm=gredy", "did you mean 'greedy'?"},
           {"reproduce pca-sift", "did you mean 'pcasift'?"},
           {"list minkowsky", "did you mean 'minkowski'?"},
           {"run nothing", "no workload matches 'nothing'"},
           {"run --variant serial --variant opencl*", "no variant matches 'opencl*'"},
           {"run --size huge", "--size"},
           {"run --samples 0", "--samples"},
           {"run --seed -1", "--seed"},
           {"run --timeout nan", "--timeout"},
           {"run --set widht=3", "--set widht"},
           {"run --set width", "NAME=VALUE"},
           {"run --set width=1.5", "whole number"},
           {"run --set width=1e9", "32768"},
           {"run convolution --variant serial --set split=0.5", "--set split"},
           {"run subtraction --input science=missing.fits --input template=missing.fits", "missing.fits"},
           {"run convolution --input picture=a.fits", "--input picture"},
           {"run --out no/such/folder/r.json", "no/such/folder"},
           {"reproduce table-9", "table-9"},
           {"list nothing", "nothing matches"},
           {"generate subtraction", "--out"}}) {
    SCOPED_TRACE(line);
    expect_refusal(reprise(line), text);
    EXPECT_THAT(files(), ElementsAre());
  }
}

TEST_F(CommandLine, SweepsEveryCombinationAndPoolsLaunches) {
  ASSERT_EQ(
      reprise(small +
              "--variant serial --variant cpu-* --set kernel_width=3,5 --samples 3 --launches 2 --threads 1 "
              "--benchmark-out b.json")
          .status,
      0);
  const Result result = read_result(file("result.json"));
  ASSERT_EQ(result.cases.size(), 4);
  EXPECT_EQ(result.cases[0].input_digest, result.cases[1].input_digest);
  EXPECT_NE(result.cases[0].input_digest, result.cases[2].input_digest);
  const Case& tuned = result.cases[3];
  EXPECT_EQ(tuned.key.parameters.integer("kernel_width"), 5);
  EXPECT_TRUE(tuned.tuned);
  EXPECT_FALSE(result.cases[2].tuned);
  EXPECT_THAT(tuned.processes, ElementsAre(0, 0, 0, 1, 1, 1));
  EXPECT_EQ(tuned.stages.at(0).timing.samples.size(), 6);
  EXPECT_EQ(tuned.work.operations, 2 * 86 * 66 * 25);
  EXPECT_GT(tuned.floor->seconds, 0);
  EXPECT_GT(tuned.peak_host_bytes, 0);
  EXPECT_EQ(tuned.speedup->over_serial, result.cases[2].total.median / tuned.total.median);
  const Json rows = Json::parse(read_text_file(file("b.json")))["benchmarks"];
  ASSERT_EQ(rows.size(), 4 * (6 + 2));
  EXPECT_EQ(rows[29]["real_time"], tuned.total.samples.back() * 1e9);
  EXPECT_EQ(rows[31]["real_time"], tuned.total.median * 1e9);
}

TEST_F(CommandLine, NeverLosesAFileThatItCannotReplaceWithAResult) {
  write_text_file(file("notes.txt"), "mine");
  expect_refusal(reprise(small + "--out notes.txt"), "notes.txt");
  expect_refusal(reprise(small + "--benchmark-out notes.txt"), "notes.txt");
  EXPECT_EQ(read_text_file(file("notes.txt")), "mine");
  write_text_file(file("image.fits"), "mine");
  expect_refusal(reprise("generate convolution --out ."), "image.fits: is not what this problem generates");
  EXPECT_EQ(read_text_file(file("image.fits")), "mine");
  EXPECT_EQ(reprise("generate convolution --out . --overwrite").status, 0);
  EXPECT_EQ(reprise("generate convolution --out .").status, 0);

  ASSERT_EQ(reprise(small + "--variant serial --samples 1").status, 0);
  const std::string earlier = read_text_file(file("result.json"));
  expect_refusal(reprise(small + "--set kernel_width=3,4"), "must be odd");
  EXPECT_EQ(read_text_file(file("result.json")), earlier);
}

TEST_F(CommandLine, ResumesOnlyOnTheSameBuildAndHardware) {
  ASSERT_EQ(reprise(small + "--variant serial --samples 1").status, 0);
  Result result = read_result(file("result.json"));
  result.machine.cpu.name = "another";
  write_result(file("result.json"), result);
  expect_refusal(reprise(small + "--resume"), "other hardware");
  result.build.commit = "another";
  write_result(file("result.json"), result);
  expect_refusal(reprise(small + "--resume"), "another build");
}

TEST_F(CommandLine, SaysWhyGpuVariantsCannotRun) {
  const auto without_gpu = [&](const std::string& variant) {
    return finish(start({"CUDA_VISIBLE_DEVICES=", built("reprise"), "run", "convolution", "--variant",
                         variant, "--samples", "1"}));
  };
  expect_refusal(without_gpu("cuda-*"), "nothing that was asked for can run here");
  ASSERT_EQ(without_gpu("*-tuned").status, 0);
  const Case skipped = read_result(file("result.json")).cases.at(1);
  EXPECT_EQ(skipped.status, Status::Skipped);
  EXPECT_NE(skipped.reason, "");
}

TEST_F(CommandLine, ListsEveryVariantThatTheDesignNames) {
  const Json listing = Json::parse(reprise("list convolution --json").out);
  std::vector<std::string> names;
  for (const Json& variant : listing["workloads"].at(0)["variants"]) names.push_back(variant["name"]);
  EXPECT_THAT(names, ElementsAre("serial", "openmp", "cuda-global", "cuda-global-reads", "cuda-loop-swap",
                                 "cuda-shared", "cuda-shared-2d", "cuda-thread-swap", "hybrid", "cpu-tuned",
                                 "cuda-tuned"));
}

TEST_F(CommandLine, GivesAnExampleForEachCommand) {
  const std::string help = reprise("--help").out;
  int commands = 0;
  for (const std::string& line : split(help.substr(lower_case(help).find("subcommands:")), "\n")) {
    if (!line.starts_with("  ") || line[2] == ' ') continue;
    const std::string command = split(line, " ")[0];
    EXPECT_THAT(reprise(command + " --help").out, HasSubstr("Example: reprise " + command));
    ++commands;
  }
  EXPECT_EQ(commands, 17);
}

TEST_F(CommandLine, ExportsWhatGoogleBenchmarksOwnToolCompares) {
  const Path tool = "/usr/share/benchmark/compare.py";
  if (!std::filesystem::exists(tool)) SKIP_BECAUSE("needs Google Benchmark's compare.py");
  ASSERT_EQ(reprise(small + "--variant serial --samples 10 --benchmark-out a.json").status, 0);
  Json slower = Json::parse(read_text_file(file("a.json")));
  for (Json& row : slower["benchmarks"]) row["real_time"] = 3 * row["real_time"].get<double>();
  write_text_file(file("b.json"), to_text(slower));
  const Outcome outcome =
      finish(start({"/usr/bin/python3", tool, "--no-color", "benchmarks", "a.json", "b.json"}));
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, ::testing::ContainsRegex("convolution/serial[^\n]*\\+2\\.0000.*U Test"));
  EXPECT_THAT(outcome.out, ::testing::ContainsRegex("_median +\\+2\\.0000"));
}

TEST_F(CommandLine, SaysWhenAFitIsTooLooseToVerify) {
  EXPECT_THAT(reprise("run subtraction --variant cpu-tuned --samples 1 --seed 374217481 --set width=610 "
                      "--set height=270 --set kernel_order=5 --set kernel_width=9 --set stamps_x=6 --set "
                      "substamp_width=29 --set background_order=2")
                  .err,
              HasSubstr("rounding decides"));
}

TEST_F(CommandLine, DescribesTheMachine) {
  const Json machine = Json::parse(reprise("machine --json").out);
  EXPECT_GE(machine["cpu"]["cores"], 1);
  EXPECT_GE(machine["cpu"]["numa_nodes"], 1);
  EXPECT_GT(machine["memory_bytes"], 0);
  for (const char* ceiling : {"host_copy_bytes_per_s", "host_fp32_flops", "host_fp64_flops"})
    EXPECT_GT(machine["ceilings"][ceiling], 0);
  EXPECT_EQ(machine["ceilings"].contains("launch_s"), gpu::why_unavailable().empty());
}

TEST_F(CommandLine, GeneratedFilesAreTheInputThatRunMeasures) {
  const std::string shape = " --set width=300 --set height=280 --seed 7";
  ASSERT_EQ(reprise("generate subtraction --out stars" + shape).status, 0);
  EXPECT_EQ(Json::parse(read_text_file(file("stars/truth.json")))["transients"].size(), 16);
  const std::string run = "run subtraction --variant cpu-tuned --samples 1 --set kernel_order=1";
  ASSERT_EQ(reprise(run + " --out made.json" + shape).status, 0);
  ASSERT_EQ(
      reprise(run +
              " --out read.json --input science=stars/science.fits --input template=stars/template.fits")
          .status,
      0);
  const Case read = read_result(file("read.json")).cases.at(0);
  EXPECT_EQ(read.input_digest, read_result(file("made.json")).cases.at(0).input_digest);
  std::vector<std::string> stages;
  stages.reserve(read.stages.size());
  for (const StageTiming& stage : read.stages) stages.push_back(stage.name);
  EXPECT_THAT(stages, ElementsAre("read", "init", "fill", "search", "check", "convolve", "output", "write"));
}

}  // namespace
}  // namespace reprise::test
