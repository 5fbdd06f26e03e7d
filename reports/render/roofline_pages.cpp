// The section that places every variant under its machine's roofline.
#include <fmt/format.h>

#include <utility>

#include "reports/compare/roofline.hpp"
#include "reports/render/report.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

std::string name_on_roofline(const Case& one) { return one.key.workload + ' ' + one.key.variant; }

Chart chart_of(const Roofline& roofline, const Machine& machine) {
  Chart chart{.kind = "roofline",
              .title = fmt::format("The {} of {}", roofline.processor, machine.name),
              .x_axis = "operations for each byte",
              .axis = "GFLOP/s",
              .limit = roofline.bytes_per_s / 1e9,
              .markers = {{roofline.fp32_flops / 1e9, "fp32"}, {roofline.fp64_flops / 1e9, "fp64"}}};
  for (const RooflinePoint& point : roofline.points) {
    const Case& one = *point.measured;
    const bool counts_operations = point.operations_per_s > 0;
    chart.points.push_back(
        {.group = one.tuned ? "tuned" : "other",
         .series = one.key.workload,
         .x = counts_operations ? std::optional(point.operations_per_byte()) : std::nullopt,
         .value = (counts_operations ? point.operations_per_s : point.bytes_per_s) / 1e9,
         .tooltip = fmt::format("{}\n{} of the roof", describe_case(one.key),
                                format_value(point.share_of_roof, "%"))});
  }
  return chart;
}

Grid table_of(const Roofline& roofline) {
  Grid grid{{"Variant", "Operations for each byte", "GFLOP/s", "GB/s", "Its roof", "Share of the roof"}};
  for (const RooflinePoint& point : roofline.points) {
    const Case& one = *point.measured;
    const bool counts_operations = point.operations_per_s > 0;
    grid.push_back({name_on_roofline(one),
                    counts_operations ? Entry::of(point.operations_per_byte(), "") : Entry(),
                    counts_operations ? Entry::of(point.operations_per_s / 1e9, "") : Entry(),
                    Entry::of(point.bytes_per_s / 1e9, ""),
                    point.is_bound_by_memory ? "memory" : (one.work.fp64 ? "fp64" : "fp32"),
                    Entry::of(point.share_of_roof, "%")});
    grid.back()[0].detail = to_string(one.key.parameters) +
                            (uses_threads(one.needs) ? fmt::format(" threads={}", one.key.threads) : "");
  }
  return grid;
}

}  // namespace

void add_rooflines(Document& document, const std::vector<Machine>& machines, const Catalogue& catalogue,
                   bool folded) {
  bool has_heading = false;
  for (const Machine& machine : machines) {
    for (const Roofline& roofline : rooflines_of(machine, catalogue)) {
      if (!std::exchange(has_heading, true)) {
        document.heading({.level = 2, .text = "Rooflines", .folded = folded});
        document.paragraph(
            "A roofline is the most work that a processor's measured bandwidth and arithmetic allow. Each "
            "variant "
            "stands under it by the problem that the most variants share, and by the stages that do the "
            "work. The bytes and "
            "operations "
            "are the least that the job needs, and not those that the variant spends. A workload that counts "
            "no "
            "floating-point operations stands at the left, by its bandwidth alone. A variant can pass the "
            "roof if a "
            "cache holds its input, or if it uses matrix units.");
      }
      document.paragraph(
          fmt::format("The {} of {} moves {} GB/s, and does {} GFLOP/s in fp32 and {} in fp64.",
                      roofline.processor, machine.name, format_figure(roofline.bytes_per_s / 1e9),
                      format_figure(roofline.fp32_flops / 1e9), format_figure(roofline.fp64_flops / 1e9)));
      document.chart(chart_of(roofline, machine));
      document.table(table_of(roofline), "Its variants");
    }
  }
}

}  // namespace reprise
