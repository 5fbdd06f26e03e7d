#include "reports/claims/floors.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "harness/results/floor.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

// A hybrid's floor is that of its two processors working at once, however it shares the work.
std::optional<double> floor_on(const CaseKey& key, Needs needs, const Work& work, const Ceilings& ceilings) {
  const auto floor_with = [&](Needs used) {
    Case job{.key = key, .needs = used, .status = Status::Passed, .work = work};
    job.work.stages = {"total"};
    return floor_of(job, ceilings).value_or(Floor{}).seconds;
  };
  const double own = floor_with(needs);
  const double seconds = needs == Needs::GpuAndThreads ? 1 / (1 / own + 1 / floor_with(Needs::Threads)) : own;
  return seconds > 0 && std::isfinite(seconds) ? std::optional(seconds) : std::nullopt;
}

const DataSheet* sheet_of(bool gpu, const Paper& paper, const CaseRecipe& recipe) {
  const DataSheet* found = nullptr;
  for (const DataSheet& sheet : paper.data_sheets) {
    if (sheet.is_gpu == gpu && (found == nullptr || sheet.name == recipe.ran_on)) found = &sheet;
  }
  return found;
}

std::optional<double> floor_by_data_sheet(CaseKey key, Needs needs, const Work& work, const Paper& paper,
                                          const CaseRecipe& recipe) {
  const DataSheet* cpu = sheet_of(/*gpu=*/false, paper, recipe);
  const DataSheet* gpu = sheet_of(/*gpu=*/true, paper, recipe);
  if ((needs != Needs::Gpu && cpu == nullptr) || (uses_gpu(needs) && gpu == nullptr)) return std::nullopt;
  Ceilings peak;
  if (cpu != nullptr) {
    peak.host = {.threads = cpu->cores,
                 .read_bytes_per_s = cpu->bytes_per_s,
                 .fp32_flops = cpu->fp32_flops,
                 .fp64_flops = cpu->fp64_flops};
    if (uses_threads(needs)) key.threads = recipe.threads > 0 ? recipe.threads : cpu->cores;
  }
  if (gpu != nullptr)
    peak.gpu = {.read_bytes_per_s = gpu->bytes_per_s,
                .fp32_flops = gpu->fp32_flops,
                .fp64_flops = gpu->fp64_flops,
                .upload_bytes_per_s = gpu->link_bytes_per_s};
  return floor_on(key, needs, work, peak);
}

struct CountedWork {
  Work work;
  Needs needs = Needs::OneThread;
};

// The paper's own count for these stages comes first. The workload's serves for its stages and for whole
// runs.
std::optional<CountedWork> work_in(const Reference& time, const Case& one, const Paper& paper,
                                   const Lookup& lookup) {
  const std::string step = fmt::to_string(fmt::join(time.quantities, "+"));
  for (const StepWork& counted : paper.work) {
    if (counted.workload != one.key.workload || std::ranges::count(counted.steps, step) == 0) continue;
    const auto bytes = evaluate(with_key(counted.bytes, time.case_name + '@' + time.size), lookup);
    const auto operations = evaluate(with_key(counted.operations, time.case_name + '@' + time.size), lookup);
    if (!bytes || !operations) return std::nullopt;
    const Needs on_host = uses_threads(one.needs) ? Needs::Threads : Needs::OneThread;
    // A tuned variant is free to use the least precision that the workload allows.
    const bool fp64 = counted.fp64 && (!one.tuned || one.work.fp64);
    return CountedWork{.work = {.bytes = bytes->value, .operations = operations->value, .fp64 = fp64},
                       .needs = counted.on_cpu ? on_host : one.needs};
  }
  if (step != "total" && step != "cold" && time.quantities != one.work.stages) return std::nullopt;
  return CountedWork{.work = one.work, .needs = one.needs};
}

}  // namespace

std::optional<double> published_floor(const Case& passed, const Work& work, const Paper& paper,
                                      const CaseRecipe& recipe) {
  return floor_by_data_sheet(passed.key, passed.needs, work, paper, recipe);
}

FloorShares floor_shares(const Cell& cell, const std::string& unit, const Paper& paper,
                         const Evidence& evidence, const MachineRecord& machine) {
  if (!unit.ends_with('s') || cell.measured.empty()) return {};
  const Lookup lookup = lookup_in(paper, evidence);
  const std::optional<Estimate> measured = evaluate(cell.measured, lookup);
  if (!measured || measured->low <= 0) return {};
  const auto case_of = [&](const Reference& to) {
    return evidence.find_case(paper.recipe(to, evidence.quick));
  };
  std::vector<Reference> times = references_in(cell.measured);
  std::erase_if(times, [&](const Reference& to) { return !is_time(*case_of(to), to); });
  if (times.size() != 1) return {};
  const Case& one = *case_of(times[0]);
  const std::optional<CountedWork> counted = work_in(times[0], one, paper, lookup);
  if (!counted) return {};

  // The cell may scale its time, such as to one image of a batch, and then its floors scale alike.
  const double scale = measured->value / lookup(times[0]).value_or(*measured).value;
  FloorShares shares;
  if (const auto here = floor_on(one.key, counted->needs, counted->work, ceilings_for(one.key, machine))) {
    shares.measured = {.value = scale * *here / measured->value,
                       .low = scale * *here / measured->high,
                       .high = scale * *here / measured->low,
                       .bounded = measured->bounded};
  }
  const auto there = floor_by_data_sheet(one.key, counted->needs, counted->work, paper,
                                         paper.recipe(times[0], evidence.quick));
  if (const double printed = parse_number(cell.published).value_or(0); there && printed > 0)
    shares.published = scale * *there / (unit == "ms" ? printed / 1000 : printed);
  return shares;
}

}  // namespace reprise
