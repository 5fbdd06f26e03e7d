#include "variants/pcasift/launch/workload.hpp"

#include "harness/checks.hpp"
#include "harness/workload.hpp"

namespace reprise::pcasift {
namespace {

const RegisterWorkload<LaunchOverhead> launch_workload;

Parameters sweep(double grid, double step) { return {{{"grid", grid}, {"step", step}}}; }

}  // namespace

WorkloadInfo LaunchOverhead::info() {
  return {.field = "pcasift",
          .description =
              "launches an empty kernel with each size of block; a stage such as threads_160 is one launch",
          .stages = {"count", "threads_N"},
          .parameters = {{.name = "grid",
                          .description = "blocks along each side",
                          .default_value = 1024.0,
                          .numbers = Numbers::Whole,
                          .low = 1,
                          .high = 4096},
                         {.name = "step",
                          .description = "from one size of block to the next, in threads",
                          .default_value = 8.0,
                          .numbers = Numbers::Whole,
                          .low = 1,
                          .high = 1024},
                         {.name = "threads",
                          .description = "in the largest block",
                          .default_value = 512.0,
                          .numbers = Numbers::Whole,
                          .low = 1,
                          .high = 1024}},
          .sizes = {{"quick", {sweep(32, 64)}},
                    {"paper", {sweep(1024, 8), sweep(128, 8), sweep(8, 8)}},
                    {"large", {sweep(1024, 8)}}}};
}

LaunchOverhead::Input LaunchOverhead::load(const InputRequest& request) {
  Input input{.grid = request.parameters.integer("grid"), .worth = 1 + request.seed % 1000};
  const int step = request.parameters.integer("step");
  for (int threads = step; threads <= request.parameters.integer("threads"); threads += step) {
    const SweepPoint point{.series = "threads", .x = static_cast<double>(threads)};
    input.blocks.push_back({threads, point.stage_name()});
  }
  if (input.blocks.empty()) throw InputError("step is above threads, so there is no block to launch");
  return input;
}

std::vector<Path> LaunchOverhead::generate(const InputRequest& /*request*/) {
  throw InputError("launch-overhead has no input to write");
}

void LaunchOverhead::digest(const Input& input, Digest& digest) {
  digest.add(input.grid).add(input.worth);
  for (const Block& block : input.blocks) digest.add(block.threads);
}

Checks LaunchOverhead::check_alone(const Input& input, const Output& output) {
  ErrorTally errors(input.blocks.size());
  for (std::size_t k = 0; k < input.blocks.size(); ++k)
    errors.add(k, static_cast<double>(input.worth * input.grid * input.grid * input.blocks[k].threads),
               static_cast<double>(output.counted[k]), 1);
  return {errors.unequal("threads_counted", 0, "every thread of the grid runs once")};
}

}  // namespace reprise::pcasift
