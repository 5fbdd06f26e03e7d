#include "reports/figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

using Line = std::vector<Entry>;

// Linear between the order statistics, as NumPy's default is.
std::array<double, 5> quartiles(std::vector<double> samples) {
  std::ranges::sort(samples);
  std::array<double, 5> values{};
  for (std::size_t k = 0; k < values.size(); ++k) {
    const std::size_t quarters = k * (samples.size() - 1);
    values[k] =
        std::lerp(samples[quarters / 4], samples[(quarters + 3) / 4], static_cast<double>(quarters % 4) / 4);
  }
  return values;
}

[[noreturn]] void refuse(const Reference& source, const char* kind) {
  throw InputError(
      fmt::format("{} is no {} of that case; its result is kept, so mend the paper and use --resume",
                  to_string(source), kind));
}

Line box_line(const Case& one, const Figure::Item& item, Json& points) {
  const auto timing = one.time_of(item.source.quantities);
  if (!timing) refuse(item.source, "time");
  const auto box = quartiles(timing->samples);
  points.push_back({{"group", item.label},
                    {"low", box[0]},
                    {"first", box[1]},
                    {"value", box[2]},
                    {"third", box[3]},
                    {"high", box[4]}});
  Line line{std::to_string(timing->samples.size())};
  for (const double seconds : box) line.push_back(Entry::of(seconds, "s"));
  return line;
}

// Stages named "threads_8", "threads_16" and so on are the curve "threads", in microseconds.
Series curve_of_stages(const Case& one, const std::string& name) {
  Series curve{name, name + " (times in us)"};
  for (const StageTiming& stage : one.stages) {
    if (!stage.name.starts_with(name + '_')) continue;
    const auto x = parse_number(stage.name.substr(name.size() + 1));
    if (!x) continue;
    curve.x.push_back(*x);
    curve.y.push_back(std::round(stage.timing.median * 1e8) / 100);
  }
  return curve;
}

Series series_of(const Case& one, const Reference& source) {
  const auto found = std::ranges::find(one.series, source.quantities.front(), &Series::name);
  if (found != one.series.end()) return *found;
  Series curve = curve_of_stages(one, source.quantities.front());
  if (curve.x.empty()) refuse(source, "series");
  return curve;
}

// The first point, the last, and those at each sixth of the way.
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

void add_points(const Series& series, const std::string& label, Json& points) {
  for (std::size_t k = 0; k < series.x.size(); ++k) {
    points.push_back({{"series", label}, {"x", series.x[k]}, {"value", series.y[k]}});
    if (k < series.error.size())
      points.back().update({{"low", series.y[k] - series.error[k]}, {"high", series.y[k] + series.error[k]}});
  }
}

}  // namespace

void add_figure(Document& document, const Figure& figure, const std::string& title,
                const std::function<const Case*(const Reference&)>& case_of) {
  const bool boxes = figure.kind == Figure::Kind::Boxes;
  Grid lines{boxes ? Line{"", "samples", "least", "quartile", "median", "quartile", "greatest"}
                   : Line{"", ""}};
  Json chart{{"kind", boxes ? "boxes" : "lines"},
             {"title", title},
             {"unit", boxes ? "s" : ""},
             {"points", Json::array()}};
  std::set<double> shown;
  for (const Figure::Item& item : figure.items) {
    const Case* one = case_of(item.source);
    Line line{"not run"};
    if (one != nullptr && one->status == Status::Passed && boxes) {
      line = box_line(*one, item, chart["points"]);
    } else if (one != nullptr && one->status == Status::Passed) {
      const Series series = series_of(*one, item.source);
      if (shown.empty()) {
        shown = shown_points(series);
        lines[0] = {series.x_label};
        for (const double x : shown) lines[0].emplace_back(format_value(x, ""));
      }
      line = curve_line(series, shown);
      chart.update({{"x_axis", series.x_label.substr(0, series.x_label.find(" (times"))},
                    {"axis", figure.axis.empty() ? item.label : figure.axis}});
      add_points(series, item.label, chart["points"]);
    }
    line.insert(line.begin(), item.label);
    lines.push_back(line);
    if (figure.kind == Figure::Kind::Panels && !chart["points"].empty()) {
      chart["title"] = item.label + ", in " + title;
      document.chart(chart);
      chart["points"].clear();
    }
  }
  if (!chart["points"].empty()) document.chart(chart);
  document.table(lines);
}

void add_chart_of(Document& document, const Table& table, const std::string& title, const Lookup& lookup) {
  const bool stacked = table.chart == "stages";
  Json points = Json::array();
  for (const Row& row : table.rows) {
    const std::string label = row.label.substr(std::min(row.label.find_first_not_of(' '), row.label.size()));
    for (std::size_t k = 0; row.unit.ends_with('s') && k < row.cells.size(); ++k) {
      if (row.cells[k].measured.empty() || (stacked && table.columns[k].starts_with("Total"))) continue;
      const auto time = evaluate(row.cells[k].measured, lookup);
      if (!time || time->value <= 0) continue;
      points.push_back({{"group", stacked ? label : table.columns[k]},
                        {"series", stacked ? table.columns[k] : label},
                        {"value", time->value}});
      if (time->bounded && time->low > 0) points.back().update({{"low", time->low}, {"high", time->high}});
    }
  }
  if (!points.empty() && !table.chart.empty())
    document.chart({{"kind", table.chart}, {"title", title}, {"unit", "s"}, {"points", points}});
}

}  // namespace reprise
