#include "cli/result_counters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "cli/common.hpp"
#include "cli/nsight.hpp"
#include "cli/results.hpp"
#include "harness/device/gpu.hpp"
#include "harness/profile/ncu_table.hpp"
#include "harness/run/build_info.hpp"
#include "reports/claims/reproduction.hpp"
#include "reports/render/counter_pages.hpp"
#include "reprise/errors.hpp"
#include "support/scratch.hpp"
#include "support/text.hpp"

namespace reprise::cli {
namespace {

// The profiler runs each launch a dozen times, and some variants launch a kernel for each of 90,000
// keypoints.
constexpr int most_profiled_launches = 200;

// A result never causes an outside program to run, and it does not say where a user's own files are.
bool can_be_profiled(const Case& one) {
  return one.status == Status::Passed && uses_gpu(one.needs) && !one.program && one.key.inputs.empty() &&
         registry().all_variants().contains({one.key.workload, one.key.variant}) &&
         registry().workload(one.key.workload).info.version == one.workload_version;
}

bool is_selected(const CaseKey& key, const Selection& selection) {
  const auto matches_any = [](const Arguments& patterns, const std::string& name) {
    return patterns.empty() || std::ranges::any_of(patterns, [&](const std::string& pattern) {
             return matches_glob(pattern, name);
           });
  };
  return matches_any(selection.workloads, key.workload) && matches_any(selection.variants, key.variant) &&
         std::ranges::all_of(selection.settings, [&](const auto& setting) {
           const auto own = key.parameters.values.find(setting.first);
           if (own != key.parameters.values.end()) return matches_any(setting.second, to_string(own->second));
           return setting.first == multiprocessors_parameter && matches_any(setting.second, "all");
         });
}

std::set<CaseKey> cases_of_changed_claims(const Path& file, const Result& result) {
  const std::vector machines{machine_of(file, result)};
  std::set<CaseKey> keys;
  for (const Reproduction& reproduction : find_reproductions(machines, select_papers({}), make_catalogue())) {
    for (const Reproduction::Judged& claim : reproduction.judged(reproduction.outcomes[0])) {
      if (claim.judgement.verdict == Verdict::Reproduced) continue;
      for (const Case* one : claim.judgement.reading.timed) keys.insert(one->key);
    }
  }
  return keys;
}

std::vector<Case*> choose_cases(const Path& file, Result& result, const Selection& selection) {
  const bool follows_claims =
      selection.workloads.empty() && selection.variants.empty() && selection.settings.empty();
  const std::set<CaseKey> of_claims =
      follows_claims ? cases_of_changed_claims(file, result) : std::set<CaseKey>();
  std::vector<Case*> chosen;
  for (Case& one : result.cases) {
    if (can_be_profiled(one) &&
        (follows_claims ? of_claims.contains(one.key) : is_selected(one.key, selection)))
      chosen.push_back(&one);
  }
  if (chosen.empty())
    throw InputError(fmt::format(
        "{}: it has no passed case of a built-in GPU variant on generated input that {}", file.string(),
        follows_claims ? "a changed claim rests on; name a workload or a variant" : "matches"));
  return chosen;
}

void require_same_gpu(const Path& file, const MachineRecord& machine, const CaseKey& key, int device) {
  if (const std::string reason = gpu::why_unavailable(); !reason.empty())
    throw InputError("--result needs a GPU: " + reason);
  const std::vector<gpu::Description> here = gpu::describe_all();
  if (device >= std::ssize(here))
    throw InputError(fmt::format("--device is {}, but there is no such GPU", device));
  const std::string stored =
      key.device >= 0 && key.device < std::ssize(machine.gpus) ? machine.gpus[key.device].name : "unknown";
  if (stored != here[device].name)
    throw InputError(
        fmt::format("{}: its GPU is '{}', and the counters of this '{}' would not explain its times",
                    file.string(), stored, here[device].name));
}

Arguments arguments_for(const CaseKey& key, int device) {
  Arguments words{"profile",
                  key.workload,
                  "--variant=" + key.variant,
                  fmt::format("--seed={}", key.seed),
                  fmt::format("--threads={}", key.threads),
                  fmt::format("--device={}", device)};
  for (const auto& [name, value] : key.parameters.values)
    words.push_back(fmt::format("--set={}={}", name, to_string(value)));
  return words;
}

}  // namespace

int add_counters_to_result(const Path& file, const Selection& selection, Profiler profiler) {
  Result result = read_result(file);
  warn_of_contradictions({machine_of(file, result)});
  if (result.finished == false)
    throw InputError(file.string() + ": its run has not finished; wait for it, or finish it with --resume");
  const std::vector<Case*> cases = choose_cases(file, result, selection);
  for (const Case* one : cases) require_same_gpu(file, result.machine, one->key, selection.device);
  profiler.options.insert(profiler.options.end(),
                          {"--set=none", "--import-source=no", "--metrics=" + ncu_metrics(),
                           fmt::format("--launch-count={}", most_profiled_launches)});
  int status = exit_ok;
  int kept = 0;
  for (int number = 0; Case * one : cases) {
    say(fmt::format("Case {} of {} is {}.", ++number, cases.size(), describe_case(one->key)));
    const ScratchFolder folder;
    const Path report = folder.path() / "case.ncu-rep";
    const ProfileRequest request{.key = one->key};
    const int own_status = profiler.run(&request, arguments_for(one->key, selection.device), report);
    if (own_status > exit_signalled) return own_status;
    if (own_status != exit_ok) {
      say(describe_case(one->key) + " gets no counters.");
      status = exit_failed_case;
      continue;
    }
    CaseCounters counters = read_counters(report);
    counters.is_partial = counters.total().launches >= most_profiled_launches;
    counters.commit = revision().commit;
    Document document;
    add_counters(document, {{describe_case(one->key), counters}});
    fmt::print("\n{}\n", render_markdown(document));
    one->counters = std::move(counters);
    write_result(file, result);
    ++kept;
  }
  say(fmt::format("The counters of {} of {} cases are kept in {}.", kept, cases.size(), file.string()));
  return status;
}

}  // namespace reprise::cli
