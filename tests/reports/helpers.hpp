// Makes result files with chosen times, for the tests of the reports.
#pragma once

#include <fmt/format.h>

#include "harness/results/json.hpp"
#include "harness/results/result_file.hpp"
#include "tests/support/program.hpp"

namespace reprise::test {

/// A passed case with seven samples within 0.3% of `seconds`, which is their median.
inline Case timed_case(const std::string& workload, const std::string& variant, double seconds) {
  std::vector<double> samples;
  for (int k = -3; k <= 3; ++k) samples.push_back(seconds * (1 + 0.001 * k));
  return {.key = {workload, variant, {{{"n", 8.0}}}},
          .input_digest = "d1",
          .status = Status::Passed,
          .total = summarise(samples),
          .stages = {{"part", summarise(std::vector(samples.size(), seconds / 2))}},
          .processes = std::vector<int>(samples.size())};
}

/// A GPU's case whose stages are these, one after the other, with samples as steady as those of timed_case().
inline Case staged_case(const std::vector<std::pair<std::string, double>>& stages) {
  double total_s = 0;
  for (const auto& [name, seconds] : stages) total_s += seconds;
  Case one = timed_case("w", "v", total_s);
  one.needs = Needs::Gpu;
  one.stages.clear();
  for (const auto& [name, seconds] : stages)
    one.stages.push_back({name, timed_case("w", "v", seconds).total});
  return one;
}

inline Case failed_case(const std::string& workload, const std::string& variant) {
  Case one = timed_case(workload, variant, 1e-9);
  one.status = Status::Wrong;
  one.reason = "a pixel is off";
  return one;
}

inline Case sustained_case(const std::string& workload, double jobs_per_s,
                           NodeLimit limit = NodeLimit::Host) {
  Case one = timed_case(workload, "v", 1);
  one.key.seed = 1;
  one.checks = {{"right", 0, 1}};
  one.sustained = {.jobs_per_s = jobs_per_s,
                   .method = SustainMethod::Command,
                   .limit = limit,
                   .latency_p99_s = 2,
                   .seconds = 60,
                   .speed = TimeSeries{{30, 60}, {jobs_per_s, jobs_per_s}}};
  return one;
}

inline MachineRecord gpu_node(const std::string& name) {
  return {.name = name,
          .memory_bytes = std::uint64_t{503} << 30U,
          .gpus = {{.name = "NVIDIA H200", .driver = "580", .core_clock_mhz = 1980, .ecc = true}},
          .ceilings = {.host = {.threads = 1, .read_bytes_per_s = 100e9},
                       .gpu = GpuCeilings{.read_bytes_per_s = 4400e9}}};
}

class WithResults : public InFolder {
 protected:
  void save(const std::string& name, const std::vector<Case>& cases, const std::string& host = "",
            const std::string& commit = "abc") const {
    write_result(file(name), {.build = {.commit = commit},
                              .machine = {.name = host, .cpu = {.name = "a CPU"}},
                              .command = {"reprise", "run", host},
                              .cases = cases});
  }

  [[nodiscard]] Json compared(const std::string& arguments) const {
    const Outcome outcome = reprise("compare --json " + arguments);
    Json comparison = Json::parse(outcome.out);
    EXPECT_EQ(outcome.status, comparison["gate"]["passed"] ? 0 : 1) << outcome.err;
    return comparison;
  }
};

}  // namespace reprise::test
