#include "reports/render/figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace reprise {
namespace {

using Line = std::vector<Entry>;

Line box_line(const Quartiles& box) {
  Line line{std::to_string(box.samples)};
  for (const double seconds : box.seconds) line.push_back(Entry::of(seconds, "s"));
  return line;
}

Series in_microseconds(const SweepTimes& sweep) {
  Series curve{.name = sweep.series, .x_label = sweep.series, .x = sweep.x};
  for (const double seconds : sweep.seconds) curve.y.push_back(std::round(seconds * 1e8) / 100);
  return curve;
}

// The x values that the table shows: the first, the last, and one at each sixth of the way.
std::set<double> shown_points(const Series& series) {
  constexpr std::size_t parts = 6;
  std::set<double> points;
  for (std::size_t k = 0; k <= parts && !series.x.empty(); ++k)
    points.insert(series.x[std::max<std::size_t>(k * series.x.size() / parts, 1) - 1]);
  return points;
}

Line curve_line(const Series& series, const std::set<double>& points) {
  Line line;
  for (const double x : points) {
    const auto at = static_cast<std::size_t>(std::ranges::find(series.x, x) - series.x.begin());
    Entry& entry = line.emplace_back();
    if (at == series.x.size()) continue;
    entry = Entry::of(series.y[at], "");
    entry.text = at < series.error.size() ? fmt::format("{:.3g} ± {:.2g}", series.y[at], series.error[at])
                                          : fmt::format("{:.7g}", series.y[at]);
  }
  return line;
}

void add_points(const Series& series, const std::string& label, Chart& chart) {
  for (std::size_t k = 0; k < series.x.size(); ++k) {
    chart.points.push_back({.series = label, .x = series.x[k], .value = series.y[k]});
    if (k < series.error.size())
      chart.points.back().interval = {series.y[k] - series.error[k], series.y[k] + series.error[k]};
  }
}

}  // namespace

void add_figure(Document& document, const Figure& figure, const std::string& title,
                const ExperimentOutcome& outcome) {
  const bool boxes = figure.kind == Figure::Kind::Boxes;
  Grid lines{boxes ? Line{"", "samples", "least", "quartile", "median", "quartile", "greatest"}
                   : Line{"", ""}};
  Chart chart{.kind = boxes ? "boxes" : "lines", .title = title, .unit = boxes ? "s" : ""};
  std::set<double> shown;
  const auto add_curve = [&](const Series& series, const std::string& label, const char* remark_on_unit) {
    if (shown.empty()) {
      shown = shown_points(series);
      lines[0] = {series.x_label + remark_on_unit};
      for (const double x : shown) lines[0].emplace_back(format_value(x, ""));
    }
    chart.x_axis = series.x_label;
    chart.axis = figure.axis.empty() ? label : figure.axis;
    add_points(series, label, chart);
    return curve_line(series, shown);
  };
  for (std::size_t k = 0; k < outcome.figure.size(); ++k) {
    const std::string& label = figure.items[k].label;
    Line line{"not run"};
    if (const auto* const box = std::get_if<Quartiles>(&outcome.figure[k])) {
      chart.boxes.push_back({.group = label, .quartiles = box->seconds});
      line = box_line(*box);
    } else if (const auto* const series = std::get_if<Series>(&outcome.figure[k])) {
      line = add_curve(*series, label, "");
    } else if (const auto* const sweep = std::get_if<SweepTimes>(&outcome.figure[k])) {
      line = add_curve(in_microseconds(*sweep), label, " (times in us)");
    }
    line.insert(line.begin(), label);
    lines.push_back(line);
    if (figure.kind == Figure::Kind::Panels) {
      chart.title = fmt::format("{}, in {}", label, title);
      document.chart(chart);
      chart.points.clear();
    }
  }
  if (outcome.figure.size() < figure.items.size()) {
    document.paragraph("The result lacks the data of this figure.", Tone::Open);
    return;
  }
  document.chart(chart);
  document.table(lines);
}

void add_chart_of(Document& document, const Table& table, const std::string& title,
                  const ExperimentOutcome& outcome) {
  if (table.chart.empty()) return;
  const bool stacked = table.chart == "stages";
  Chart chart{.kind = table.chart, .title = title, .unit = "s"};
  for (std::size_t r = 0; r < table.rows.size(); ++r) {
    const Row& row = table.rows[r];
    const std::string label = row.label.substr(std::min(row.label.find_first_not_of(' '), row.label.size())) +
                              outcome.rows[r].marks;
    for (std::size_t k = 0; row.unit.ends_with('s') && k < row.cells.size(); ++k) {
      const auto& time = outcome.cells[r][k];
      // Stacking the total on its own stages would count them twice.
      if (!time || time->value <= 0 || (stacked && table.columns[k].starts_with("Total"))) continue;
      chart.points.push_back({.group = stacked ? label : table.columns[k],
                              .series = stacked ? table.columns[k] : label,
                              .value = time->value});
      if (time->bounded && time->low > 0) chart.points.back().interval = {time->low, time->high};
    }
  }
  document.chart(chart);
}

}  // namespace reprise
