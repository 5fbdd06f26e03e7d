#include "reports/common/machines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <exception>
#include <fstream>
#include <functional>
#include <set>

#include "harness/results/consistency.hpp"
#include "harness/results/json.hpp"
#include "reprise/errors.hpp"
#include "support/privacy.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

namespace fs = std::filesystem;

// More files than this are taken to be a cluster, and are never joined.
constexpr std::size_t most_parts = 5 * most_side_by_side;

// A spec or an export may lie among the results. A file that was cut short is not JSON, and so is not passed
// over.
bool is_other_json(const Path& file) {
  if (read_start(file, 64).find("\"schema\"") != std::string::npos) return false;
  const Json document =
      Json::parse(std::ifstream(file), nullptr, /*allow_exceptions=*/false, /*ignore_comments=*/true);
  return document.is_object() && !document.contains("schema");
}

std::vector<Path> result_files(const std::vector<std::string>& names) {
  std::vector<Path> files;
  for (const std::string& name : names) {
    std::error_code error;
    if (!fs::is_directory(name, error)) {
      files.emplace_back(name);
      continue;
    }
    std::set<Path> found;
    for (const auto& entry : fs::directory_iterator(name, error)) {
      const std::string file = lower_case(entry.path().filename());
      if (file.ends_with(".json") && !file.starts_with('.') && file != "schema.json" && file != "spec.json" &&
          !is_other_json(entry.path()))
        found.insert(entry.path());
    }
    // A cluster none of whose nodes has answered is not bad input.
    if (found.empty() && !fs::exists(Path(name) / "nodes.txt", error))
      throw InputError(name + ": the folder has no result files");
    files.insert(files.end(), found.begin(), found.end());
  }
  return files;
}

// Drops what no report on many results uses, so that thousands of them fit in memory.
void keep_times_only(Case& one, bool of_stages) {
  one.series = {};
  one.previews = {};
  if (!one.checks.empty()) one.checks = {one.checks.front()};  // A case with none gives a job no rate.
  if (of_stages) return;
  for (StageTiming& stage : one.stages) stage.timing.samples = std::vector<double>();
}

// Names each machine by the first of these that no other machine shares: its host name, its file's name, or a
// short name as it was typed, such as old/result.json. Any longer one could show who or where its user is.
void give_names(std::vector<Machine>& machines) {
  const auto choice = [](const Machine& machine, int kind) {
    const Path& file = machine.sources[0].file;
    if (machine.sources.size() > 1) return machine.host.empty() ? machine.hardware : machine.host;
    const bool is_short = file.is_relative() && !file.parent_path().has_parent_path();
    return kind == 0 ? machine.host : (kind == 2 && is_short ? file : file.stem()).string();
  };
  std::array<std::map<std::string, int>, 3> uses;
  for (const Machine& machine : machines) {
    for (int kind = 0; kind < 3; ++kind) ++uses[kind][choice(machine, kind)];
  }
  std::map<std::string, int> given;
  for (Machine& machine : machines) {
    int kind = 0;
    while (kind < 2 && (choice(machine, kind).empty() || uses[kind][choice(machine, kind)] > 1)) ++kind;
    machine.name = choice(machine, kind);
    if (const int count = ++given[machine.name]; count > 1) machine.name += fmt::format(" ({})", count);
  }
}

bool is_more_of(const Machine& machine, const Machine& part) {
  if (!machine.unreadable.empty() || !part.unreadable.empty() || machine.hardware != part.hardware ||
      (machine.host != part.host && !machine.host.empty() && !part.host.empty()))
    return false;
  std::set<CaseKey> keys;
  for (const Case& one : machine.cases) keys.insert(one.key);
  return std::ranges::none_of(part.cases, [&](const Case& one) { return keys.contains(one.key); });
}

Machine unreadable_machine(const Path& file, std::string_view message) {
  if (const std::string name = file.string() + ": "; message.starts_with(name))
    message.remove_prefix(name.size());
  return {.host = file.stem(),
          .sources = {{.file = file}},
          .unreadable = without_folders(std::string(message), {file})};
}

std::vector<Machine> load_files(const std::vector<Path>& files, bool keeps_stages,
                                const std::function<bool(const Path&)>& may_be_unreadable) {
  std::vector<Machine> machines(files.size());
  std::vector<std::exception_ptr> failures(files.size());
#pragma omp parallel for schedule(dynamic) if (files.size() > most_side_by_side)
  for (std::size_t k = 0; k < files.size(); ++k) {
    try {
      machines[k] = machine_of(files[k], read_result(files[k]));
      if (files.size() <= most_parts) continue;
      for (Case& one : machines[k].cases) keep_times_only(one, keeps_stages);
    } catch (const InputError& error) {
      machines[k] = unreadable_machine(files[k], error.what());
      if (std::error_code missing; !may_be_unreadable(files[k]) || !fs::exists(files[k], missing))
        failures[k] = std::current_exception();
    } catch (...) {
      failures[k] = std::current_exception();
    }
  }
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
  give_names(machines);
  return machines;
}

