#include "reports/render/samples_csv.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>

#include "reports/render/document.hpp"

namespace reprise {
namespace {

constexpr std::array<std::string_view, 23> sample_columns{
    "workload",       "variant", "stage",   "sample", "launch",       "seconds",          "clock",
    "check",          "needs",   "threads", "seed",   "input_digest", "workload_version", "program_version",
    "program_digest", "machine", "cpu",     "gpu",    "version",      "commit",           "dirty",
    "date",           "file"};

// The cells that follow "seconds", which all of a case's rows share.
std::string shared_cells(const Case& one, const Machine& machine, const std::set<std::string>& parameters) {
  const Machine::Source& source = machine.sources[0];
  const ProgramRecord program = one.program.value_or(ProgramRecord{});
  const std::vector<GpuRecord>& gpus = machine.record.gpus;
  const bool has_gpu = uses_gpu(one.needs) && one.key.device >= 0 && one.key.device < std::ssize(gpus);
  std::vector<std::string> cells{to_string(one.clock()),
                                 to_string(one.scrutiny()),
                                 to_string(one.needs),
                                 std::to_string(one.key.threads),
                                 std::to_string(one.key.seed),
                                 csv_cell(one.input_digest),
                                 std::to_string(one.workload_version),
                                 csv_cell(program.version),
                                 csv_cell(program.digest),
                                 csv_cell(machine.host),
                                 csv_cell(machine.record.cpu.name),
                                 csv_cell(has_gpu ? gpus[one.key.device].name : ""),
                                 csv_cell(source.build.version.value_or("")),
                                 csv_cell(source.build.commit.value_or("")),
                                 source.build.dirty ? "true" : "false",
                                 csv_cell(source.started.value_or("")),
                                 csv_cell(source.file.filename())};
  for (const std::string& name : parameters) {
    const auto found = one.key.parameters.values.find(name);
    if (found == one.key.parameters.values.end()) {
      cells.emplace_back();
    } else if (const auto* const number = std::get_if<double>(&found->second)) {
      cells.push_back(fmt::to_string(*number));
    } else {
      cells.push_back(csv_cell(to_string(found->second)));
    }
  }
  return fmt::to_string(fmt::join(cells, ","));
}

}  // namespace

std::string samples_csv(const std::vector<Machine>& machines) {
  std::set<std::string> parameters;
  for (const Machine& machine : machines) {
    for (const Case& one : machine.cases) {
      if (one.status != Status::Passed) continue;
      for (const auto& [name, value] : one.key.parameters.values) parameters.insert(name);
    }
  }
  std::string text = fmt::to_string(fmt::join(sample_columns, ","));
  for (const std::string& name : parameters)
    text += ',' + csv_cell(std::ranges::count(sample_columns, name) > 0 ? "parameter_" + name : name);
  text += "\r\n";
  for (const Machine& machine : machines) {
    for (const Case& one : machine.cases) {
      if (one.status != Status::Passed) continue;
      const std::string shared = shared_cells(one, machine, parameters);
      const auto add_rows = [&](const std::string& stage, const std::vector<double>& samples) {
        const std::string names =
            fmt::format("{},{},{}", csv_cell(one.key.workload), csv_cell(one.key.variant), csv_cell(stage));
        for (std::size_t k = 0; k < samples.size(); ++k) {
          const std::string launch =
              one.processes.size() == samples.size() ? std::to_string(one.processes[k]) : "";
          fmt::format_to(std::back_inserter(text), "{},{},{},{},{}\r\n", names, k, launch, samples[k],
                         shared);
        }
      };
      add_rows("total", one.total.samples);
      for (const StageTiming& stage : one.stages) add_rows(stage.name, stage.timing.samples);
    }
  }
  return text;
}

}  // namespace reprise
