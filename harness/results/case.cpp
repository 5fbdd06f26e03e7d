#include "harness/results/case.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <set>

#include "support/privacy.hpp"

namespace reprise {
namespace {

const Timing* find_timing(const Case& measured, const std::string& name) {
  if (name == "total") return &measured.total;
  const auto stage = std::ranges::find(measured.stages, name, &StageTiming::name);
  return stage != measured.stages.end() ? &stage->timing : nullptr;
}

}  // namespace

std::string to_string(Status status) {
  constexpr std::array names{"passed", "wrong", "unsound", "crashed", "timed-out", "skipped"};
  return names.at(static_cast<std::size_t>(status));
}

std::string to_string(SustainMethod method) {
  constexpr std::array names{"one-at-a-time", "variant", "command"};
  return names.at(static_cast<std::size_t>(method));
}

std::string to_string(NodeLimit limit) {
  constexpr std::array names{"files", "host", "link", "gpu"};
  return names.at(static_cast<std::size_t>(limit));
}

std::string to_string(Clock clock) { return clock == Clock::Warm ? "warm" : "cold"; }

std::string to_string(Scrutiny scrutiny) {
  constexpr std::array names{"full", "partial", "truth"};
  return names.at(static_cast<std::size_t>(scrutiny));
}

std::string to_string(Needs needs) {
  constexpr std::array names{"one-thread", "threads", "gpu", "gpu-and-threads"};
  return names.at(static_cast<std::size_t>(needs));
}

bool InputFile::operator==(const InputFile& other) const {
  return digest == other.digest && base_name(file) == base_name(other.file);
}

bool InputFile::operator<(const InputFile& other) const {
  return digest != other.digest ? digest < other.digest : base_name(file) < base_name(other.file);
}

bool CaseKey::operator<(const CaseKey& other) const {
  const auto fields = [](const CaseKey& key) {
    return std::tie(key.workload, key.variant, key.parameters.values, key.seed, key.threads, key.device,
                    key.inputs);
  };
  return fields(*this) < fields(other);
}

std::optional<int> CaseKey::multiprocessors() const {
  if (!parameters.values.contains(multiprocessors_parameter)) return std::nullopt;
  const std::optional<double> count = parameters.number(multiprocessors_parameter);
  return count ? std::optional(static_cast<int>(std::clamp(*count, 1.0, 1e6))) : std::nullopt;
}

std::optional<double> CaseKey::deadline_s() const {
  return parameters.values.contains(deadline_parameter) ? parameters.number(deadline_parameter)
                                                        : std::nullopt;
}

std::string Case::marks() const {
  if (is_like_for_like()) return "";
  std::string text = clock() == Clock::Cold ? "whole process" : "";
  if (scrutiny() != Scrutiny::Full)
    text.append(text.empty() ? "" : ", ")
        .append(scrutiny() == Scrutiny::Truth ? "looser check" : "partial output");
  return " (" + text + ")";
}

bool Case::is_timed() const { return status == Status::Passed && std::ranges::min(total.samples) > 0; }

int Case::process_count() const {
  return static_cast<int>(std::set(processes.begin(), processes.end()).size());
}

std::optional<Timing> Case::time_of(const std::vector<std::string>& names) const {
  if (status != Status::Passed || names.empty()) return std::nullopt;
  std::vector<double> sums(total.samples.size());
  for (const std::string& name : names) {
    const Timing* timing = find_timing(*this, name);
    if (timing == nullptr || timing->samples.size() != sums.size()) return std::nullopt;
    if (names.size() == 1) return *timing;
    std::ranges::transform(sums, timing->samples, sums.begin(), std::plus{});
  }
  return summarise(sums, processes);
}

void pool_samples(Case& pooled, const Case& further) {
  pooled.processes.insert(pooled.processes.end(), further.total.samples.size(), pooled.processes.back() + 1);
  const auto pool = [&](Timing& timing, const std::string& name) {
    const Timing* more = find_timing(further, name);
    if (more != nullptr)
      timing.samples.insert(timing.samples.end(), more->samples.begin(), more->samples.end());
    timing.samples.resize(pooled.processes.size());
    timing = summarise(std::move(timing.samples), pooled.processes);
  };
  pool(pooled.total, "total");
  for (StageTiming& stage : pooled.stages) pool(stage.timing, stage.name);
  if (pooled.clock() == Clock::Cold) {
    pooled.cold = pooled.total;
  } else if (pooled.cold && further.cold) {
    std::vector<double> samples = pooled.cold->samples;
    samples.push_back(further.cold->median);
    std::vector<int> processes(samples.size());
    std::iota(processes.begin(), processes.end(), 0);
    pooled.cold = summarise(samples, processes);
  }
  pooled.peak_host_bytes = std::max(pooled.peak_host_bytes, further.peak_host_bytes);
  pooled.peak_device_bytes = std::max(pooled.peak_device_bytes, further.peak_device_bytes);
  for (const std::string& note : further.notes) {
    if (std::ranges::count(pooled.notes, note) == 0) pooled.notes.push_back(note);
  }
}

void summarise_pooled(std::vector<Case>& cases) {
  bool has_changed = false;
  for (Case& one : cases) {
    if (one.status != Status::Passed || one.process_count() < 2) continue;
    has_changed = has_changed || one.median_s() != one.total.median;
    one.total = summarise(one.total.samples, one.processes);
    for (StageTiming& stage : one.stages) stage.timing = summarise(stage.timing.samples, one.processes);
    if (std::optional<Floor>& floor = one.floor; floor) floor->measured_s = one.work_s();
  }
  if (has_changed) assign_speedups(cases);
}

void assign_speedups(std::vector<Case>& cases) {
  struct Baselines {
    const Case* serial = nullptr;
    const Case* best_cpu = nullptr;
  };
  std::map<std::pair<std::string, std::string>, Baselines> by_input;
  for (const Case& one : cases) {
    if (one.status != Status::Passed || uses_gpu(one.needs) || !one.is_like_for_like()) continue;
    Baselines& baselines = by_input[{one.key.workload, one.input_digest}];
    if (one.key.variant == baseline_variant) baselines.serial = &one;
    if (baselines.best_cpu == nullptr || one.total.median < baselines.best_cpu->total.median)
      baselines.best_cpu = &one;
  }
  for (Case& one : cases) {
    one.speedup.reset();
    const auto found = by_input.find({one.key.workload, one.input_digest});
    if (one.status != Status::Passed || found == by_input.end()) continue;
    const auto [serial, best_cpu] = found->second;
    Speedup speedup;
    if (one.clock() == Clock::Warm) {
      speedup = {.over_best_cpu = best_cpu->total.median / one.total.median,
                 .best_cpu = best_cpu->key.variant};
      if (serial != nullptr) speedup.over_serial = serial->total.median / one.total.median;
    }
    if (serial != nullptr && serial->cold && one.cold)
      speedup.cold_over_serial = serial->cold->median / one.cold->median;
    one.speedup = speedup;
  }
}

}  // namespace reprise