// "auto" leaves the choice to the variant, as a result does that is older than the parameter.
Parameters without_auto(Parameters parameters) {
  std::erase_if(parameters.values,
                [](const auto& parameter) { return to_string(parameter.second) == "auto"; });
  return parameters;
}

}  // namespace

Machine machine_of(const Path& file, Result result) {
  remove_folders(result);
  std::vector<std::string> contradictions;
  for (const Case& one : result.cases) {
    if (const std::string finding = contradiction_in(one, result.machine); !finding.empty())
      contradictions.push_back(fmt::format("in {} {}, {}", one.key.workload, one.key.variant, finding));
  }
  summarise_pooled(result.cases);
  return {.name = result.machine.name.empty() ? file.stem().string() : result.machine.name,
          .host = result.machine.name,
          .hardware = describe_hardware(result.machine),
          .record = std::move(result.machine),
          .sources = {{.file = file,
                       .build = std::move(result.build),
                       .command = std::move(result.command),
                       .started = result.started,
                       .is_unfinished = result.finished == false,
                       .file_systems = result.file_systems.value_or(std::map<std::string, std::string>())}},
          .cases = std::move(result.cases),
          .contradictions = std::move(contradictions)};
}

std::vector<Machine> load_machines(const std::vector<std::string>& names) {
  return load_files(result_files(names), /*keeps_stages=*/true, [](const Path& /*file*/) { return false; });
}

std::vector<Machine> load_nodes(const std::vector<std::string>& names, bool is_cluster) {
  const std::vector<Path> files = result_files(names);
  return load_files(files, /*keeps_stages=*/false, [&](const Path& file) {
    return is_cluster || files.size() > 2 || std::ranges::count(names, file.string()) == 0;
  });
}

void join_parts(std::vector<Machine>& machines) {
  if (machines.size() > most_parts) return;
  std::vector<Machine> joined;
  for (Machine& part : machines) {
    const auto whole =
        std::ranges::find_if(joined, [&](const Machine& machine) { return is_more_of(machine, part); });
    if (whole == joined.end()) {
      joined.push_back(std::move(part));
      continue;
    }
    if (whole->host.empty()) whole->host = part.host;
    whole->sources.push_back(part.sources[0]);
    std::ranges::move(part.cases, std::back_inserter(whole->cases));
    std::ranges::move(part.contradictions, std::back_inserter(whole->contradictions));
  }
  machines = std::move(joined);
  give_names(machines);
}

bool Machine::is_unfinished() const { return std::ranges::any_of(sources, &Source::is_unfinished); }

std::vector<std::string> Machine::reasons_to_distrust() const {
  std::vector<std::string> reasons;
  if (!contradictions.empty())
    reasons.push_back(fmt::format("it is inconsistent: {}{}", contradictions[0],
                                  contradictions.size() > 1
                                      ? fmt::format(" (cases with such faults: {})", contradictions.size())
                                      : ""));
  if (is_unfinished()) reasons.emplace_back("its run did not finish; --resume finishes it");
  if (std::ranges::any_of(sources, [](const Source& source) { return source.build.dirty; }))
    reasons.emplace_back("it was built from a modified checkout");
  return reasons;
}

std::string Machine::warning() const {
  if (contradictions.empty()) return "";
  return fmt::format(
      "Do not rely on the result of {}, which has been edited or damaged. It contradicts itself: {}.", name,
      contradictions[0]);
}

std::string Machine::program() const {
  const auto& command = sources[0].command;
  return command.empty() ? "reprise" : Path(command[0]).filename().string();
}

std::string describe_case(const std::string& workload, const std::string& variant,
                          const Parameters& parameters) {
  const Parameters shown = without_auto(parameters);
  return workload + (variant.empty() ? "" : " " + variant) +
         (shown.values.empty() ? "" : " " + to_string(shown));
}

std::string describe(SustainMethod method) {
  constexpr std::array phrases{"one job at a time (older method)", "in memory", "from files to files"};
  return phrases.at(static_cast<std::size_t>(method));
}

std::string describe(NodeLimit limit) { return limit == NodeLimit::Gpu ? "GPU" : to_string(limit); }

std::string problem_of(const Case& one) {
  return fmt::format("{} {} {}", one.key.workload, one.workload_version,
                     one.input_digest.empty() ? to_string(one.key.parameters) : one.input_digest);
}

std::string work_of(const Case& one) {
  return fmt::format("{} {} {}", problem_of(one), one.key.variant + one.marks(),
                     to_string(without_auto(one.key.parameters)));
}

}  // namespace reprise
