#include <csignal>
#include <set>
#include <thread>

#include "harness/device/timeline.hpp"
#include "harness/results/json.hpp"
#include "support/text.hpp"
#include "tests/support/program.hpp"

namespace reprise::test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsSupersetOf;
using ::testing::Not;

using Profiling = InFolder;

class Ranges : public InFolder {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(built("libnvtx-log.so"))) SKIP_BECAUSE("needs a build with NVTX's header");
  }

  // Returns the exit status. Every range must be closed, on its own thread.
  int watch(const std::string& line) {
    std::filesystem::remove(file("log"));
    Arguments command{"NVTX_INJECTION64_PATH=" + built("libnvtx-log.so").string(), "REPRISE_NVTX_LOG=log",
                      built("reprise-faulty")};
    std::ranges::move(split(line, " "), std::back_inserter(command));
    const int status = finish(start(command)).status;
    lines = split(read_text_file(file("log")), "\n");
    paths.clear();
    std::map<std::string, std::vector<std::string>> open;
    for (const std::string& entry : lines) {
      const auto words = split(entry, " ");
      if (words[0] != "push" && words[0] != "pop") continue;
      auto& stack = open[words[1]];
      if (words[0] == "pop") {
        stack.resize(stack.size() - 1);
        continue;
      }
      EXPECT_EQ(words.at(3).find_first_of("/@"), std::string::npos);
      stack.push_back(stack.empty() ? words[3] : stack.back() + "/" + words[3]);
      paths.push_back(stack.back());
      colours[stack.back()] = words[2];
    }
    for (const auto& [thread, stack] : open) EXPECT_THAT(stack, ElementsAre());
    return status;
  }

  std::vector<std::string> lines;
  std::vector<std::string> paths;
  std::map<std::string, std::string> colours;
};

TEST_F(Ranges, HoldOnlyTheCapturedRuns) {
  EXPECT_EQ(watch("profile toy --variant z-right --runs 2"), 0);
  EXPECT_THAT(paths, ElementsAre("toy:z-right", "toy:z-right/double", "toy:z-right/double"));
  EXPECT_THAT(lines, Contains("domain reprise").Times(1));
}

TEST_F(Ranges, NestAsCaseStageAndStepWithAColourForEachStage) {
  EXPECT_EQ(watch("profile subtraction --variant cpu-tuned --threads 2"), 0);
  const std::string top = "subtraction:cpu-tuned/";
  EXPECT_THAT(paths, IsSupersetOf({top + "fill/search", top + "check/solve", top + "output/statistics"}));
  std::set<std::string> stage_colours;
  for (const std::string& stage : registry().workload("subtraction").info.stages)
    stage_colours.insert(colours.at(top + (stage == "search" ? "fill/search" : stage)));
  EXPECT_EQ(stage_colours.size(), 8);
  EXPECT_EQ(colours[top + "check/solve"], colours[top + "check"]);
  EXPECT_THAT(lines, IsSupersetOf({"thread main", "thread OpenMP 1"}));
}

TEST_F(Ranges, BalanceWhenAVariantThrows) {
  EXPECT_EQ(watch("profile toy --variant declines-later"), 2);
  EXPECT_THAT(paths, Contains("toy:declines-later/double"));
  EXPECT_EQ(watch("run toy --variant fails-to-launch"), 1);
  EXPECT_THAT(paths, Contains("toy:fails-to-launch/double"));
}

TEST_F(Ranges, NameStreamsAndShowTheStagesOfAGraph) {
  SKIP_WITHOUT_GPU();
  EXPECT_EQ(watch("profile pca-sift --variant cuda-tuned"), 0);
  EXPECT_THAT(paths, IsSupersetOf({"pca-sift:cuda-tuned/pyramid", "pca-sift:cuda-tuned/keypoints",
                                   "pca-sift:cuda-tuned/descriptors"}));
  EXPECT_EQ(watch("profile pca-sift --variant cuda-tuned --keep-graphs"), 0);
  EXPECT_THAT(paths, ElementsAre("pca-sift:cuda-tuned", "pca-sift:cuda-tuned/graph"));
  EXPECT_THAT(lines, Contains("stream lane 1"));
  EXPECT_EQ(watch("profile pca-sift --variant cuda-tuned --stage pyramid --runs 2"), 0);
  EXPECT_THAT(paths, Contains("pca-sift:cuda-tuned/pyramid"));
}

TEST_F(Ranges, NameThePartsOfASimulationThatAreNotTimed) {
  SKIP_WITHOUT_GPU();
  EXPECT_EQ(watch("profile diffusion --variant cuda-cfht"), 0);
  EXPECT_THAT(paths, IsSupersetOf({::testing::EndsWith("/simulate"), ::testing::EndsWith("/binmap"),
                                   ::testing::EndsWith("/patterns")}));
}

TEST_F(Ranges, ShowEachJobOfABatchWithItsFiles) {
  ASSERT_EQ(reprise("generate subtraction --out .").status, 0);
  std::filesystem::copy_file(file("science.fits"), file("second.fits"));
  EXPECT_EQ(watch("subtract science.fits second.fits --template template.fits --out night"), 0);
  EXPECT_THAT(paths, Contains("job").Times(2));
  EXPECT_THAT(paths, IsSupersetOf({"job/read", "job/convolve", "job/write"}));
  EXPECT_THAT(lines, Contains("thread worker 0"));
}

TEST(RangeNames, HaveNothingThatAFilterReads) {
  EXPECT_EQ(timeline::filter_safe("a/b@c,d[e]"), "a_b_c_d_e_");
}

