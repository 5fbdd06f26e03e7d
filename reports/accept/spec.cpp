#include "reports/accept/spec.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/results/checked_json.hpp"
#include "reports/common/one_line.hpp"
#include "support/suggestion.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

std::optional<double> median_time(const Case& one, const std::string& stage) {
  if (stage.empty()) return one.median_s();
  const auto found = std::ranges::find(one.stages, stage, &StageTiming::name);
  return found != one.stages.end() ? std::optional(found->timing.median) : std::nullopt;
}

// Returns the name as `names` spells it, ignoring case.
std::string known_name(const CheckedJson& place, const std::string& typed,
                       const std::set<std::string>& names) {
  const auto found = std::ranges::find(names, lower_case(typed), lower_case);
  if (found == names.end())
    place.reject(fmt::format("neither this program nor the results know '{}'{}", on_one_line(typed),
                             choices(typed, {names.begin(), names.end()})));
  return *found;
}

template <class Enum>
Enum read_choice(const CheckedJson& place, const char* kind, std::initializer_list<Enum> values) {
  std::vector<std::string> names;
  for (const Enum value : values) {
    if (names.emplace_back(to_string(value)) == lower_case(place.text())) return value;
  }
  place.reject(
      fmt::format("there is no {} '{}'{}", kind, on_one_line(place.text()), choices(place.text(), names)));
}

std::string read_workload(const CheckedJson& entry, const Vocabulary& vocabulary) {
  std::set<std::string> workloads;
  for (const auto& [workload, names] : vocabulary) workloads.insert(workload);
  return known_name(entry.at("workload"), entry.at("workload").text(), workloads);
}

Parameters read_parameters(const CheckedJson& entry, const WorkloadNames& names) {
  Parameters parameters;
  if (!entry.has("parameters")) return parameters;
  const CheckedJson given = entry.at("parameters");
  for (const std::string& name : given.keys())
    parameters.values[known_name(given, name, names.parameters)] = given.at(name).parameter();
  return parameters;
}

Scrutiny read_check(const CheckedJson& entry) {
  if (!entry.has("check")) return Scrutiny::Full;
  return read_choice(entry.at("check"), "check", {Scrutiny::Full, Scrutiny::Partial, Scrutiny::Truth});
}

// Files are found from the spec's own folder.
std::map<std::string, InputFile> read_inputs(const CheckedJson& entry, const WorkloadNames& names,
                                             const Path& folder) {
  std::map<std::string, InputFile> inputs;
  if (!entry.has("inputs")) return inputs;
  const CheckedJson given = entry.at("inputs");
  for (const std::string& name : given.keys())
    inputs[known_name(given, name, names.inputs)] = {.file = folder / given.at(name).text()};
  return inputs;
}

std::uint64_t read_seed(const CheckedJson& place) {
  const double seed = place.not_negative();
  if (seed != std::floor(seed) || seed > 0x1p53) place.reject("must be a whole number, up to 2^53");
  return static_cast<std::uint64_t>(seed);
}

TenderJob read_job(const CheckedJson& entry, const Vocabulary& vocabulary, const Path& folder) {
  entry.allow_keys(
      {"name", "workload", "parameters", "inputs", "input_digest", "check", "per_hour", "deadline_s"});
  TenderJob job{.workload = read_workload(entry, vocabulary),
                .check = read_check(entry),
                .per_hour = entry.at("per_hour").positive()};
  job.name = entry.has("name") ? entry.at("name").text() : job.workload;
  const WorkloadNames& names = vocabulary.at(job.workload);
  job.parameters = job.problem = read_parameters(entry, names);
  job.inputs = read_inputs(entry, names, folder);
  if (job.check == Scrutiny::Truth && !job.inputs.empty())
    entry.at("check").reject(
        "cannot be 'truth' for a job with files, as only a generated input has a known truth");
  if (entry.has("input_digest")) job.input_digest = lower_case(entry.at("input_digest").text());
  if (entry.has("deadline_s")) job.deadline_s = entry.at("deadline_s").positive();
  return job;
}

Limit read_limit(const CheckedJson& entry, const Vocabulary& vocabulary, const Path& folder) {
  std::vector<std::string> keys{"workload",     "variant",          "parameters", "inputs",         "seed",
                                "input_digest", "workload_version", "stage",      "sustain_method", "clock",
                                "check"};
  for (const Quantity& quantity : spec_quantities) keys.emplace_back(quantity.key);
  entry.allow_keys(keys);
  const auto name_at = [&](const char* key, const std::set<std::string>& names) {
    return known_name(entry.at(key), entry.at(key).text(), names);
  };
  Limit limit{.workload = read_workload(entry, vocabulary), .check = read_check(entry)};
  const WorkloadNames& names = vocabulary.at(limit.workload);
  limit.variant = name_at("variant", names.variants);
  if (entry.has("stage")) limit.stage = name_at("stage", names.stages);
  if (entry.has("input_digest")) limit.input_digest = lower_case(entry.at("input_digest").text());
  if (entry.has("workload_version")) limit.workload_version = entry.at("workload_version").positive();
  if (entry.has("clock")) limit.clock = read_choice(entry.at("clock"), "clock", {Clock::Warm, Clock::Cold});
  if (entry.has("sustain_method")) {
    limit.sustain_method =
        read_choice(entry.at("sustain_method"), "method",
                    {SustainMethod::Command, SustainMethod::Variant, SustainMethod::OneAtATime});
  } else if (entry.has("min_jobs_per_hour")) {
    // The rate may be from a release that had only this method, and a slow node would pass it by another.
    limit.sustain_method = SustainMethod::OneAtATime;
  }
  limit.parameters = read_parameters(entry, names);
  limit.inputs = read_inputs(entry, names, folder);
  if (entry.has("seed")) limit.seed = read_seed(entry.at("seed"));
  for (const Quantity& quantity : spec_quantities) {
    if (entry.has(quantity.key))
      limit.bounds.push_back({.quantity = &quantity, .value = entry.at(quantity.key).positive()});
  }
  if (!limit.stage.empty() && !entry.has("max_seconds"))
    entry.at("stage").reject("means nothing without max_seconds");
  return limit;
}

}  // namespace

