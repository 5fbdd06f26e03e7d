#include "cli/spec_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/common.hpp"
#include "cli/input_digest.hpp"
#include "harness/run/measure.hpp"
#include "harness/run/worker.hpp"
#include "reports/common/one_line.hpp"
#include "reprise/errors.hpp"
#include "support/scratch.hpp"
#include "support/text.hpp"

namespace reprise::cli {
namespace {

Vocabulary registered_names() {
  Vocabulary vocabulary;
  for (const WorkloadEntry* workload : registry().workloads()) {
    WorkloadNames& names = vocabulary[workload->name];
    names.stages = {workload->info.stages.begin(), workload->info.stages.end()};
    for (const InputSpec& spec : workload->info.inputs) names.inputs.insert(spec.name);
    for (const ParameterSpec& spec : workload->info.parameters) names.parameters.insert(spec.name);
    for (const VariantEntry* variant : registry().variants(workload->name)) {
      names.variants.insert(variant->info.name);
      for (const ParameterSpec& spec : parameters_of(variant->info)) names.parameters.insert(spec.name);
    }
  }
  return vocabulary;
}

void complete_problem(TenderJob& job, const WorkloadEntry& workload) {
  const WorkloadInfo& info = workload.info;
  job.one_job = workload.command.takes(!job.inputs.empty()) ? workload.command.job : "one run, in memory";
  for (const auto& [name, value] : job.parameters.values) {
    if (std::ranges::count(info.parameters, name, &ParameterSpec::name) == 0)
      throw InputError(name + " is a variant's own setting, and no part of the job");
  }
  job.problem = {};
  job.workload_version = info.version;
  for (const ParameterSpec& spec : info.parameters) {
    const auto given = job.parameters.values.find(spec.name);
    const bool is_given = given != job.parameters.values.end();
    if (spec.generator_only && !job.inputs.empty()) {
      if (is_given) throw InputError(spec.name + " shapes a generated input, but the job has files");
      continue;
    }
    job.problem.values[spec.name] = is_given ? spec.parse(to_string(given->second)) : spec.default_value;
  }
}

// An entry is a job or a limit. Many may share a file, so `known` keeps the digests.
template <class Entry>
void add_file_digests(Entry& entry, std::map<Path, std::string>& known) {
  for (auto& [name, input] : entry.inputs) {
    const Path file = split_file_part(input.file).file;
    std::error_code missing;
    if (entry.input_digest.empty() && !std::filesystem::is_directory(file, missing)) require_readable(file);
    if (!std::filesystem::exists(file, missing)) continue;
    std::string& digest = known[file];
    if (digest.empty()) digest = digest_of_input(file);
    input.digest = digest;
  }
}

std::string name_of(const TenderJob& job) { return fmt::format("job '{}'", job.name); }
std::string name_of(const Limit& limit) {
  return "limit on " + describe_case(limit.workload, limit.variant, limit.parameters);
}

// What goes wrong with an entry must name it.
template <class Entry, class Work>
void for_entry(const Entry& entry, const std::string& place, Work work) {
  try {
    work();
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}the {}: {}", place, name_of(entry), error.what()));
  }
}

template <class Entry>
Selection selection_for(const Entry& entry, const Selection& common) {
  Selection selection{.workloads = {entry.workload},
                      .size = "",
                      .seed = seed_of_jobs,
                      .threads = common.threads,
                      .device = common.device};
  for (const auto& [name, value] : entry.parameters.values) selection.settings[name] = {to_string(value)};
  for (const auto& [name, input] : entry.inputs) selection.inputs[name] = input.file;
  return selection;
}

std::vector<CaseKey> cases_of(const TenderJob& job, const Selection& common) {
  Selection selection = selection_for(job, common);
  if (job.deadline_s) selection.settings[deadline_parameter] = {fmt::to_string(*job.deadline_s)};
  std::ranges::copy_if(common.programs, std::back_inserter(selection.programs),
                       [&](const VariantEntry* program) { return program->workload == job.workload; });
  // A workload with no tuned variant gets an empty list, which stands for all.
  for (const VariantEntry* variant : registry().variants(job.workload)) {
    const auto is_named = [&](const std::string& pattern) {
      return matches_glob(pattern, variant->info.name);
    };
    if (common.variants.empty() ? variant->info.tuned : std::ranges::any_of(common.variants, is_named))
      selection.variants.push_back(variant->info.name);
  }
  if (!common.variants.empty() && selection.variants.empty())
    throw InputError("--variant matches none of its variants");
  return plan_cases(selection);
}

std::vector<CaseKey> cases_of(const Limit& limit, const Selection& common) {
  Selection selection = selection_for(limit, common);
  selection.seed = limit.seed.value_or(selection.seed);
  selection.variants = {limit.variant};
  return plan_cases(selection);
}

// A buyer's own machine need have no GPU.
CaseKey case_for_trial(const std::vector<CaseKey>& cases) {
  const auto on_cpu =
      std::ranges::find_if(cases, [](const CaseKey& key) { return !uses_gpu(unrun_case(key).needs); });
  return on_cpu != cases.end() ? *on_cpu : baseline_of(cases.front());
}

// Tries each problem once, however many entries have it.
class Trials {
 public:
  // Returns the end of a sentence on the entry.
  template <class Entry>
  std::string outcome_of(const Entry& entry) {
    if (std::ranges::any_of(entry.inputs, [](const auto& input) { return input.second.digest.empty(); }))
      return "was not tried, because its files are not at hand.";
    const Case& tried = trial_of(case_for_trial(cases_of(entry, {})), entry.inputs);
    if (tried.status == Status::Wrong) throw InputError(tried.reason);
    if (tried.status != Status::Passed)
      return fmt::format(
          "could not be tried on this machine ({}). Run the spec on a larger one before you publish it.",
          tried.reason);
    if (entry.input_digest.empty())
      return fmt::format("runs, and its input_digest is {}.", tried.input_digest);
    if (entry.input_digest != tried.input_digest)
      throw InputError(
          fmt::format("its input has the digest {}, but its input_digest is {}, so no offer would count",
                      tried.input_digest, entry.input_digest));
    return "runs.";
  }

