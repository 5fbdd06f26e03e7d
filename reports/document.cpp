#include "reports/document.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cmath>

#include "support/text.hpp"

namespace reprise {
namespace {

// Keys that a template might find further out are always present, if only as false.
Json to_json(const Entry& entry) {
  constexpr std::array tones{"", "good", "fair", "bad", "open"};
  Json cell{{"text", entry.text},
            {"tone", tones.at(static_cast<std::size_t>(entry.tone))},
            {"detail", entry.detail},
            {"number", false}};
  if (entry.number) {
    cell["number"] = {{"value", entry.number->value}};
    if (!entry.detail.empty())
      cell["number"].update({{"low", entry.number->low}, {"high", entry.number->high}});
  }
  return cell;
}

}  // namespace

std::string format_value(double value, const std::string& unit) {
  if (unit.ends_with('s')) return (value < 0 ? "-" : "") + format_seconds(std::abs(value));
  if (unit == "%") return fmt::format("{:.1f}%", 100 * value);
  return (value == std::floor(value) ? fmt::format("{}", value) : format_figure(value)) + unit;
}

Entry Entry::of(const Estimate& estimate, const std::string& unit) {
  Entry entry(format_value(estimate.value, unit));
  entry.number = estimate;
  if (estimate.bounded && estimate.high - estimate.low > 1e-9 * std::abs(estimate.value))
    entry.detail = format_value(estimate.low, unit) + " to " + format_value(estimate.high, unit);
  return entry;
}

void Document::heading(int level, const std::string& text, const std::string& label) {
  blocks_.push_back({{"heading",
                      {{"level", level},
                       {"text", text},
                       {"label", label.empty() ? text : label},
                       {"id", fmt::format("part-{}", blocks_.size())},
                       {fmt::format("level_{}", level), true}}}});
}

void Document::paragraph(const std::string& text, Tone tone) {
  blocks_.push_back({{"paragraph", to_json(Entry(text, tone))}});
}

void Document::list(const std::string& title, const std::vector<std::string>& items) {
  if (!items.empty()) blocks_.push_back({{"list", {{"title", title}, {"items", items}}}});
}

void Document::findings(const std::vector<Finding>& items) {
  Json all = Json::array();
  for (const auto& [verdict, text, evidence] : items)
    all.push_back({{"verdict", to_json(verdict)}, {"claim", text}, {"evidence", evidence}});
  if (!items.empty()) blocks_.push_back({{"findings", {{"items", all}}}});
}

void Document::table(const Grid& grid, const std::string& summary) {
  Json rows = Json::array();
  for (const auto& row : grid) {
    Json cells = Json::array();
    for (std::size_t k = 0; k < grid[0].size(); ++k) {
      cells.push_back(to_json(k < row.size() ? row[k] : Entry()));
      cells.back()["first"] = k == 0;
    }
    rows.push_back({{"cells", std::move(cells)}});
  }
  const Json head = rows[0]["cells"];
  rows.erase(0);
  blocks_.push_back(
      {{"table",
        {{"summary", summary}, {"columns", head.size()}, {"head", head}, {"rows", std::move(rows)}}}});
}

void Document::command(const std::vector<std::string>& words) {
  blocks_.push_back({{"command", {{"text", shell_line(words)}}}});
}

void Document::chart(const Json& description) {
  blocks_.push_back(
      {{"chart", {{"description", description.dump(-1, ' ', false, Json::error_handler_t::replace)}}}});
}

void Document::pictures(const std::vector<Preview>& previews) {
  Json items = Json::array();
  for (const Preview& preview : previews) {
    if (preview.width < 1 || preview.height < 1 ||
        std::ssize(preview.pixels) != std::int64_t{preview.width} * preview.height)
      continue;
    items.push_back({{"name", preview.name},
                     {"width", preview.width},
                     {"height", preview.height},
                     {"grey", fmt::format("{:02x}", fmt::join(preview.pixels, ""))}});
  }
  if (!items.empty()) blocks_.push_back({{"pictures", {{"items", items}}}});
}

std::string Document::render(const std::string& format) const {
  if (format == "markdown") return render_markdown(blocks_);
  if (format == "csv") return render_csv(blocks_);
  if (format == "latex") return fill_template("report.tex", {{"blocks", blocks_}});
  Json contents = Json::array();
  for (const Json& block : blocks_) {
    if (block.contains("heading") && block["heading"]["level"] == 2) contents.push_back(block["heading"]);
  }
  return fill_template("report.html", {{"blocks", blocks_},
                                       {"contents", contents},
                                       {"style", embedded_page_file("report.css")},
                                       {"vega", embedded_page_file("vega.js")},
                                       {"script", embedded_page_file("charts.js")}});
}

}  // namespace reprise
