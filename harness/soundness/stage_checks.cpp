#include "harness/soundness/stage_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "harness/device/gpu.hpp"
#include "support/suggestion.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

constexpr int confirming_runs = 5;
constexpr double large_share = 0.3;

// Stages on different clocks may overlap, so this is the least that lies outside them.
double seconds_outside_stages(const RunRecord& run) {
  double seconds = run.total_s;
  for (const StageTime& stage : run.stages) seconds -= stage.seconds - stage.nested_s;
  return seconds;
}

// The allowance is for the gaps between stages: the harness's own calls, and a GPU's waits for the host.
double allowed_outside_s(const RunRecord& run, Needs needs) {
  const double own_s = run.total_s - run.seconds_in({"read", "write"});
  return large_share * own_s + (uses_gpu(needs) ? 100e-6 + 10e-6 * run.spans : 15e-6 + 5e-6 * run.spans);
}

bool has_large_gap(const RunRecord& run, Needs needs) {
  return seconds_outside_stages(run) > allowed_outside_s(run, needs);
}

std::string describe_gap(double outside_s, const RunRecord& run) {
  return fmt::format(
      "{} of its run of {} is outside every stage; keep each scope open until its work is done",
      format_seconds(outside_s), format_seconds(run.total_s));
}

// A listed name that ends in _N stands for a series of stages.
bool is_listed(const std::string& stage, const std::vector<std::string>& names) {
  return std::ranges::any_of(names, [&](const std::string& name) {
    return stage == name || (name.ends_with("_N") && stage.starts_with(name.substr(0, name.size() - 1)));
  });
}

// Empties the GPU's queues around each scope. What is left to wait for when a scope's own clock has
// stopped was queued inside that scope, but on another stream.
class StreamAudit final : public ScopeObserver {
 public:
  struct Account {
    double timed_s = 0;
    double untimed_s = 0;
    int waits = 0;
  };

  void opening() override {
    ++scopes_;
    Account of_outer_scope;  // Its own clock sees this wait.
    wait_for_gpu(depth_ == 0 ? accounts_[""] : of_outer_scope);
    if (depth_++ == 0) outermost_ = Stopwatch();
  }

  void closed(const std::string& stage, StageClock& clock, int first, int last) override {
    --depth_;
    accounts_[stage].timed_s += clock.seconds_between(first, last);
    wait_for_gpu(accounts_[stage]);
    if (depth_ == 0) inside_s_ += outermost_.seconds();
  }

  // A graph is launched outside every scope, and adds its stages afterwards.
  [[nodiscard]] bool has_graph(const RunRecord& run) const { return run.spans > scopes_; }
  [[nodiscard]] double seconds_outside_scopes(const RunRecord& run) const { return run.total_s - inside_s_; }

  // A stage may start a transfer that overlaps the next stage. So the untimed work must be large beside both
  // the stage's own time and that of all the work.
  [[nodiscard]] std::string finding(const RunRecord& run, const Work& work) const {
    for (const auto& [stage, account] : accounts_) {
      if (stage.empty() && has_graph(run)) continue;
      const double allowed_s = std::max(3 * account.timed_s, run.seconds_in(work.stages) / 2);
      if (account.untimed_s <= allowed_s + 30e-6 * account.waits) continue;
      if (stage.empty())
        return fmt::format("{} of its GPU work is queued outside every stage",
                           format_seconds(account.untimed_s));
      return fmt::format(
          "its stage '{}' is timed at {}, but queues {} of GPU work on another stream; pass that stream to "
          "the scope",
          stage, format_seconds(account.timed_s), format_seconds(account.untimed_s));
    }
    return "";
  }

 private:
  static void wait_for_gpu(Account& account) {
    const Stopwatch watch;
    gpu::finish();
    account.untimed_s += watch.seconds();
    ++account.waits;
  }

  int depth_ = 0;
  int scopes_ = 0;
  Stopwatch outermost_;
  double inside_s_ = 0;
  std::map<std::string, Account> accounts_;  // Under "" is the work between the scopes.
};

}  // namespace

