#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cli/common.hpp"
#include "cli/nsight.hpp"
#include "cli/profile_cases.hpp"
#include "cli/result_counters.hpp"
#include "harness/machine/placement.hpp"
#include "reports/common/machines.hpp"
#include "reports/render/counter_pages.hpp"
#include "reprise/errors.hpp"
#include "support/text.hpp"

namespace reprise::cli {
namespace {

class ProfileCommand : public Command {
 public:
  Description describe() override {
    std::vector<Option> options{
        {"workload", &words_, "Its name. Or, after --, a whole command of reprise, such as a batch"},
        {"--variant", &variants_, "Its name. With --tool ncu, give two to have them side by side"},
        {"--runs", Bounded<int>{&request_.runs, 1, 10000}, "Within the capture (1)"},
        {"--tool", &profiler_.tool, "Start nsys or ncu on it"},
        {"--tool-option", &profiler_.options,
         "Pass one to the tool, as in --tool-option=--set=basic; may be repeated"},
        {"--out", &out_, "The tool's report (WORKLOAD-VARIANT)"},
        {"--stage", &request_.stage,
         "Limit the tool to this stage, which then waits for the GPU at both ends"},
        {"--keep-graphs", &request_.keeps_graphs,
         "Launch a CUDA graph as one, which hides its stages from the tool"},
        {"--import", &imports_, "Print the kernels in a report of ncu, and run nothing; may be given twice"},
        {"--result", &result_, "Profile the cases of this result with ncu, and keep their counters in it"},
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
    profiler_.tool = lower_case(profiler_.tool);
    if (!profiler_.tool.empty() && profiler_.tool != "nsys" && profiler_.tool != "ncu")
      throw InputError("--tool is '" + profiler_.tool + "', but must be nsys or ncu");
    variants_ = split(fmt::to_string(fmt::join(variants_, ",")), ", ");
    if (std::ranges::count(command_line, "--") > 0) return profile_command_line();
    if (words_.size() > 1)
      throw InputError("a profile is of one workload, and '" + words_[1] + "' would be a second");
    if (!imports_.empty()) return print_reports();
    if (!result_.empty()) return profile_result();
    const std::vector<ProfiledCase> cases = choose_cases();
    request_.traced = !trace_.empty();
    for (const auto& [name, input] : cases[0].key.inputs) outputs.protect(input.file);
    if (request_.traced)
      outputs.claim(trace_, "a trace of this program",
                    [](const Path& file) { return starts_like(file, R"re("program": "reprise")re"); });
    if (!profiler_.tool.empty()) return profile_with_tool(cases);
    if (!out_.empty() || !profiler_.options.empty())
      throw InputError("--out and --tool-option go with --tool; --trace writes a file without one");
    request_.key = cases[0].key;
    return profile_here();
  }

 private:
  void allow_only(const char* mode, const Arguments& allowed) const {
    for (const auto& [name, values] : given_options) {
      if (name != mode && name.starts_with("--") && std::ranges::count(allowed, name) == 0)
        throw InputError(fmt::format("{} does not go with {}", name, mode));
    }
  }

  static void print_counters(const std::vector<NamedCounters>& profiles) {
    Document document;
    add_counters(document, profiles);
    fmt::print("\n{}", render_markdown(document));
    static_cast<void>(std::fflush(stdout));
  }

  void announce(const Path& report) const {
    const Path tool = find_nsight(profiler_.tool);
    say(fmt::format(
        "The report is {}. Open it with {}-ui{}.", report.string(), profiler_.tool,
        profiler_.tool == "nsys" ? ", or print its tables with " + shell_line({tool, "stats", report}) : ""));
  }

  [[nodiscard]] int print_reports() const {
    allow_only("--import", {"--tool"});
    if (imports_.size() > 2 || !words_.empty() || profiler_.tool == "nsys")
      throw InputError(
          "--import takes one or two reports of ncu, each with an --import of its own, and no workload");
    std::vector<NamedCounters> profiles;
    for (const Path report : imports_) {
      const bool names_differ = imports_.size() < 2 || Path(imports_[0]).stem() != Path(imports_[1]).stem();
      profiles.push_back({names_differ ? report.stem() : report, read_counters(report)});
    }
    print_counters(profiles);
    return exit_ok;
  }

  int profile_result() {
    allow_only("--result", {"--tool", "--tool-option", "--variant", "--set", "--device"});
    if (profiler_.tool == "nsys") throw InputError("--result keeps the counters of ncu, and nsys has none");
    profiler_.tool = "ncu";
    problem_.apply(selection_);
    selection_.workloads = words_;
    selection_.variants = variants_;
    return add_counters_to_result(result_, selection_, profiler_);
  }

  int profile_command_line() {
    allow_only("a command after --", {"--tool", "--tool-option", "--out", "--overwrite", "--keep-graphs"});
    if (profiler_.tool.empty() || words_.empty())
      throw InputError(
          "give a tool and then a command, as in: profile --tool nsys -- subtract new.fits old.fits");
    const Path report = profiler_.claim_report(out_.empty() ? "reprise-" + plain_name(words_[0]) : out_,
                                               out_.empty(), outputs);
    if (!request_.keeps_graphs)
      setenv(unroll_graphs_variable, "1", 1);  // NOLINT(concurrency-mt-unsafe): one thread runs.
    if (const int status = profiler_.run(nullptr, words_, report); status != exit_ok) return status;
    if (profiler_.tool == "ncu") print_counters({{words_[0], read_counters(report)}});
    announce(report);
    return exit_ok;
  }

  int profile_with_tool(const std::vector<ProfiledCase>& cases) {
    std::vector<Path> reports;
    for (const auto& [key, label, settings] : cases) {
      if (profiler_.tool == "ncu" && !uses_gpu(registry().variant(key.workload, key.variant).info.needs))
        throw InputError("--tool ncu is for kernels, and " + key.variant + " has none; try nsys or --trace");
      std::string name = out_.empty() ? key.workload : out_;
      if (out_.empty() || cases.size() > 1) {
        if (name.ends_with(".ncu-rep")) name = Path(name).replace_extension();
        name += '-' + plain_name(label);
      }
      reports.push_back(profiler_.claim_report(name, out_.empty(), outputs));
    }
    std::vector<NamedCounters> profiles;
    for (std::size_t k = 0; k < cases.size(); ++k) {
      request_.key = cases[k].key;
      if (const int status = profiler_.run(&request_, arguments_for(cases[k]), reports[k]); status != exit_ok)
        return status;
      if (profiler_.tool == "ncu") profiles.push_back({cases[k].label, read_counters(reports[k])});
    }
    if (!profiles.empty()) print_counters(profiles);
    for (const Path& report : reports) announce(report);
    return exit_ok;
  }

  int profile_here() {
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

  void take_program() {
    selection_.programs = programs_.register_all(outputs);
    if (selection_.programs.empty()) return;
    const VariantEntry& program = *selection_.programs.front();
    if (selection_.programs.size() > 1 || variants_.size() > 1 ||
        (!variants_.empty() && lower_case(variants_[0]) != program.info.name))
      throw InputError("a profile is of one variant; give either --variant or one --program");
    if (!words_.empty() && lower_case(words_[0]) != program.workload)
      throw InputError(fmt::format("--program: {} is a variant of {}", program.info.name, program.workload));
    if (!request_.stage.empty())
      throw InputError(
          "--stage: a program's stages cannot be isolated; select its own ranges with --tool-option");
    words_ = {program.workload};
    variants_ = {program.info.name};
  }

  std::vector<ProfiledCase> choose_cases() {
    take_program();
    if (words_.empty()) throw InputError("workload is required (see --help)");
    if (variants_.empty()) throw InputError("--variant is required, or else --program (see --help)");
    selection_.workloads = {registry().workload(words_[0]).name};
    for (const std::string& name : variants_)
      selection_.variants.push_back(registry().variant(selection_.workloads[0], name).info.name);
    problem_.apply(selection_);
    if (threads_ > 0) selection_.threads = {threads_};
    return cases_to_profile(selection_, /*allows_two=*/profiler_.tool == "ncu" && trace_.empty());
  }

  static std::string plain_name(std::string text) {
    std::ranges::replace_if(
        text, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_' && c != '.'; }, '-');
    return text;
  }

  [[nodiscard]] Profile run_here() const {
    try {
      return profile(request_);
    } catch (const Unavailable& cause) {
      throw InputError(request_.key.variant + " cannot run here: " + cause.what());
    }
  }

  // What the tool is to start: this command for one case, without the options that are about the tool.
  [[nodiscard]] Arguments arguments_for(const ProfiledCase& one) const {
    Arguments words{"profile", one.key.workload, "--variant=" + one.key.variant};
    for (const auto& [name, values] : given_options) {
      if (!name.starts_with("--") ||
          std::ranges::count(std::array{"--tool", "--tool-option", "--out", "--variant", "--set"}, name) > 0)
        continue;
      if (values.empty()) words.push_back(name);
      for (const std::string& value : values) words.push_back(fmt::format("{}={}", name, value));
    }
    words.insert(words.end(), one.settings.begin(), one.settings.end());
    // OMP_NUM_THREADS does not reach the tool's child.
    if (threads_ == 0 && !why_fewer_threads().empty())
      words.push_back(fmt::format("--threads={}", default_threads()));
    return words;
  }

  Arguments words_;
  Arguments variants_;
  std::string out_;
  Arguments imports_;
  std::string result_;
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