 private:
  const Case& trial_of(const CaseKey& key, const std::map<std::string, InputFile>& inputs) {
    constexpr double timeout_s = 60;
    CaseKey problem = baseline_of(key);
    problem.inputs = inputs;  // With their digests, which tell files of one name apart.
    const auto [trial, is_new] = by_problem_.try_emplace(problem);
    if (is_new) {
      const ScratchFolder folder;
      trial->second = measure_in_child({.key = key, .folder = folder.path(), .mode = JobTrial{}}, timeout_s);
    }
    return trial->second;
  }

  std::map<CaseKey, Case> by_problem_;
};

}  // namespace

void try_spec(const Spec& spec, const Path& file) {
  Trials trials;
  std::set<std::string> said;  // The limits on a case's stages all read alike.
  const auto try_entry = [&](const auto& entry) {
    for_entry(entry, file.string() + ": ", [&] {
      const std::string sentence = fmt::format("The {} {}", name_of(entry), trials.outcome_of(entry));
      if (said.insert(sentence).second) say(on_one_line(sentence));
    });
  };
  std::ranges::for_each(spec.jobs, try_entry);
  std::ranges::for_each(spec.limits, try_entry);
}

Spec load_spec(const Path& file, const std::vector<Machine>& results) {
  const Vocabulary registered = registered_names();
  Vocabulary vocabulary = registered;
  add_names(vocabulary, results);
  Spec spec = read_spec(file, vocabulary);
  std::map<Path, std::string> digests;
  for (TenderJob& job : spec.jobs) {
    for_entry(job, file.string() + ": ", [&] {
      if (registered.contains(job.workload)) complete_problem(job, registry().workload(job.workload));
      add_file_digests(job, digests);
    });
  }
  for (Limit& limit : spec.limits)
    for_entry(limit, file.string() + ": ", [&] { add_file_digests(limit, digests); });
  return spec;
}

std::vector<CaseKey> cases_of_spec(const Spec& spec, const Selection& common) {
  std::vector<CaseKey> cases;
  std::set<CaseKey> planned;
  const auto plan = [&](const auto& entry) {
    for_entry(entry, "", [&] {
      for (CaseKey key : cases_of(entry, common)) {
        // Only their digests tell files of one name apart.
        for (auto& [name, input] : key.inputs) input.digest = entry.inputs.at(name).digest;
        if (planned.insert(key).second) cases.push_back(std::move(key));
      }
    });
  };
  std::ranges::for_each(spec.jobs, plan);
  std::ranges::for_each(spec.limits, plan);
  if (cases.empty()) throw InputError("--spec: it has no jobs and no limits, so there is nothing to run");
  for (const VariantEntry* program : common.programs) {
    if (std::ranges::count(cases, program->workload, &CaseKey::workload) == 0)
      throw InputError(fmt::format("--program: {} is a variant of {}, which the spec does not have",
                                   program->info.name, program->workload));
  }
  put_programs_last(cases);
  return cases;
}

}  // namespace reprise::cli
