#include <fmt/format.h>

#include "cli/common.hpp"
#include "cli/progress.hpp"
#include "harness/run/measure.hpp"
#include "reports/common/machines.hpp"
#include "reports/render/case_tables.hpp"

namespace reprise::cli {
namespace {

class Run : public Command {
 public:
  Description describe() override {
    std::vector<Option> options{
        {"workload", &selection_.workloads, "Names or patterns (all)"},
        {"--variant", &selection_.variants, "A name or pattern; may be repeated (all)"},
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
    const std::vector<CaseKey> cases = plan_cases(selection_);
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
    return conclude(result, out_);
  }

 private:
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
