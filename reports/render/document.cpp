#include "reports/render/document.hpp"

#include <fmt/format.h>

#include <cmath>

#include "support/text.hpp"

namespace reprise {

std::string format_value(double value, const std::string& unit) {
  if (unit.ends_with('s')) return (value < 0 ? "-" : "") + format_seconds(std::abs(value));
  if (unit == "%") {
    const bool is_tiny = value != 0 && std::abs(value) < 0.01;
    return is_tiny ? format_figure(100 * value) + '%' : fmt::format("{:.1f}%", 100 * value);
  }
  return (value == std::floor(value) ? fmt::format("{}", value) : format_figure(value)) + unit;
}

Entry Entry::of(const Estimate& estimate, const std::string& unit) {
  Entry entry(format_value(estimate.value, unit));
  entry.number = estimate;
  if (estimate.bounded && estimate.high - estimate.low > 1e-9 * std::abs(estimate.value))
    entry.detail = format_value(estimate.low, unit) + " to " + format_value(estimate.high, unit);
  return entry;
}

Entry Entry::of(const Timing& timing) {
  return of({.value = timing.median, .low = timing.low, .high = timing.high, .bounded = !timing.extremes},
            "s");
}

Entry Entry::of(std::optional<double> exact, const std::string& unit, const char* otherwise) {
  return exact ? of(*exact, unit) : Entry(otherwise);
}

// These are defined here so that only this file compiles the destructors of all the blocks.
Document::Document() = default;
Document::Document(Document&& other) noexcept = default;
Document::~Document() = default;

void Document::heading(Heading heading) {
  if (heading.label.empty()) heading.label = heading.text;
  blocks_.emplace_back(std::move(heading));
}

void Document::paragraph(const std::string& text, Tone tone) {
  blocks_.emplace_back(Paragraph{.entry = {text, tone}});
}

void Document::list(const std::string& title, const std::vector<std::string>& items) {
  if (!items.empty()) blocks_.emplace_back(List{.title = title, .items = items});
}

void Document::findings(const Findings& items) {
  if (!items.empty()) blocks_.emplace_back(items);
}

void Document::table(Grid grid, const std::string& summary) {
  for (auto& row : grid) row.resize(grid[0].size());
  blocks_.emplace_back(Table{.summary = summary, .grid = std::move(grid)});
}

void Document::command(const std::vector<std::string>& words) {
  blocks_.emplace_back(Command{.line = shell_line(words)});
}

void Document::chart(const Chart& chart) {
  if (!chart.points.empty() || !chart.boxes.empty()) blocks_.emplace_back(chart);
}

void Document::pictures(Pictures previews) {
  std::erase_if(previews, [](const Preview& preview) {
    return preview.width < 1 || preview.height < 1 ||
           std::ssize(preview.pixels) != std::int64_t{preview.width} * preview.height;
  });
  if (!previews.empty()) blocks_.emplace_back(std::move(previews));
}

}  // namespace reprise
