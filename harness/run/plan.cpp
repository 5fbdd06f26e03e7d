#include "harness/run/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "harness/machine/placement.hpp"
#include "harness/run/program/manifest.hpp"
#include "reprise/errors.hpp"
#include "support/suggestion.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

constexpr std::size_t most_cases = 10000;

bool any_matches(const std::vector<std::string>& patterns, const std::string& name) {
  return patterns.empty() || std::ranges::any_of(patterns, [&](const std::string& pattern) {
           return matches_glob(pattern, name);
         });
}

void require_each_matches(const std::vector<std::string>& patterns, const std::set<std::string>& names,
                          const char* what) {
  for (const std::string& pattern : patterns) {
    if (std::ranges::none_of(names, [&](const std::string& name) { return matches_glob(pattern, name); })) {
      throw InputError(
          fmt::format("no {} matches '{}'{}", what, pattern, choices(pattern, {names.begin(), names.end()})));
    }
  }
}

void require_few(std::size_t cases) {
  if (cases > most_cases) throw InputError(fmt::format("--set: the sweep has over {} cases", most_cases));
}

// Returns `base` with every combination of the user's settings for the parameters in `specs`.
std::vector<Parameters> sweep(Parameters base, const std::vector<ParameterSpec>& specs,
                              const Selection& selection) {
  base.values.merge(default_values(specs).values);
  std::vector<Parameters> combinations{base};
  for (const ParameterSpec& spec : specs) {
    const auto setting = selection.settings.find(spec.name);
    const bool is_set = setting != selection.settings.end();
    if (spec.generator_only && !selection.inputs.empty()) {
      if (is_set)
        throw InputError(
            fmt::format("--set {}: it shapes a generated input, but --input is given", spec.name));
      for (Parameters& combination : combinations) combination.values.erase(spec.name);
    }
    if (!is_set) continue;
    require_few(combinations.size() * setting->second.size());
    std::vector<Parameters> widened;
    for (const Parameters& combination : combinations) {
      for (const std::string& text : setting->second) {
        widened.push_back(combination);
        widened.back().values[spec.name] = spec.parse(text);
      }
    }
    combinations = std::move(widened);
  }
  return combinations;
}

std::map<std::string, InputFile> input_files(const WorkloadEntry& workload, const Selection& selection) {
  std::set<std::string> names;
  for (const InputSpec& spec : workload.info.inputs) names.insert(spec.name);
  for (const auto& [name, path] : selection.inputs) {
    if (names.contains(name)) continue;
    throw InputError(fmt::format("--input {}: {} has no such input{}", name, workload.name,
                                 choices(name, {names.begin(), names.end()})));
  }
  std::map<std::string, InputFile> files;
  for (const InputSpec& spec : workload.info.inputs) {
    if (const auto given = selection.inputs.find(spec.name); given != selection.inputs.end()) {
      const Path file = split_file_part(given->second).file;
      if (std::error_code unreachable; !std::filesystem::is_directory(file, unreachable))
        require_readable(file);
      files[spec.name] = {.file = given->second};
    } else if (spec.required && !selection.inputs.empty()) {
      throw InputError(fmt::format("{} also needs --input {}=FILE", workload.name, spec.name));
    }
  }
  return files;
}

std::vector<const VariantEntry*> chosen_variants(const WorkloadEntry& workload, const Selection& selection) {
  auto variants = registry().variants(workload.name);
  std::erase_if(variants, [&](const VariantEntry* one) {
    return !any_matches(selection.variants, one->info.name) &&
           std::ranges::count(selection.programs, one) == 0;
  });
  return variants;
}

bool is_chosen(const WorkloadEntry& workload, const Selection& selection) {
  const auto program = std::ranges::find(selection.programs, workload.name, &VariantEntry::workload);
  const bool has_program = program != selection.programs.end();
  if (selection.workloads.empty()) return has_program || selection.programs.empty();
  if (any_matches(selection.workloads, workload.name)) return true;
  if (!has_program) return false;
  throw InputError(fmt::format("--program: {} is a variant of {}, which is not among the workloads named",
                               (*program)->info.name, workload.name));
}

std::vector<int> thread_counts(Needs needs, const Selection& selection) {
  if (!uses_threads(needs)) return {1};
  return selection.threads.empty() ? std::vector{default_threads()} : selection.threads;
}

