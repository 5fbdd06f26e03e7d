#include <fmt/core.h>

#include "cli/common.hpp"
#include "reports/case_tables.hpp"
#include "support/errors.hpp"

namespace reprise::cli {
namespace {

class Run : public Command {
 public:
  Description describe() override {
    std::vector<Option> options{
        {"workload", &selection_.workloads, "Names or patterns (all)"},
        {"--variant", &selection_.variants, "A name or pattern; may be repeated (all)"},
        {"--input", &inputs_, "NAME=FILE: your own data in place of generated data"},
        {"--previews", &measuring_.options.previews, "Keep small pictures of each workload, for the report"},
        {"--out", &out_, "The result file"}};
    problem_.add_to(options);
    measuring_.add_to(options);
    return {"run", "Verify and time variants", "reprise run convolution --variant 'cuda-*' --size large",
            options};
  }

  int execute(const Arguments& command_line) override {
    problem_.apply(selection_);
    measuring_.apply(selection_);
    for (const std::string& input : inputs_) {
      const auto [name, file] = split_assignment("--input", input);
      if (!selection_.inputs.emplace(name, file).second)
        throw InputError("--input " + name + " is given twice");
    }
    const Result result = measuring_.run(plan_cases(selection_), out_, command_line);
    fmt::print("{}", render_cases(result.cases));
    return conclude(result, out_);
  }

 private:
  Selection selection_;
  ProblemOptions problem_;
  Measuring measuring_;
  Arguments inputs_;
  std::string out_ = "result.json";
};

}  // namespace

std::unique_ptr<Command> run_command() { return std::make_unique<Run>(); }

}  // namespace reprise::cli