TEST_F(Profiling, VerifiesTheCapturedRun) {
  for (const char* variant : {"edge-pixel-wrong", "writes-only-once", "right-only-at-first",
                              "returns-first-output", "remembers-a-part", "fails-to-launch"}) {
    const Outcome outcome = reprise("profile toy --variant", {variant}, "reprise-faulty");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("is wrong"));
  }
  EXPECT_EQ(reprise("profile toy --variant serial --set baseline=wrong", {}, "reprise-faulty").status, 1);
  expect_refusal(reprise("profile convolution --variant serial --stage convovle"),
                 "did you mean 'convolve'?");
  expect_refusal(reprise("profile convolution --variant serial --set width=100,200"), "one value");
  expect_refusal(reprise("profile toy --variant serial --size large", {}, "reprise-faulty"),
                 "toy has no size 'large'");
}

TEST_F(Profiling, LeavesNothingWhenStopped) {
  make_folder(file("scratch"));
  const pid_t id = start({"TMPDIR=" + file("scratch").string(), "REPRISE_TEST_GATE=gate",
                          built("reprise-faulty"), "profile", "toy", "--variant", "waits-at-gate"});
  while (!std::filesystem::exists(file("gate"))) std::this_thread::sleep_for(std::chrono::milliseconds(10));
  EXPECT_FALSE(std::filesystem::is_empty(file("scratch")));
  kill(id, SIGTERM);
  EXPECT_EQ(finish(id).status, -SIGTERM);
  EXPECT_TRUE(std::filesystem::is_empty(file("scratch")));
}

// By track, then name: when the first such slice starts and ends.
auto slices_in(const Path& file) {
  std::map<int, std::string> tracks;
  std::map<std::string, std::map<std::string, std::pair<double, double>>> slices;
  const Json trace = Json::parse(read_text_file(file));
  for (const Json& event : trace["traceEvents"]) {
    if (event["name"] == "thread_name") tracks[event["tid"]] = event["args"]["name"];
    if (event["ph"] == "X")
      slices[tracks.at(event["tid"])].try_emplace(event["name"], event["ts"],
                                                  event["ts"].get<double>() + event["dur"].get<double>());
  }
  return slices;
}

TEST_F(Profiling, TracesTheHost) {
  for (int time = 0; time < 2; ++time)
    ASSERT_EQ(reprise("profile subtraction --variant cpu-tuned --trace t.json").status, 0);
  const auto main = slices_in(file("t.json")).at("main");
  EXPECT_LE(main.at("fill").first, main.at("search").first);
  EXPECT_LE(main.at("search").second, main.at("fill").second);
  EXPECT_LE(main.at("write").second, main.at("subtraction:cpu-tuned").second);
  write_text_file(file("mine.json"), "{}");
  expect_refusal(reprise("profile convolution --variant serial --trace mine.json"), "left as it is");
}

TEST_F(Profiling, TracesTheGpuBesideTheHost) {
  SKIP_WITHOUT_GPU();
  ASSERT_EQ(reprise("profile convolution --variant hybrid --set split=0.5 --trace t.json").status, 0);
  const auto slices = slices_in(file("t.json"));
  const auto& gpu = slices.at("GPU: work");
  EXPECT_LT(gpu.at("convolve").first, gpu.at("convolve").second);
  EXPECT_LE(gpu.at("convolve").second, gpu.at("download").first + 1e-6);
  EXPECT_GE(gpu.at("convolve").first, slices.at("main").at("upload").first);
  EXPECT_TRUE(slices.at("main").contains("convolve_on_cpu"));
}

TEST_F(Profiling, PrintsTheCommandOfAToolThatIsMissing) {
  const auto without_tools = [&](const std::string& line) {
    Arguments command{"PATH=" + file("").string(), "CUDA_HOME=none", built("reprise"), "profile",
                      "convolution"};
    std::ranges::move(split(line, " "), std::back_inserter(command));
    return finish(start(command));
  };
  Outcome outcome =
      without_tools("--variant cuda-shared --tool=ncu --stage convolve --tool-option=--set=basic");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("ncu is not installed"));
  EXPECT_THAT(split(outcome.out, " "),
              IsSupersetOf({"--profile-from-start=off", "--nvtx-include=reprise@convolve/", "--set=basic"}));
  EXPECT_THAT(outcome.out, Not(HasSubstr("--set=full")));
  EXPECT_THAT(outcome.out,
              ::testing::EndsWith("profile convolution --variant=cuda-shared --stage=convolve\n"));
  EXPECT_THAT(without_tools("--variant cuda-shared --tool nsys").out,
              ::testing::AllOf(HasSubstr("--capture-range=cudaProfilerApi"),
                               HasSubstr("--sample=none --cpuctxsw=none")));
  expect_refusal(without_tools("--variant serial --tool ncu"), "is for kernels");
  expect_refusal(without_tools("--variant serial --tool nsys --tool-option=--output=x"), "with --out");

  // With a stand-in that runs the program, and makes a report only if told to.
  write_text_file(file("nsys"),
                  "#!/bin/sh\nwhile [ \"${1#/}\" = \"$1\" ]; do [ $1 = --make ] && : >mine.nsys-rep; shift; "
                  "done\nexec \"$@\"\n");
  std::filesystem::permissions(file("nsys"), std::filesystem::perms::owner_all);
  outcome = without_tools("--variant openmp --tool nsys --out mine --tool-option=--make");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, HasSubstr("passed"));
  EXPECT_THAT(outcome.err, HasSubstr("The report is mine.nsys-rep"));
  outcome = without_tools("--variant openmp --tool nsys --out mine");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("wrote no report"));
}

}  // namespace
}  // namespace reprise::test
