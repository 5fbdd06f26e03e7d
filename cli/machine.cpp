#include <fmt/format.h>

#include "cli/common.hpp"
#include "harness/run/worker.hpp"
#include "reports/render/case_tables.hpp"
#include "support/text.hpp"

namespace reprise::cli {
namespace {

class MachineCommand : public Command {
 public:
  Description describe() override {
    return {"machine",
            "Describe this machine and measure its ceilings",
            "reprise machine --json",
            {{"--json", &json_, "As a result file has it"},
             {"--device", Bounded<int>{&device_, 0, 255}, "Which GPU to measure (0)"}},
            /*writes_files=*/false};
  }

  int execute(const Arguments& /*command_line*/) override {
    const MachineRecord machine = describe_machine_in_child(device_);
    fmt::print("{}", json_ ? to_json_text(machine) : format_table(machine_facts(machine)));
    if (!machine.gpu_probe_failure) return exit_ok;
    say("the probe of the GPU failed: " + *machine.gpu_probe_failure);
    return exit_failed_case;
  }

 private:
  bool json_ = false;
  int device_ = 0;
};

}  // namespace

std::unique_ptr<Command> machine_command() { return std::make_unique<MachineCommand>(); }

}  // namespace reprise::cli
