#include "cli/common.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "cli/input_digest.hpp"
#include "cli/results.hpp"
#include "harness/machine/placement.hpp"
#include "harness/run/program/manifest.hpp"
#include "reprise/errors.hpp"
#include "support/text.hpp"

namespace reprise::cli {

void say(const std::string& message) { fmt::print(stderr, "{}\n", message); }

std::pair<std::string, std::string> split_assignment(const std::string& option, const std::string& text) {
  const auto equals = text.find('=');
  if (equals == 0 || equals == std::string::npos || equals + 1 == text.size()) {
    throw InputError(fmt::format("{} is '{}', but must have the form NAME=VALUE", option, text));
  }
  std::string name = lower_case(text.substr(0, equals));
  std::ranges::replace(name, '-', '_');
  return {name, text.substr(equals + 1)};
}

void ProblemOptions::add_to(std::vector<Option>& options) {
  options.insert(
      options.end(),
      {{"--size", &size_, "quick, paper or large"},
       {"--set", &settings_,
        "KEY=VALUE[,VALUE...]: a parameter that `list` shows; for `run`, several values make a sweep"},
       {"--seed", Bounded<std::uint64_t>{&seed_, 0, std::uint64_t{1} << 53U}, "Of the generated input (1)"}});
}

void ProblemOptions::add_inputs_to(std::vector<Option>& options) {
  options.push_back({"--input", &inputs_, "NAME=FILE: your own data in place of generated data"});
}

void ProblemOptions::apply(Selection& selection) const {
  for (const std::string& input : inputs_) {
    const auto [name, file] = split_assignment("--input", input);
    if (!selection.inputs.emplace(name, file).second) throw InputError("--input " + name + " is given twice");
  }
  selection.size = lower_case(size_);
  if (selection.size != "quick" && selection.size != "paper" && selection.size != "large") {
    throw InputError("--size is '" + size_ + "', but must be quick, paper or large");
  }
  selection.seed = seed_;
  for (const std::string& setting : settings_) {
    const auto [name, list] = split_assignment("--set", setting);
    const auto values = split(list, ", ");
    if (values.empty()) throw InputError("--set " + name + " has no value");
    selection.settings[name].insert(selection.settings[name].end(), values.begin(), values.end());
  }
}

void ProgramOption::add_to(std::vector<Option>& options) {
  options.push_back(
      {"--program", &manifests_, "FILE: the manifest of an outside program, to run as a variant"});
}

std::vector<const VariantEntry*> ProgramOption::register_all(Outputs& outputs) const {
  std::vector<const VariantEntry*> programs;
  for (const std::string& manifest : manifests_) {
    programs.push_back(&register_program(manifest));
    outputs.protect(manifest);
  }
  return programs;
}

void Measuring::add_to(std::vector<Option>& list) {
  list.insert(
      list.end(),
      {{"--samples", Bounded<int>{&options.samples, 1, 100000},
        "For each launch (until the interval is tight or time is up)"},
       {"--launches", Bounded<int>{&launches, 1, 100},
        "Processes whose samples each case pools (run: 1; reproduce: 3 to 5 while a verdict is open)"},
       {"--answers-at-once", Bounded<int>{&options.answers_at_once, 1, 256},
        "Problems whose untimed serial answers are made together (run: 1; reproduce: up to 16)"},
       {"--threads", &threads_,
        "N[,N...]: for the variants that use several; for `run`, a list makes a sweep (all)"},
       {"--device", Bounded<int>{&options.device, 0, 255}, "Which GPU (0)"},
       {"--timeout", Bounded<double>{&options.timeout_s, 0.001, 1e7}, "Seconds for each launch (600)"},
       {"--sustain", Bounded<double>{&options.sustain_s, 0.1, 1e6},
        "Seconds for which each case then fills the node with jobs, for its throughput and latency"},
       {"--label", &options.label, "The machine's name in the result (its host name)"},
       {"--resume", &options.resume,
        "Keep the cases that the result file has, and run the rest and any that timed out"},
       {"--redo-failed", &options.redo_failed,
        "Resume, and also run again the cases that were wrong, unsound or crashed"},
       {"--benchmark-out", &benchmark_out_, "Also write the samples here as Google Benchmark's JSON"}});
}

std::vector<int> Measuring::thread_counts() const {
  constexpr int most_threads = 4096;
  std::vector<int> counts;
  for (const std::string& list : threads_) {
    const std::vector<std::string> words = split(list, ", ");
    if (words.empty()) throw InputError("--threads has no value");
    for (const std::string& word : words) {
      const double count = parse_number(word).value_or(0);
      if (count < 1 || count > most_threads || count != std::floor(count))
        throw InputError(
            fmt::format("--threads is '{}', but must be a whole number from 1 to {}", word, most_threads));
      counts.push_back(static_cast<int>(count));
    }
  }
  return counts;
}

void Measuring::apply(Selection& selection) const {
  selection.threads = thread_counts();
  selection.device = options.device;
}

Result Measuring::run(const std::vector<CaseKey>& cases, Outputs& outputs, const Path& out,
                      const Arguments& command_line, const Progress& progress) {
  std::set<std::string> files;
  for (const CaseKey& key : cases) {
    for (const auto& [name, input] : key.inputs) files.insert(input.file);
  }
  for (const std::string& file : files) outputs.protect(file);
  // run_cases() reads what is there once it has locked it, and can say why that is not a result.
  outputs.claim(out, "a result", [](const Path& /*file*/) { return true; });
  if (!benchmark_out_.empty())
    outputs.claim(benchmark_out_, "a benchmark export of this program", is_benchmark_export);
  options.overwrite = outputs.overwrite;
  options.resume = options.resume || options.redo_failed;
  options.processes_were_given = launches > 0;
  if (launches > 0) options.processes = launches;
  options.out = out;
  options.command = command_line;
  if (threads_.empty()) options.threads_note = why_fewer_threads();
  if (!options.threads_note.empty()) say(options.threads_note + ". Unset it, or give --threads.");
  options.digest_of_input = digest_of_input;
  Result result = run_cases(cases, options, progress);
  if (options.resume) warn_of_contradictions({machine_of(out, result)});
  if (!benchmark_out_.empty()) write_google_benchmark(benchmark_out_, result);
  return result;
}

int conclude(const Result& result, const Path& out) {
  const auto passed = std::ranges::count(result.cases, Status::Passed, &Case::status);
  const auto failed = std::ranges::count_if(result.cases, &Case::failed);
  static_cast<void>(std::fflush(stdout));
  say(fmt::format("Cases: {} passed, {} failed, {} skipped. Written to {}", passed, failed,
                  std::ssize(result.cases) - passed - failed, out.string()));
  if (result.finished == false)
    say("The result is still unfinished, as the run that was stopped asked for other cases too.");
  if (passed + failed == 0)
    throw InputError("nothing that was asked for can run here: " + result.cases.front().reason);
  return failed > 0 ? exit_failed_case : exit_ok;
}

}  // namespace reprise::cli
