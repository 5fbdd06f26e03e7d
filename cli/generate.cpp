#include <fmt/core.h>

#include "cli/common.hpp"

namespace reprise::cli {
namespace {

class Generate : public Command {
 public:
  Description describe() override {
    std::vector<Option> options{
        {"workload", &workload_, "Whose input to make", true},
        {"--out", &folder_, "The folder; several problems get a numbered folder each", true}};
    problem_.add_to(options);
    return {"generate", "Write a workload's generated input to files",
            "reprise generate subtraction --size large --out stars", options};
  }

  int execute(const Arguments& /*command_line*/) override {
    const WorkloadEntry& workload = registry().workload(workload_);
    Selection selection{.workloads = {workload.name}, .variants = {baseline_variant}};
    problem_.apply(selection);
    const std::vector<CaseKey> problems = plan_cases(selection);
    for (std::size_t k = 0; k < problems.size(); ++k) {
      const Path folder = problems.size() == 1 ? Path(folder_) : Path(folder_) / std::to_string(k + 1);
      make_folder(folder);
      for (const Path& file : workload.generate(
               {.parameters = problems[k].parameters, .seed = problems[k].seed, .folder = folder})) {
        fmt::print("{}\n", file.string());
      }
    }
    return exit_ok;
  }

 private:
  std::string workload_;
  std::string folder_;
  ProblemOptions problem_;
};

}  // namespace

std::unique_ptr<Command> generate_command() { return std::make_unique<Generate>(); }

}  // namespace reprise::cli
