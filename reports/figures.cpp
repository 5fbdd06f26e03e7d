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

using Line = std::vector<std::string>;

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

// On a scale of its own, from the least sample to the greatest.
std::string sketch(const std::array<double, 5>& box) {
  constexpr int width = 24;
  const auto place = [&](int k) {
    return box[4] > box[0] ? std::lround(width * (box[k] - box[0]) / (box[4] - box[0])) : width / 2;
  };
  std::string drawn(width + 1, '-');
  std::fill(drawn.begin() + place(1), drawn.begin() + place(3) + 1, '=');
  drawn[place(2)] = '#';
  return '`' + drawn + '`';
}

[[noreturn]] void refuse(const Reference& source, const char* kind) {
  throw InputError(
      fmt::format("{} is no {} of that case; its result is kept, so mend the paper and use --resume",
                  to_string(source), kind));
}

Line box_line(const Case& one, const Reference& source) {
  const auto timing = one.time_of(source.quantities);
  if (!timing) refuse(source, "time");
  const auto box = quartiles(timing->samples);
  Line line{std::to_string(timing->samples.size())};
  for (const double seconds : box) line.push_back(format_seconds(seconds));
  line.push_back(sketch(box));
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
    if (at < series.error.size()) {
      line.push_back(fmt::format("{:.3g} ± {:.2g}", series.y[at], series.error[at]));
    } else {
      line.push_back(at == series.x.size() ? "" : fmt::format("{:.7g}", series.y[at]));
    }
  }
  return line;
}

}  // namespace

std::string render_figure(const Figure& figure, const std::function<const Case*(const Reference&)>& case_of) {
  const bool boxes = figure.kind == Figure::Kind::Boxes;
  std::vector<Line> lines{
      boxes ? Line{"", "samples", "least", "quartile", "median", "quartile", "greatest", "shape"}
            : Line{"", ""}};
  std::set<double> points;
  for (const auto& [label, source] : figure.items) {
    const Case* one = case_of(source);
    Line line{"not run"};
    if (one != nullptr && one->status == Status::Passed) {
      if (!boxes && points.empty()) {
        const Series first = series_of(*one, source);
        points = shown_points(first);
        lines[0] = {first.x_label};
        for (const double x : points)
          lines[0].push_back(x == std::floor(x) ? fmt::to_string(x) : format_figure(x));
      }
      line = boxes ? box_line(*one, source) : curve_line(series_of(*one, source), points);
    }
    line.insert(line.begin(), label);
    lines.push_back(line);
  }
  for (Line& line : lines) line.resize(lines[0].size());
  return format_table(lines);
}

}  // namespace reprise
