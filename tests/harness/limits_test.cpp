// The stated limits, a cap on memory, and a disk with no room.
#include <fmt/format.h>

#include "harness/results/json.hpp"
#include "harness/results/result_file.hpp"
#include "support/job_limits.hpp"
#include "support/text_lines.hpp"
#include "tests/support/program.hpp"

namespace reprise::test {
namespace {

class Limits : public InFolder {
 protected:
  [[nodiscard]] Outcome after(const std::string& shell_command, const std::string& line) const {
    return finish(start({"bash", "-c", shell_command + R"( && exec "$0" )" + line, built("reprise")}));
  }

  // hwloc reports these caches, as the host's own would decide whether a run fits under the cap.
  [[nodiscard]] Outcome under_cap(const std::string& line, int cache_mb = 8) const {
    return after(fmt::format("ulimit -d 500000 && export OMP_NUM_THREADS=2 SLURM_CPUS_ON_NODE=2 "
                             "CUDA_VISIBLE_DEVICES= HWLOC_SYNTHETIC='pack:1 l3:1(size={}MB) core:2 pu:1'",
                             cache_mb),
                 line);
  }

  void save(const std::string& name, const std::string& text) const {
    make_folder(file(name).parent_path());
    write_text_file(file(name), text);
  }

  // Its data is a hole, which takes no room.
  void save_sparse(const std::string& name, const std::string& header, std::uintmax_t data_bytes) const {
    save(name, header);
    std::filesystem::resize_file(file(name), header.size() + data_bytes);
  }
};

std::string fits_header(int width, int height) {
  std::string cards;
  for (const auto& [key, value] :
       std::vector<std::pair<std::string, std::string>>{{"SIMPLE", "T"},
                                                        {"BITPIX", "8"},
                                                        {"NAXIS", "2"},
                                                        {"NAXIS1", std::to_string(width)},
                                                        {"NAXIS2", std::to_string(height)}})
    cards += fmt::format("{:<8}= {:>20}{:50}", key, value, "");
  return fmt::format("{:<2880}", cards + "END");
}

std::string npy_header(const std::string& shape) {
  return std::string("\x93NUMPY\x01\0\x76\0", 10) +
         fmt::format("{:<117}\n", "{'descr': '<f4', 'fortran_order': False, 'shape': " + shape + "}");
}

TEST_F(Limits, AHugeInputIsRefusedByNameUnderAMemoryCap) {
#ifdef __SANITIZE_ADDRESS__
  SKIP_BECAUSE("needs a memory cap, under which AddressSanitizer cannot start");
#endif
  save("claims.fits", fits_header(30000, 30000));
  save("claims.npy", npy_header("(4000, 4000, 4000)"));
  save("claims.pgm", "P5 15000 15000 255\nabc");
  save("claims.key", "2000000000 36\n1 2 3");
  save("claims.dat", "abcd");
  save("claims.inf", "Number of bins = 200000000\nWidth of each bin = 1e-4\n");
  save_sparse("large.fits", fits_header(28800, 28800), 28800ULL * 28800);
  save_sparse("large.npy", npy_header("(1000, 1000, 1000)"), 4'000'000'000);
  save_sparse("large.pgm", "P5 15000 15000 255\n", 15000ULL * 15000);
  save_sparse("large.dat", "", 800'000'000);
  save("large.inf", read_text_file(file("claims.inf")));
  for (const auto& [line, cause] : std::vector<std::pair<std::string, std::string>>{
           {"subtract claims.fits claims.fits --out d.fits", "truncated"},
           {"minkowski claims.npy --threshold 1", "truncated"},
           {"features claims.pgm --out k.key", "truncated"},
           {"match claims.key claims.key", "promises"},
           {"search claims.dat", "truncated"},
           {"subtract large.fits large.fits --out d.fits", "0.51 is allowed"},
           {"run minkowski --input volume=large.npy --set threshold=1", "0.51 is allowed"},
           {"features large.pgm --out k.key", "0.51 is allowed"},
           {"search large.dat", "0.51 is allowed"},
           {"generate subtraction --set width=30000 --set height=30000 --out made", "0.51 is allowed"},
           {"generate image-gradient --set width=30000 --set height=30000 --out made", "0.51 is allowed"}}) {
    const Outcome outcome = under_cap(line);
    EXPECT_EQ(outcome.status, 2) << line;
    EXPECT_THAT(outcome.err, HasSubstr(cause)) << line;
  }
}

TEST_F(Limits, ACapTooLowToMeasureTheMachineIsNotBlamedOnTheInput) {
#ifdef __SANITIZE_ADDRESS__
  SKIP_BECAUSE("needs a memory cap, under which AddressSanitizer cannot start");
#endif
  for (const char* line : {"machine", "run minkowski --variant serial"}) {
    // With the smaller cache, the buffers alone would just fit.
    for (const int cache_mb : {300, 127})
      expect_refusal(under_cap(line, cache_mb), "measuring this machine's bandwidth");
  }
}

TEST_F(Limits, TheTightestControlGroupCounts) {
  save("v2/proc/self/cgroup", "0::/slurm/job:7/step\n");
  save("v2/sys/fs/cgroup/slurm/memory.max", "9000\n");
  save("v2/sys/fs/cgroup/slurm/job:7/memory.max", "5000\n");
  save("v2/sys/fs/cgroup/slurm/job:7/step/memory.max", "max\n");
  EXPECT_EQ(memory_limit(file("v2")), 5000);
  // A container sees its own group at the top.
  save("v1/proc/self/cgroup", "5:cpu:/other\n4:memory:/docker/abc\n");
  save("v1/sys/fs/cgroup/memory/memory.limit_in_bytes", "7000\n");
  save("v1/sys/fs/cgroup/memory/other/memory.limit_in_bytes", "1\n");
  EXPECT_EQ(memory_limit(file("v1")), 7000);
  EXPECT_GT(memory_limit(file("none")), 1e8);
}

TEST_F(Limits, NoRoomIsFoundBeforeTheRunAndSparesTheEarlierResult) {
  const std::string run = "run image-difference --samples 1 --variant serial";
  ASSERT_EQ(reprise(run).status, 0);
  const std::string earlier = read_text_file(file("result.json"));
  expect_refusal(after("trap '' XFSZ && ulimit -f 1", run), "result.json: cannot be written");
  // Room runs out on the way: there is enough for the first case, but not for its samples.
  const Outcome later =
      after("trap '' XFSZ && ulimit -f 5",
            "run image-difference --variant serial --set width=4 --set height=4 --samples 150");
  EXPECT_EQ(later.status, 2);
  EXPECT_THAT(later.err, HasSubstr("cannot be written"));
  EXPECT_EQ(read_text_file(file("result.json")), earlier);
  EXPECT_THAT(files(), ::testing::ElementsAre("result.json"));
}

TEST_F(Limits, JsonIsBoundedInDepthAndKeys) {
  const auto nested = [](std::size_t depth) { return std::string(depth, '[') + std::string(depth, ']'); };
  EXPECT_TRUE(parse_json(nested(64), "f").is_array());
  EXPECT_INPUT_ERROR(parse_json(nested(65), "f"), "f: nested more than 64");
  EXPECT_INPUT_ERROR(parse_json(nested(1'000'000), "f"), "f: nested more than 64");
  std::string members;
  for (int key = 0; key < 10001; ++key) members += fmt::format(",\"{}\":0", key);
  EXPECT_INPUT_ERROR(parse_json('{' + members.substr(1) + '}', "f"), "more than 10000 keys");
  EXPECT_INPUT_ERROR(parse_json(R"({"a": {"a": 1}, "b": 1, "a": 2})", "f"), R"("a" is given twice)");
  EXPECT_INPUT_ERROR(parse_json(std::string("{}\0x", 4), "f"), "not plain text");
  EXPECT_EQ(parse_json("\uFEFF{\"a\": {\"a\": 1}} // A note.\r\n", "f")["a"]["a"], 1);
}

TEST_F(Limits, AListIsBoundedInLines) {
  save("list", std::string(2'000'001, '\n'));
  EXPECT_INPUT_ERROR(read_lines(file("list")), "two million lines");
}

}  // namespace
}  // namespace reprise::test
