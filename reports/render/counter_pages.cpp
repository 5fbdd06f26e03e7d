#include "reports/render/counter_pages.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "support/text.hpp"

namespace reprise {
namespace {

Entry percent_entry(std::optional<double> percent) {
  return percent ? Entry::of(*percent / 100, "%") : Entry();
}

Entry count_entry(double count) {
  Entry entry = Entry::of(count, "");
  for (const auto& [size, word] : {std::pair{1e6, " million"}, {1e9, " billion"}}) {
    if (count >= size) entry.text = format_figure(count / size) + word;
  }
  return entry;
}

Entry bound_entry(const KernelCounters& kernel) {
  return kernel.bound().empty() ? "not collected" : kernel.bound();
}

Entry conflicts_entry(const KernelCounters& kernel) {
  const std::optional<double> conflicts = kernel.find("bank_conflicts");
  const double wavefronts = kernel.find("shared_wavefronts").value_or(0);
  if (!conflicts || wavefronts <= 0) return {};
  Entry entry = count_entry(*conflicts);
  if (*conflicts > 0)
    entry.text += fmt::format(", {} of wavefronts", format_value(*conflicts / wavefronts, "%"));
  return entry;
}

Grid kernel_table(const CaseCounters& counters) {
  std::vector<KernelCounters> kernels = counters.kernels;
  std::ranges::stable_sort(kernels, std::greater(), &KernelCounters::seconds);
  Grid grid{{"Kernel", "Stage", "Launches", "Time", "Bound by", "Occupancy", "Coalescing", "Bank conflicts"}};
  for (const KernelCounters& kernel : kernels) {
    Entry occupancy = percent_entry(kernel.find("occupancy"));
    if (const auto limit = kernel.find("occupancy_limit"); limit && occupancy.number)
      occupancy.text += fmt::format(" of {:.0f}%", *limit);
    constexpr std::size_t longest_name = 48;  // A library's kernels have names of over 100 characters.
    const std::string name =
        kernel.name.size() > longest_name ? kernel.name.substr(0, longest_name - 3) + "..." : kernel.name;
    grid.push_back({name, kernel.ranges.empty() ? "" : kernel.ranges[0], Entry::of(kernel.launches, ""),
                    Entry::of(kernel.seconds, "s"), bound_entry(kernel), occupancy,
                    percent_entry(kernel.find("coalescing")), conflicts_entry(kernel)});
  }
  return grid;
}

// A change from a few events to a few more is a large ratio and means nothing, as does one from 1% busy to
// 3%. So each figure is first raised by an amount that is too small to matter.
double size_of_difference(const Counter& counter, double first, double second, double instructions) {
  const double negligible = counter.kind == Counter::Kind::Count     ? std::max(0.01 * instructions, 1.0)
                            : counter.kind == Counter::Kind::Percent ? 10
                                                                     : 1;
  return std::abs(std::log((second + negligible) / (first + negligible)));
}

Grid side_by_side(const NamedCounters& first, const NamedCounters& second) {
  const std::array totals{first.counters.total(), second.counters.total()};
  const auto ratio_entry = [](double one, double other) {
    return one > 0 ? Entry::of(other / one, "x") : Entry();
  };
  Grid grid{{"All kernels together", first.name, second.name, "Ratio"},
            {"time", Entry::of(totals[0].seconds, "s"), Entry::of(totals[1].seconds, "s"),
             ratio_entry(totals[0].seconds, totals[1].seconds)},
            {"bound by", bound_entry(totals[0]), bound_entry(totals[1])}};
  if (totals[0].launches != totals[1].launches)
    grid.push_back({"launches", Entry::of(totals[0].launches, ""), Entry::of(totals[1].launches, ""),
                    ratio_entry(totals[0].launches, totals[1].launches)});
  const double instructions =
      std::min(totals[0].find("instructions").value_or(0), totals[1].find("instructions").value_or(0));
  std::multimap<double, std::vector<Entry>, std::greater<>> rows;
  for (const Counter& counter : all_counters()) {
    const std::optional<double> one = totals[0].find(counter.key);
    const std::optional<double> other = totals[1].find(counter.key);
    if (counter.title == nullptr || !one || !other || std::max(*one, *other) <= 0 ||
        std::min(*one, *other) < 0)
      continue;
    const auto entry = [&](double value) {
      return counter.kind == Counter::Kind::Percent ? percent_entry(value) : count_entry(value);
    };
    rows.emplace(size_of_difference(counter, *one, *other, instructions),
                 std::vector<Entry>{counter.title, entry(*one), entry(*other), ratio_entry(*one, *other)});
  }
  for (auto& [size, row] : rows) grid.push_back(std::move(row));
  return grid;
}

}  // namespace

void add_counters(Document& document, const std::vector<NamedCounters>& profiles) {
  for (const auto& [name, counters] : profiles) {
    document.table(
        kernel_table(counters),
        fmt::format(
            "The kernels of {}, by Nsight Compute{}", name,
            counters.is_partial ? fmt::format(", in the first {} launches", counters.total().launches) : ""));
  }
  // The first launches of two variants need not be the same part of the job.
  if (profiles.size() == 2 && !profiles[0].counters.is_partial && !profiles[1].counters.is_partial)
    document.table(side_by_side(profiles[0], profiles[1]),
                   "Their counters side by side, with the largest differences first");
}

}  // namespace reprise
