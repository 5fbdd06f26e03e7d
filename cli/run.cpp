#include <fmt/format.h>

#include <algorithm>

#include "cli/common.hpp"
#include "cli/progress.hpp"
#include "cli/results.hpp"
#include "cli/spec_file.hpp"
#include "harness/run/build_info.hpp"
#include "harness/run/measure.hpp"
#include "reports/accept/acceptance.hpp"
#include "reports/common/machines.hpp"
#include "reports/common/one_line.hpp"
#include "reports/render/case_tables.hpp"
#include "reprise/errors.hpp"

namespace reprise::cli {
namespace {

class Run : public Command {
 public:
  Description describe() override {
    std::vector<Option> options{
        {"workload", &selection_.workloads, "Names or patterns (all)"},
        {"--variant", &selection_.variants, "A name or pattern; may be repeated (all)"},
        {"--spec", &spec_, "A tender: run its jobs and the cases of its limits"},
        {"--previews", &measuring_.options.previews, "Keep small pictures of each workload, for the report"},
        {"--dry-run", &dry_run_, "List the cases, and run none"},
        {"--out", &out_, "The result file"}};
    programs_.add_to(options);
    problem_.add_to(options);
    problem_.add_inputs_to(options);
    measuring_.add_to(options);
    return {"run", "Verify and time variants", "reprise run convolution --variant 'cuda-*' --size large",
            options};
  }

  int execute(const Arguments& command_line) override {
    selection_.programs = programs_.register_all(outputs);
    problem_.apply(selection_);
    measuring_.apply(selection_);
    const std::vector<CaseKey> cases = spec_.empty() ? plan_cases(selection_) : plan_spec();
    if (dry_run_) {
      for (const CaseKey& key : cases) {
        const bool is_swept = selection_.threads.size() > 1 && uses_threads(unrun_case(key).needs);
        fmt::print("{}{}\n", describe_case(key), is_swept ? fmt::format(" threads={}", key.threads) : "");
      }
      return exit_ok;
    }
    const Result result =
        measuring_.run(cases, outputs, out_, command_line, line_for_each_launch(cases, measuring_.options));
    fmt::print(outputs.console(), "{}", render_cases(result.cases));
    const int status = conclude(result, out_);
    if (tender_) warn_of_misses(*tender_, result);
    return status;
  }

 private:
  std::vector<CaseKey> plan_spec() {
    for (const char* name : {"--size", "--set", "--input", "--seed"}) {
      if (given_options.contains(name))
        throw InputError(fmt::format("{} does not go with --spec, which sets the problems", name));
    }
    if (!selection_.workloads.empty())
      throw InputError("a workload does not go with --spec, which sets the problems");
    outputs.protect(spec_);
    const Spec& spec = tender_.emplace(load_spec(spec_, {}));
    std::vector<CaseKey> cases = cases_of_spec(spec, selection_);
    double needed_s = spec.sustain_s.value_or(0);
    bool needs_rates = !spec.jobs.empty();
    for (const Limit& limit : spec.limits) {
      needs_rates = needs_rates || limit.sustain_method;
      for (const auto& [quantity, value] : limit.bounds) {
        if (std::string_view(quantity->key) == "min_sustain_seconds") needed_s = std::max(needed_s, value);
        needs_rates = needs_rates || std::string_view(quantity->key) == "max_speed_fall_percent";
      }
    }
    double& sustain_s = measuring_.options.sustain_s;
    if (sustain_s == 0) sustain_s = needed_s > 0 || !needs_rates ? needed_s : usual_sustain_s;
    if (sustain_s < needed_s)
      say(fmt::format(
          "The spec asks for {:g} s under load, so a run with --sustain {:g} will not count as an offer.",
          needed_s, sustain_s));
    if (!std::string_view(revision().commit).starts_with(spec.commit))
      say("The spec asks for commit " + on_one_line(spec.commit) +
          ", so this build's result will not count as an offer.");
    if (revision().dirty)
      say("This build is from a modified checkout, so its result will not count as an offer.");
    measuring_.options.processes = 3;
    return cases;
  }

  void warn_of_misses(const Spec& spec, const Result& result) const {
    for (const auto& [name, miss] : test_node(spec, machine_of(out_, result), make_catalogue())) {
      if (!miss.empty()) say(on_one_line(fmt::format("This result misses the spec ({}): {}", name, miss)));
    }
  }

  std::string spec_;
  std::optional<Spec> tender_;
  Selection selection_;
  ProgramOption programs_;
  ProblemOptions problem_;
  Measuring measuring_;
  bool dry_run_ = false;
  std::string out_ = "result.json";
};

}  // namespace

std::unique_ptr<Command> run_command() { return std::make_unique<Run>(); }

}  // namespace reprise::cli