constexpr std::array<Quantity, 6> spec_quantities{{
    {.key = "max_seconds", .name = "time", .unit = "s", .of = median_time},
    {.key = "min_jobs_per_hour",
     .name = "throughput, which takes --sustain,",
     .unit = "jobs an hour",
     .side = Quantity::Side::AtLeast,
     .of =
         [](const Case& one, const std::string&) {
           return one.sustained ? std::optional(3600 * one.sustained->jobs_per_s) : std::nullopt;
         }},
    {.key = "min_sustain_seconds",
     .name = "sustained run",
     .unit = "s",
     .side = Quantity::Side::AtLeast,
     .from_reference = Quantity::FromReference::Exactly,
     .of = [](const Case& one,
              const std::string&) { return one.sustained ? one.sustained->seconds : std::nullopt; }},
    // A reference does not bound this, because a fall also shows in the throughput of an equally long run.
    {.key = "max_speed_fall_percent",
     .name = "fall in speed, which takes --sustain,",
     .unit = "%",
     .from_reference = Quantity::FromReference::NotAtAll,
     .may_be_negative = true,
     .of =
         [](const Case& one, const std::string&) {
           const auto fall = one.sustained ? one.sustained->speed_fall : std::nullopt;
           return fall ? std::optional(100 * *fall) : std::nullopt;
         }},
    {.key = "max_gpu_joules",
     .name = "GPU energy",
     .unit = "J",
     .of = [](const Case& one, const std::string&) { return one.energy.value_or(Energy{}).gpu_j; }},
    {.key = "max_cpu_joules",
     .name = "CPU energy",
     .unit = "J",
     .of = [](const Case& one, const std::string&) { return one.energy.value_or(Energy{}).cpu_j; }},
}};

std::string outdated_limit(const Spec& spec) {
  const auto found = std::ranges::find(spec.limits, SustainMethod::OneAtATime, &Limit::sustain_method);
  if (found == spec.limits.end()) return "";
  return fmt::format(
      "The rate of {} {} is for the older method, so no run of this release can meet it. Give that limit a "
      "sustain_method.",
      found->workload, found->variant);
}

void add_names(Vocabulary& vocabulary, const std::vector<Machine>& machines) {
  for (const Machine& machine : machines) {
    for (const Case& one : machine.cases) {
      WorkloadNames& names = vocabulary[one.key.workload];
      names.variants.insert(one.key.variant);
      for (const auto& [name, input] : one.key.inputs) names.inputs.insert(name);
      for (const auto& [name, value] : one.key.parameters.values) names.parameters.insert(name);
      for (const StageTiming& stage : one.stages) names.stages.insert(stage.name);
    }
  }
}

Spec read_spec(const Path& file, const Vocabulary& vocabulary) {
  const CheckedJson top = CheckedJson::read(file);
  if (top.has("cases") && top.has("machine")) top.reject("is a result, and the spec comes first");
  top.allow_keys({"spec", "every_case_right", "nodes", "limits", "jobs", "hardware", "sustain_s", "commit",
                  "currency", "price_per_kwh", "machines"});
  if (top.has("spec") && top.at("spec").number() != 1)
    top.at("spec").reject("this release reads version 1; use a newer reprise");
  Spec spec{.folder = file.parent_path(),
            .every_case_right = !top.has("every_case_right") || top.at("every_case_right").boolean()};
  const auto elements = [&](const char* key) {
    return top.has(key) ? top.at(key).elements() : std::vector<CheckedJson>{};
  };
  for (const CheckedJson& node : elements("nodes")) {
    spec.nodes.push_back(lower_case(node.text()));
    if (node.text().find_first_of("[, ") != std::string::npos)
      node.reject("must be one name; `scontrol show hostnames` expands a range");
  }
  for (const CheckedJson& entry : elements("limits"))
    spec.limits.push_back(read_limit(entry, vocabulary, spec.folder));
  for (const CheckedJson& entry : elements("jobs")) {
    const TenderJob& job = spec.jobs.emplace_back(read_job(entry, vocabulary, spec.folder));
    if (std::ranges::count(spec.jobs, job.name, &TenderJob::name) > 1)
      entry.reject("needs a name that no other job has");
  }
  if (top.has("hardware")) spec.hardware = read_hardware(top.at("hardware"));
  if (top.has("sustain_s")) {
    spec.sustain_s = top.at("sustain_s").positive();
    if (spec.sustain_s < 0.1 || spec.sustain_s > 1e6)
      top.at("sustain_s").reject("must be from 0.1 to a million");
  }
  if (top.has("commit")) spec.commit = lower_case(top.at("commit").text());
  if (top.has("machines") || top.has("currency")) spec.prices.emplace(top, file);
  if (!spec.every_case_right && spec.limits.empty() && spec.jobs.empty() &&
      !spec.hardware.asks_for_something())
    top.reject("asks for nothing, so nothing could miss it");
  return spec;
}

}  // namespace reprise
