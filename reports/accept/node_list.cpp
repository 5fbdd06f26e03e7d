#include "reports/accept/node_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "reprise/errors.hpp"
#include "support/text.hpp"
#include "support/text_lines.hpp"

namespace reprise {
namespace {

std::string without_domain(const std::string& host) { return host.substr(0, host.find('.')); }

// The title of a spreadsheet's column, or of one from sinfo. A word such as "node" may be a real name.
bool is_heading(const std::string& word) {
  constexpr std::array titles{"hosts", "hostname", "hostnames", "nodes", "nodelist"};
  return std::ranges::count(titles, lower_case(word)) > 0;
}

}  // namespace

std::vector<std::string> expected_nodes(const std::string& file, const std::vector<std::string>& names) {
  std::vector<Path> lists;
  if (!file.empty()) lists.emplace_back(file);
  for (const std::string& name : names) {
    if (std::error_code error; file.empty() && std::filesystem::exists(Path(name) / "nodes.txt", error))
      lists.push_back(Path(name) / "nodes.txt");
  }
  std::vector<std::string> nodes;
  for (const Path& list : lists) {
    const std::size_t before = nodes.size();
    for (const TextLine& line : read_lines(list)) {
      const std::string text = line.text.substr(0, line.text.find('#'));
      if (text.find('[') != std::string::npos)
        line.reject("ranges are not read; `scontrol show hostnames` expands them");
      // An MPI host file has settings such as slots=4 after a name.
      std::ranges::copy_if(split(text, " \t,;\""), std::back_inserter(nodes),
                           [](const std::string& word) { return word.find('=') == std::string::npos; });
    }
    if (nodes.size() > before + 1 && is_heading(nodes[before]))
      nodes.erase(nodes.begin() + static_cast<std::ptrdiff_t>(before));
    if (nodes.size() == before) throw InputError(list.string() + ": names no node");
  }
  return nodes;
}

std::string host_of(const Machine& machine) {
  return lower_case(machine.host.empty() ? machine.name : machine.host);
}

std::optional<std::string> NodeList::entry_for(const Machine& machine) const {
  const std::string host = host_of(machine);
  for (const std::string& name : {host, without_domain(host)}) {
    if (names_.contains(name)) return name;
  }
  return in_a_domain(host);
}

std::optional<std::string> NodeList::in_a_domain(const std::string& host) const {
  const auto fits = [&](auto entry) { return entry != names_.end() && without_domain(*entry) == host; };
  const auto first = names_.lower_bound(host + '.');
  if (!fits(first)) return std::nullopt;
  if (const auto second = std::next(first); fits(second))
    throw InputError(
        fmt::format("a result is from {}, which could be {} or {} in the list of nodes; give each run its "
                    "node's full name as --label",
                    host, *first, *second));
  return *first;
}

std::vector<std::string> missing_nodes(const std::vector<std::string>& expected,
                                       const std::vector<Machine>& machines) {
  const NodeList list(expected);
  std::set<std::string> seen;
  for (const Machine& machine : machines) {
    // The list may have a node both with and without its domain.
    const std::string host = host_of(machine);
    seen.insert({host, without_domain(host)});
    if (const auto entry = list.in_a_domain(host)) seen.insert(*entry);
  }
  std::vector<std::string> missing;
  std::ranges::copy_if(expected, std::back_inserter(missing),
                       [&](const std::string& node) { return seen.insert(node).second; });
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
  if (const auto stopped = std::ranges::find_if(machines, &Machine::is_unfinished);
      stopped != machines.end()) {
    lines.push_back(
        fmt::format("The run did not finish on {} of the nodes, such as {}, so cases may be missing.",
                    std::ranges::count_if(machines, &Machine::is_unfinished), stopped->name));
  }
  for (const auto& [host, count] : results) {
    if (count > 1)
      lines.push_back(fmt::format("{} of the results are from {}, and each is checked.", count, host));
  }
  return lines;
}

}  // namespace reprise
