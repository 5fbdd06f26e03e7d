#include "cli/profiler.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/common.hpp"
#include "cli/nsight.hpp"
#include "harness/profile/ncu_table.hpp"
#include "harness/run/measure.hpp"
#include "harness/run/program/manifest.hpp"
#include "reprise/errors.hpp"
#include "support/scratch.hpp"
#include "support/text.hpp"

namespace reprise::cli {
namespace {

bool runs_on_gpu(const CaseKey& key) {
  return uses_gpu(registry().variant(key.workload, key.variant).info.needs);
}

// An outside program and a whole command do not say when to start, so all that they do is captured.
bool marks_its_start(const ProfileRequest* request) {
  return request != nullptr && program_of(request->key) == nullptr;
}

// Samples of the CPUs and their switches between threads would make a report some twenty times as large.
Arguments systems_options(const ProfileRequest* request) {
  const bool on_gpu = request == nullptr || runs_on_gpu(request->key);
  Arguments options{on_gpu ? "--trace=cuda,nvtx" : "--trace=nvtx", "--sample=none", "--cpuctxsw=none",
                    "--force-overwrite=true"};
  if (on_gpu) options.emplace_back("--cuda-graph-trace=node");
  if (!marks_its_start(request)) return options;
  options.emplace_back("--capture-range-end=stop");
  if (on_gpu && request->stage.empty()) {
    options.emplace_back("--capture-range=cudaProfilerApi");
  } else {
    const std::string range =
        request->stage.empty() ? range_name(request->key) : timeline::filter_safe(request->stage);
    options.insert(options.end(), {"--capture-range=nvtx", "--nvtx-capture=" + range + "@reprise"});
  }
  return options;
}

// Clocks and caches are left alone, so that kernels run as they do when timed.
Arguments compute_options(const ProfileRequest* request) {
  Arguments options{marks_its_start(request) ? "--profile-from-start=off" : "--target-processes=all",
                    "--set=full",
                    "--import-source=yes",
                    "--clock-control=none",
                    "--cache-control=none",
                    "--force-overwrite",
                    "--nvtx"};
  if (request != nullptr && !request->stage.empty())
    options.push_back("--nvtx-include=reprise@" + timeline::filter_safe(request->stage) + "/");
  return options;
}

std::filesystem::file_time_type written_at(const Path& file) {
  std::error_code missing;
  return std::filesystem::last_write_time(file, missing);
}

}  // namespace

Path Profiler::claim_report(std::string name, bool is_our_choice, Outputs& outputs) const {
  if (name == "-") throw InputError("--out must be a file, which " + tool + " writes");
  if (name.find('%') != std::string::npos) throw InputError("--out has a %, which " + tool + " would expand");
  if (const std::string ending = "." + tool + "-rep"; !name.ends_with(ending)) name += ending;
  // The tools' formats are closed, so only the name that this command chooses shows a report to be its own.
  outputs.claim(name, "known to be this command's report",
                [&](const Path& /*file*/) { return is_our_choice; });
  return name;
}

int Profiler::run(const ProfileRequest* request, const Arguments& arguments, const Path& report) const {
  const bool is_compute = tool == "ncu";
  Arguments command = is_compute ? Arguments{tool} : Arguments{tool, "profile"};
  const auto name_of = [](const std::string& option) { return option.substr(0, option.find('=')); };
  for (const char* name : {"-o", is_compute ? "--export" : "--output"}) {
    if (std::ranges::count(options, name, name_of) > 0)
      throw InputError(fmt::format("--tool-option {}: name the report with --out", name));
  }
  for (const std::string& option : is_compute ? compute_options(request) : systems_options(request)) {
    if (std::ranges::count(options, name_of(option), name_of) == 0) command.push_back(option);
  }
  command.push_back((is_compute ? "--export=" : "--output=") + report.string());
  command.insert(command.end(), options.begin(), options.end());
  command.push_back(std::filesystem::read_symlink("/proc/self/exe"));
  command.insert(command.end(), arguments.begin(), arguments.end());
  const Path unconverted = Path(report).replace_extension(".qdstrm");
  const std::array before{written_at(report), written_at(unconverted)};
  const int status = run_nsight(command);
  if (written_at(report) != before[0]) return status;
  if (written_at(unconverted) != before[1])
    say(fmt::format(
        "nsys left {}, which it could not convert. Its importer needs libdw.so.1 and libelf.so.1, which are "
        "in Debian's libdw1 and in a bundle.",
        unconverted.string()));
  say(fmt::format("{} wrote no report. --trace needs no profiler. The command was:\n{}", tool,
                  shell_line(command)));
  return status == exit_ok ? exit_failed_case : status;
}

CaseCounters read_counters(const Path& report) {
  require_readable(report);
  const ScratchFolder folder;
  const Path table = folder.path() / "kernels.csv";
  run_nsight({"ncu", "--import", std::filesystem::absolute(report), "--csv", "--page=raw",
              "--print-units=base", "--print-kernel-base=function", "--metrics=" + ncu_metrics()},
             table);
  try {
    return parse_ncu_table(read_text_file(table));
  } catch (const InputError& error) {
    throw InputError(report.string() + ": " + error.what());
  }
}

}  // namespace reprise::cli
