#include <fmt/format.h>

#include "cli/common.hpp"
#include "cli/profiler.hpp"
#include "harness/machine/placement.hpp"
#include "reports/common/machines.hpp"
#include "reprise/errors.hpp"
#include "support/text.hpp"

namespace reprise::cli {
namespace {

class ProfileCommand : public Command {
 public:
  Description describe() override {
    std::vector<Option> options{{"workload", &workload_, "Its name"},
                                {"--variant", &variant_, "Its name"},
                                {"--runs", Bounded<int>{&request_.runs, 1, 10000}, "Within the capture (1)"},
                                {"--tool", &profiler_.tool, "Start nsys or ncu on it"},
                                {"--tool-option", &profiler_.options,
                                 "Pass one to the tool, as in --tool-option=--set=basic; may be repeated"},
                                {"--out", &profiler_.out, "The tool's report (WORKLOAD-VARIANT)"},
                                {"--stage", &request_.stage,
                                 "Limit the tool to this stage, which then waits for the GPU at both ends"},
                                {"--trace", &trace_, "Write the timeline here, for Perfetto"}};
    programs_.add_to(options);
    problem_.add_to(options);
    problem_.add_inputs_to(options);
    options.insert(options.end(),
                   {{"--threads", Bounded<int>{&threads_, 1, 4096}, "For a variant that uses several (all)"},
                    {"--device", Bounded<int>{&selection_.device, 0, 255}, "Which GPU (0)"}});
    return {"profile", "Run one variant for a profiler, and verify it",
            "reprise profile convolution --variant cuda-shared --size large --tool ncu --stage convolve",
            options};
  }

  int execute(const Arguments& command_line) override {
    request_.key = choose_case();
    request_.traced = !trace_.empty();
    for (const auto& [name, input] : request_.key.inputs) outputs.protect(input.file);
    if (request_.traced)
      outputs.claim(trace_, "a trace of this program",
                    [](const Path& file) { return starts_like(file, R"re("program": "reprise")re"); });
    profiler_.tool = lower_case(profiler_.tool);
    if (!profiler_.tool.empty()) {
      Arguments program = without_tool(command_line);
      // OMP_NUM_THREADS does not reach the tool's child.
      if (threads_ == 0 && !why_fewer_threads().empty())
        program.push_back(fmt::format("--threads={}", default_threads()));
      return profiler_.run(request_, program, outputs);
    }
    if (!profiler_.out.empty() || !profiler_.options.empty())
      throw InputError("--out and --tool-option go with --tool; --trace writes a file without one");

    const Profile outcome = run_here();
    if (request_.traced) {
      write_text_file(trace_, to_trace(outcome.slices, describe_case(request_.key)));
      say("The trace is " + trace_ + ". Open it with Perfetto.");
    }
    if (!outcome.failure.empty()) {
      say(fmt::format("{} is wrong: {}", request_.key.variant, outcome.failure));
      return exit_failed_case;
    }
    std::vector<std::vector<std::string>> rows{{"stage", "time in the last run"}};
    for (const StageTime& stage : outcome.stages) rows.push_back({stage.name, format_seconds(stage.seconds)});
    rows.push_back({"total", format_seconds(outcome.total_s)});
    fmt::print(outputs.console(), "{}: passed\n\n{}", describe_case(request_.key) + outcome.marks,
               format_table(rows));
    if (!outcome.looser_check.empty())
      fmt::print(outputs.console(), "\n- {}: {}\n", request_.key.variant, outcome.looser_check);
    return exit_ok;
  }

 private:
  void take_program() {
    selection_.programs = programs_.register_all(outputs);
    if (selection_.programs.empty()) return;
    const VariantEntry& program = *selection_.programs.front();
    if (selection_.programs.size() > 1 || (!variant_.empty() && lower_case(variant_) != program.info.name))
      throw InputError("a profile is of one variant; give either --variant or one --program");
    if (!workload_.empty() && lower_case(workload_) != program.workload)
      throw InputError(fmt::format("--program: {} is a variant of {}", program.info.name, program.workload));
    if (!request_.stage.empty())
      throw InputError(
          "--stage: a program's stages cannot be isolated; select its own ranges with --tool-option");
    workload_ = program.workload;
    variant_ = program.info.name;
  }

  // A size may have several problems. This takes the last, which is the largest.
  CaseKey choose_case() {
    take_program();
    if (workload_.empty()) throw InputError("workload is required (see --help)");
    if (variant_.empty()) throw InputError("--variant is required, or else --program (see --help)");
    selection_.workloads = {registry().workload(workload_).name};
    selection_.variants = {registry().variant(selection_.workloads[0], variant_).info.name};
    problem_.apply(selection_);
    if (threads_ > 0) selection_.threads = {threads_};
    for (const auto& [name, values] : selection_.settings) {
      if (values.size() > 1)
        throw InputError("--set " + name + ": a profile is of one value; `run` takes a sweep");
    }
    return plan_cases(selection_).back();
  }

  [[nodiscard]] Profile run_here() const {
    try {
      return profile(request_);
    } catch (const Unavailable& cause) {
      throw InputError(request_.key.variant + " cannot run here: " + cause.what());
    }
  }

  // The command line that the tool is to start: this one, without the options that are about the tool.
  static Arguments without_tool(const Arguments& line) {
    Arguments rest{std::filesystem::read_symlink("/proc/self/exe")};
    for (std::size_t k = 1; k < line.size(); ++k) {
      const std::string name = line[k].substr(0, line[k].find('='));
      if (name != "--tool" && name != "--tool-option" && name != "--out") {
        rest.push_back(line[k]);
      } else if (name == line[k]) {
        ++k;
      }
    }
    return rest;
  }

  std::string workload_;
  std::string variant_;
  std::string trace_;
  int threads_ = 0;
  Selection selection_;
  ProgramOption programs_;
  ProblemOptions problem_;
  ProfileRequest request_;
  Profiler profiler_;
};

}  // namespace

std::unique_ptr<Command> profile_command() { return std::make_unique<ProfileCommand>(); }

}  // namespace reprise::cli