void add_cases(const WorkloadEntry& workload, const Selection& selection, std::vector<CaseKey>& cases) {
  if (!selection.size.empty() && !workload.info.sizes.contains(selection.size)) {
    if (selection.workloads.empty()) return;
    throw InputError(fmt::format("{} has no size '{}'", workload.name, selection.size));
  }
  const auto inputs = input_files(workload, selection);
  std::set<CaseKey> planned;
  // A size describes a generated input. What it sets to suit that input would cut the job short on a user's.
  const bool has_size = !selection.size.empty() && inputs.empty();
  for (const Parameters& size :
       has_size ? workload.info.sizes.at(selection.size) : std::vector<Parameters>(1)) {
    for (const Parameters& problem : sweep(size, workload.info.parameters, selection)) {
      for (const VariantEntry* variant : chosen_variants(workload, selection)) {
        for (const Parameters& parameters : sweep(problem, parameters_of(variant->info), selection)) {
          const Needs needs = variant->info.needs;
          CaseKey key{.workload = workload.name,
                      .variant = variant->info.name,
                      .parameters = parameters,
                      .seed = selection.seed,
                      .inputs = inputs,
                      .device = uses_gpu(needs) ? selection.device : 0};
          if (!key.multiprocessors()) key.parameters.values.erase(multiprocessors_parameter);
          if (!key.deadline_s()) key.parameters.values.erase(deadline_parameter);
          for (const int threads : thread_counts(needs, selection)) {
            key.threads = threads;
            if (planned.insert(key).second) cases.push_back(key);
            require_few(cases.size());
          }
        }
      }
    }
  }
}

}  // namespace

std::vector<ParameterSpec> parameters_of(const VariantInfo& variant) {
  std::vector<ParameterSpec> specs = variant.parameters;
  if (uses_gpu(variant.needs))
    specs.push_back({.name = multiprocessors_parameter,
                     .description = "how many of the GPU's multiprocessors run its kernels",
                     .default_value = "all",
                     .numbers = Numbers::Whole,
                     .low = 1,
                     .high = 4096,
                     .words = {"all"}});
  specs.push_back({.name = deadline_parameter,
                   .description = "the latency within which --sustain keeps 99% of the jobs, if it can",
                   .default_value = "none",
                   .numbers = Numbers::Real,
                   .low = 0,
                   .high = 1e12,
                   .words = {"none"}});
  return specs;
}

std::vector<CaseKey> plan_cases(const Selection& selection) {
  std::vector<const WorkloadEntry*> workloads;
  std::set<std::string> workload_names;
  std::set<std::string> variant_names;
  std::set<std::string> parameter_names;
  for (const WorkloadEntry* workload : registry().workloads()) {
    workload_names.insert(workload->name);
    if (!is_chosen(*workload, selection)) continue;
    for (const VariantEntry* variant : registry().variants(workload->name))
      variant_names.insert(variant->info.name);
    const auto variants = chosen_variants(*workload, selection);
    if (variants.empty()) continue;
    workloads.push_back(workload);
    for (const ParameterSpec& spec : workload->info.parameters) parameter_names.insert(spec.name);
    for (const VariantEntry* variant : variants) {
      for (const ParameterSpec& spec : parameters_of(variant->info)) parameter_names.insert(spec.name);
    }
  }
  require_each_matches(selection.workloads, workload_names, "workload");
  require_each_matches(selection.variants, variant_names, "variant");
  for (const auto& [name, values] : selection.settings) {
    if (parameter_names.contains(name)) continue;
    throw InputError(fmt::format("--set {}: nothing chosen has that parameter{}", name,
                                 choices(name, {parameter_names.begin(), parameter_names.end()})));
  }
  std::vector<CaseKey> cases;
  for (const WorkloadEntry* workload : workloads) add_cases(*workload, selection, cases);
  if (cases.empty()) throw InputError(fmt::format("nothing chosen has the size '{}'", selection.size));
  put_programs_last(cases);
  return cases;
}

void put_programs_last(std::vector<CaseKey>& cases) {
  std::ranges::stable_partition(cases, [](const CaseKey& key) { return program_of(key) == nullptr; });
}

CaseKey baseline_of(const CaseKey& key) {
  CaseKey baseline{.workload = key.workload,
                   .variant = baseline_variant,
                   .parameters = key.parameters,
                   .seed = key.seed,
                   .inputs = key.inputs};
  for (const ParameterSpec& spec : parameters_of(registry().variant(key.workload, key.variant).info)) {
    baseline.parameters.values.erase(spec.name);
  }
  return baseline;
}

bool is_listed_problem(const CaseKey& key) {
  const WorkloadInfo& info = registry().workload(key.workload).info;
  const Parameters own = baseline_of(key).parameters;
  for (const auto& [size, problems] : info.sizes) {
    for (Parameters problem : problems) {
      problem.values.merge(default_values(info.parameters).values);
      if (key.inputs.empty() && problem == own) return true;
    }
  }
  return false;
}

}  // namespace reprise
