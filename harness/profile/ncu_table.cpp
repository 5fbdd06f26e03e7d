#include "harness/profile/ncu_table.hpp"

#include <algorithm>
#include <boost/tokenizer.hpp>

#include "reprise/errors.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

constexpr const char* duration_metric = "gpu__time_duration.sum";  // In nanoseconds.

using Cells = std::vector<std::string>;

Cells cells_of(const std::string& line) {
  const boost::tokenizer<boost::escaped_list_separator<char>> cells(line, {"", ",", "\""});
  return {cells.begin(), cells.end()};
}

// A cell lists the open ranges from the outermost, each as "DOMAIN:NAME:none:none:" and its colour. The range
// of a case has a colon in its name, and is left out.
std::vector<std::string> ranges_in(std::string_view cell) {
  constexpr std::string_view domain = " reprise:";
  std::vector<std::string> ranges;
  for (std::size_t start = cell.find(domain); start != std::string_view::npos;
       start = cell.find(domain, start)) {
    start += domain.size();
    const std::string_view name = cell.substr(start, cell.find(":none:none:", start) - start);
    if (name.find(':') == std::string_view::npos) ranges.emplace_back(name);
  }
  return ranges;
}

class Columns {
 public:
  explicit Columns(const Cells& heading) {
    for (std::size_t k = 0; k < heading.size(); ++k)
      places_.emplace(heading[k].find("Push/Pop") != std::string::npos ? "ranges" : heading[k], k);
  }

  [[nodiscard]] std::string text(const Cells& row, const std::string& name) const {
    const auto found = places_.find(name);
    return found != places_.end() && found->second < row.size() ? row[found->second] : "";
  }

  // Some releases group the digits with commas.
  [[nodiscard]] std::optional<double> number(const Cells& row, const std::string& name) const {
    std::string digits = text(row, name);
    std::erase(digits, ',');
    return parse_number(digits);
  }

 private:
  std::map<std::string, std::size_t> places_;
};

}  // namespace

std::string ncu_metrics() {
  std::string list = duration_metric;
  for (const Counter& counter : all_counters()) {
    if (counter.metric != nullptr) list.append(",").append(counter.metric);
  }
  return list;
}

CaseCounters parse_ncu_table(std::string_view text) {
  const std::vector<std::string> lines = split(text, "\r\n");
  const auto heading =
      std::ranges::find_if(lines, [](const std::string& line) { return line.starts_with("\"ID\","); });
  if (heading == lines.end())
    throw InputError("ncu printed no table of kernels" + (lines.empty() ? "" : ": " + lines[0]));
  const Columns columns(cells_of(*heading));
  CaseCounters counters;
  std::map<std::pair<std::string, std::vector<std::string>>, std::size_t> places;
  for (auto line = heading + 1; line != lines.end(); ++line) {
    const Cells row = cells_of(*line);
    if (!columns.number(row, "ID")) continue;  // The row of units, or a warning.
    const std::optional<double> nanoseconds = columns.number(row, duration_metric);
    if (!nanoseconds)
      throw InputError(std::string("the report lacks the kernels' times, ") + duration_metric);
    KernelCounters launch{.name = columns.text(row, "Kernel Name"),
                          .ranges = ranges_in(columns.text(row, "ranges")),
                          .launches = 1,
                          .seconds = 1e-9 * *nanoseconds};
    for (const Counter& counter : all_counters()) {
      if (const auto value = counter.metric != nullptr ? columns.number(row, counter.metric) : std::nullopt)
        launch.values[counter.key] = *value;
    }
    const auto [place, is_new] =
        places.emplace(std::pair(launch.name, launch.ranges), counters.kernels.size());
    if (is_new) {
      counters.kernels.push_back(std::move(launch));
    } else {
      counters.kernels[place->second].add(launch);
    }
  }
  return counters;
}

}  // namespace reprise
