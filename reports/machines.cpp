#include "reports/machines.hpp"

#include <fmt/format.h>

#include <exception>
#include <set>

#include "support/errors.hpp"
#include "support/text.hpp"
#include "support/text_lines.hpp"

namespace reprise {
namespace {

namespace fs = std::filesystem;

// More files than this are not a few machines in parts.
constexpr std::size_t most_parts = 5 * most_side_by_side;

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
      if (file.ends_with(".json") && !file.starts_with('.') && file != "schema.json" && file != "spec.json")
        found.insert(entry.path());
    }
    // A cluster none of whose nodes has answered is not bad input.
    if (found.empty() && !fs::exists(Path(name) / "nodes.txt", error))
      throw InputError(name + ": the folder has no result files");
    files.insert(files.end(), found.begin(), found.end());
  }
  return files;
}

void keep_totals_only(Case& one) {
  one.series = {};
  one.previews = {};
  one.checks = {};
  for (StageTiming& stage : one.stages) stage.timing.samples = std::vector<double>();
}

// The first of these that tells a machine from the others: its own name, its file's, its file's path.
void give_names(std::vector<Machine>& machines) {
  const auto choice = [](const Machine& machine, int kind) {
    const Path& file = machine.sources[0].file;
    if (machine.sources.size() > 1) return machine.host.empty() ? machine.hardware : machine.host;
    return kind == 0 ? machine.host : (kind == 1 ? file.stem() : file).string();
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
  if (machine.hardware != part.hardware ||
      (machine.host != part.host && !machine.host.empty() && !part.host.empty()))
    return false;
  return std::ranges::none_of(part.cases, [&](const Case& one) {
    return std::ranges::count(machine.cases, one.key, &Case::key) > 0;
  });
}

}  // namespace

Machine machine_of(const Path& file, Result result) {
  try {
    const std::string host = result.machine.value("name", "");
    return {host.empty() ? file.stem().string() : host,
            host,
            describe_hardware(result.machine),
            std::move(result.machine),
            {{file, std::move(result.build), std::move(result.command)}},
            std::move(result.cases)};
  } catch (const Json::exception& error) {
    throw InputError(
        fmt::format("{}: not a reprise result: in its machine, {}", file.string(), plain_cause(error)));
  }
}

std::vector<Machine> load_machines(const std::vector<std::string>& names) {
  const std::vector<Path> files = result_files(names);
  std::vector<Machine> machines(files.size());
  std::vector<std::exception_ptr> failures(files.size());
#pragma omp parallel for schedule(dynamic) if (files.size() > most_side_by_side)
  for (std::size_t k = 0; k < files.size(); ++k) {
    try {
      machines[k] = machine_of(files[k], read_result(files[k]));
      if (files.size() > most_parts) std::ranges::for_each(machines[k].cases, keep_totals_only);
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
  }
  machines = std::move(joined);
  give_names(machines);
}

std::vector<std::string> expected_nodes(const std::string& file, const std::vector<std::string>& names) {
  std::vector<Path> lists;
  if (!file.empty()) lists.emplace_back(file);
  for (const std::string& name : names) {
    if (std::error_code error; file.empty() && fs::exists(Path(name) / "nodes.txt", error))
      lists.push_back(Path(name) / "nodes.txt");
  }
  std::vector<std::string> nodes;
  for (const Path& list : lists) {
    const std::size_t before = nodes.size();
    for (const TextLine& line : read_lines(list)) {
      const std::string text = line.text.substr(0, line.text.find('#'));
      if (text.find('[') != std::string::npos)
        line.reject("ranges are not read; `scontrol show hostnames` expands them");
      std::ranges::move(split(text, " \t,;\""), std::back_inserter(nodes));
    }
    if (nodes.size() == before) throw InputError(list.string() + ": names no node");
  }
  return nodes;
}

std::vector<std::string> missing_nodes(const std::vector<std::string>& expected,
                                       const std::vector<Machine>& machines) {
  const auto without_domain = [](const std::string& host) { return host.substr(0, host.find('.')); };
  std::set<std::string> seen;
  std::set<std::string> seen_bare;
  for (const Machine& machine : machines) {
    const std::string host = lower_case(machine.host.empty() ? machine.name : machine.host);
    seen.insert({host, without_domain(host)});
    if (host == without_domain(host)) seen_bare.insert(host);
  }
  std::vector<std::string> missing;
  std::ranges::copy_if(expected, std::back_inserter(missing), [&](const std::string& node) {
    return !seen_bare.contains(without_domain(node)) && seen.insert(node).second;
  });
  return missing;
}

std::vector<std::string> caveats_of(const std::vector<Machine>& machines) {
  std::map<std::string, std::set<std::string>> skipping;
  std::map<std::string, int> results;
  for (const Machine& machine : machines) {
    if (!machine.host.empty()) ++results[machine.host];
    for (const Case& one : machine.cases) {
      if (one.status == Status::Skipped) skipping[one.reason].insert(machine.name);
    }
  }
  std::vector<std::string> lines;
  lines.reserve(skipping.size());
  for (const auto& [reason, names] : skipping)
    lines.push_back(fmt::format("Cases were skipped on {} of the nodes, such as {}: {}.", names.size(),
                                *names.begin(), reason));
  for (const auto& [host, count] : results) {
    if (count > 1)
      lines.push_back(fmt::format("{} of the results are from {}, and each counts as a node.", count, host));
  }
  return lines;
}

std::string Machine::program() const {
  const auto& command = sources[0].command;
  return command.empty() ? "reprise" : Path(command[0]).filename().string();
}

std::string describe_case(const std::string& workload, const std::string& variant,
                          const Parameters& parameters) {
  Parameters shown = parameters;
  std::erase_if(shown.values, [](const auto& parameter) { return to_string(parameter.second) == "auto"; });
  return workload + (variant.empty() ? "" : " " + variant) +
         (shown.values.empty() ? "" : " " + to_string(shown));
}

std::string problem_of(const Case& one) {
  return fmt::format("{} {} {}", one.key.workload, one.workload_version,
                     one.input_digest.empty() ? to_string(one.key.parameters) : one.input_digest);
}

std::string work_of(const Case& one) {
  return fmt::format("{} {} {}", problem_of(one), one.key.variant, to_string(one.key.parameters));
}

}  // namespace reprise