std::string check_stage_names(const RunRecord& run, const Work& work,
                              const std::vector<std::string>& declared, std::vector<std::string>& notes) {
  std::vector<std::string> unused = declared;
  std::erase_if(unused, [&](const std::string& name) { return run.has_stage(name) || name.ends_with("_N"); });
  double unlisted_s = run.total_s;
  bool has_own_stages = false;
  for (const StageTime& stage : run.stages) {
    if (is_listed(stage.name, declared) || is_listed(stage.name, work.stages)) {
      unlisted_s -= stage.seconds;
      continue;
    }
    has_own_stages = true;
    // A name such as convolve_rows is chosen, and no slip.
    const auto is_extended = [&](const std::string& name) { return stage.name.starts_with(name + '_'); };
    if (std::ranges::any_of(work.stages, is_extended)) continue;
    const std::string unknown = fmt::format("its workload has no stage '{}'", stage.name);
    if (const std::string meant = suggestion(stage.name, work.stages); !meant.empty()) return unknown + meant;
    if (const std::string meant = suggestion(stage.name, unused); !meant.empty())
      notes.push_back(unknown + meant);
  }
  std::vector<std::string> missing = work.stages;
  std::erase_if(missing, [&](const std::string& name) { return run.has_stage(name); });
  for (const std::string& name : missing)
    notes.push_back(fmt::format("it has no stage '{}', so its floor is held against the total time", name));
  if (has_own_stages && missing.empty() && unlisted_s > large_share * run.total_s) {
    notes.push_back(fmt::format(
        "{:.0f}% of its run is in stages that its workload does not list, so compare it by its total time",
        100 * unlisted_s / run.total_s));
  }
  return "";
}

std::string check_stage_coverage(const std::vector<RunRecord>& runs,
                                 const std::function<RunRecord()>& run_again) {
  const auto has_gap = [](const RunRecord& run) { return has_large_gap(run, Needs::OneThread); };
  if (!std::ranges::all_of(runs, has_gap)) return "";
  RunRecord run = runs.back();
  for (std::size_t count = runs.size(); count < confirming_runs; ++count) {
    run = run_again();
    if (!has_gap(run)) return "";
  }
  return describe_gap(seconds_outside_stages(run), run);
}

// A GPU that other processes share also leaves gaps between stages, while the variant waits for its turn. In
// an audited run that wait falls inside the scope that queued the work.
std::string check_gpu_stage_coverage(const std::vector<RunRecord>& runs,
                                     const std::function<void(Stages&)>& run,
                                     std::vector<std::string>& notes) {
  if (!std::ranges::all_of(runs, [](const RunRecord& one) { return has_large_gap(one, Needs::Gpu); }))
    return "";
  const RunRecord& fastest = *std::ranges::min_element(runs, {}, &RunRecord::total_s);
  std::string finding;
  for (int attempt = 0; attempt < confirming_runs; ++attempt) {
    StreamAudit audit;
    Stages stages(audit);
    const RunRecord audited = record_run(stages, [&] { run(stages); });
    const double outside_s = audit.seconds_outside_scopes(audited);
    if (audit.has_graph(audited) || outside_s <= allowed_outside_s(fastest, Needs::Gpu)) {
      notes.push_back(
          fmt::format("{} of its run of {} is between its stages; another process may share the GPU",
                      format_seconds(seconds_outside_stages(fastest)), format_seconds(fastest.total_s)));
      return "";
    }
    finding = describe_gap(outside_s, audited);
  }
  return finding;
}

std::string check_streams(const Work& work, const std::function<void(Stages&)>& run) {
  std::string finding;
  for (int attempt = 0; attempt < confirming_runs; ++attempt) {
    StreamAudit audit;
    Stages stages(audit);
    finding = audit.finding(record_run(stages, [&] { run(stages); }), work);
    if (finding.empty()) break;
  }
  return finding;
}

}  // namespace reprise
