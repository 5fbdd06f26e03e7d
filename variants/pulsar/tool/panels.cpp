#include "variants/pulsar/tool/panels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/locale/encoding_utf.hpp>
#include <cmath>

namespace reprise::pulsar {
namespace {

// Round numbers, from three to seven of them.
std::vector<double> ticks_of(const Axis& axis) {
  const double range = axis.high - axis.low;
  if (!(range > 0) || !std::isfinite(range)) return {};
  const double unit = std::pow(10, std::floor(std::log10(range / 3)));
  const double step = unit * (range / unit > 15 ? 5 : (range / unit > 7 ? 2 : 1));
  std::vector<double> ticks;
  for (auto k = std::llround(std::ceil(axis.low / step)); static_cast<double>(k) * step <= axis.high; ++k)
    ticks.push_back(static_cast<double>(k) * step);
  return ticks;
}

}  // namespace

std::string svg_text(double x, double y, const std::string& text, const char* anchor) {
  std::string escaped;
  for (const char32_t letter : boost::locale::conv::utf_to_utf<char32_t>(text)) {
    const bool is_plain = letter >= ' ' && letter <= '~' && letter != '<' && letter != '>' && letter != '&';
    escaped += is_plain ? std::string(1, static_cast<char>(letter))
                        : fmt::format("&#{};", std::max<std::uint32_t>(letter, ' '));
  }
  return fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" text-anchor=\"{}\">{}</text>\n", x, y, anchor, escaped);
}

std::string svg_page(const std::string& comment, int width, int height, const std::string& content) {
  return fmt::format(
      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0}\" height=\"{1}\" viewBox=\"0 0 {0} {1}\" "
      "font-family=\"sans-serif\" font-size=\"14\">{2}\n<rect width=\"{0}\" height=\"{1}\" "
      "fill=\"white\"/>\n{3}</svg>\n",
      width, height, comment, content);
}

std::string Panel::frame(const Axis& across, const Axis& up, bool has_scale) const {
  const int bottom = top + height;
  std::string lines = fmt::format("M{} {}h{}v{}h-{}z", left, top, width, height, width);
  std::string labels = svg_text(left + width / 2.0, bottom + 38, across.title) +
                       fmt::format("<g transform=\"translate({} {}) rotate(-90)\">{}</g>", left - 50,
                                   top + height / 2, svg_text(0, 0, up.title));
  for (const double tick : ticks_of(across)) {
    const double x = left + width * (tick - across.low) / (across.high - across.low);
    lines += fmt::format("M{:.1f} {}v5", x, bottom);
    labels += svg_text(x, bottom + 20, fmt::format("{:g}", tick));
  }
  for (const double tick : has_scale ? ticks_of(up) : std::vector<double>()) {
    const double y = bottom - height * (tick - up.low) / (up.high - up.low);
    lines += fmt::format("M{} {:.1f}h-5", left, y);
    labels += svg_text(left - 8, y + 5, fmt::format("{:g}", tick), "end");
  }
  return fmt::format("<path d=\"{}\" fill=\"none\" stroke=\"black\"/>\n{}", lines, labels);
}

std::string Panel::curve(const Axis& across, const std::string& title, const std::vector<double>& values,
                         bool has_scale) const {
  const auto [lowest, highest] = std::ranges::minmax(values);
  const double margin = highest > lowest ? (highest - lowest) / 20 : 1;
  const Axis up{title, lowest - margin, highest + margin};
  std::string points;
  for (double k = 0; const double value : values) {
    points += fmt::format("{:.1f},{:.1f} ", left + width * k++ / static_cast<double>(values.size() - 1),
                          top + height * (up.high - value) / (up.high - up.low));
  }
  return fmt::format("<polyline points=\"{}\" fill=\"none\" stroke=\"#0072b2\" stroke-width=\"1.5\"/>\n",
                     points) +
         frame(across, up, has_scale);
}

std::string Panel::shades(const Axis& across, const Axis& up,
                          const std::vector<std::vector<double>>& rows) const {
  std::vector<double> all;
  for (const std::vector<double>& row : rows) all.insert(all.end(), row.begin(), row.end());
  std::ranges::sort(all);
  const double white = all[all.size() / 10];
  const double black = all[all.size() - 1 - all.size() / 500];
  std::array<std::string, 16> cells;  // One path for each grey.
  for (std::size_t y = 0; y < rows.size() && black > white; ++y) {
    for (std::size_t x = 0; x < rows[y].size(); ++x) {
      const double darkness = std::clamp((rows[y][x] - white) / (black - white), 0.0, 1.0);
      cells[std::lround(15 * (1 - darkness))] += fmt::format("M{} {}h1v1h-1z", x, rows.size() - 1 - y);
    }
  }
  std::string text = fmt::format(
      "<g transform=\"translate({} {}) scale({:g} {:g})\" shape-rendering=\"crispEdges\">\n", left, top,
      width / static_cast<double>(rows[0].size()), height / static_cast<double>(rows.size()));
  for (std::size_t grey = 0; grey + 1 < cells.size(); ++grey)
    text += fmt::format("<path fill=\"#{0:x}{0:x}{0:x}\" d=\"{1}\"/>\n", grey, cells[grey]);
  return text + "</g>\n" + frame(across, up, true);
}

}  // namespace reprise::pulsar
