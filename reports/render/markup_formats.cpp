// Renders a document as HTML and as LaTeX, by turning its blocks into the values of the templates in page/.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/results/json.hpp"
#include "reports/render/document.hpp"
#include "reports/render/templates.hpp"

namespace reprise {
namespace {

// A template looks for a missing key in the enclosing sections, so every key is present even if it is empty.
Json values_of(const Entry& entry) {
  constexpr std::array tones{"", "good", "fair", "bad", "open", "more", "less", "gone"};
  return {{"text", entry.text},
          {"tone", tones.at(static_cast<std::size_t>(entry.tone))},
          {"detail", entry.detail},
          {"link", entry.link},
          {"number", entry.number.has_value()}};
}

template <class T>
void put(Json& object, const char* key, const std::optional<T>& value) {
  if (value) object[key] = *value;
}

Json points_of(const Chart& chart) {
  Json points = Json::array();
  for (const Chart::Point& point : chart.points) {
    Json& values = points.emplace_back();
    put(values, "group", point.group);
    values["series"] = point.series;
    put(values, "x", point.x);
    values["value"] = point.value;
    put(values, "tip", point.tooltip);
    put(values, "link", point.link);
    if (!point.interval) continue;
    values["low"] = point.interval->first;
    values["high"] = point.interval->second;
  }
  for (const auto& [group, five] : chart.boxes)
    points.push_back({{"group", group},
                      {"low", five[0]},
                      {"first", five[1]},
                      {"value", five[2]},
                      {"third", five[3]},
                      {"high", five[4]}});
  return points;
}

// Each block is an object with one key, which names its section of the template.

Json block_of(const Document::Heading& heading) {
  return {{"heading",
           {{"level", heading.level},
            {"text", heading.text},
            {"label", heading.label},
            {"id", heading.anchor},
            {"folded", heading.folded},
            {fmt::format("level_{}", heading.level), true}}}};
}

Json block_of(const Document::Paragraph& paragraph) { return {{"paragraph", values_of(paragraph.entry)}}; }

Json block_of(const Document::List& list) {
  return {{"list", {{"title", list.title}, {"items", list.items}}}};
}

Json block_of(const Document::Findings& findings) {
  Json items = Json::array();
  for (const auto& [verdict, text, evidence, anchor] : findings)
    items.push_back(
        {{"verdict", values_of(verdict)}, {"claim", text}, {"evidence", evidence}, {"id", anchor}});
  return {{"findings", {{"items", items}}}};
}

Json block_of(const Document::Table& table) {
  Json rows = Json::array();
  for (const auto& row : table.grid) {
    Json cells = Json::array();
    for (const Entry& cell : row) {
      cells.push_back(values_of(cell));
      cells.back()["first"] = cells.size() == 1;
      cells.back()["column"] = table.grid[0][cells.size() - 1].text;
    }
    rows.push_back({{"cells", std::move(cells)}});
  }
  const Json head = rows[0]["cells"];
  rows.erase(0);
  return {
      {"table",
       {{"summary", table.summary}, {"columns", head.size()}, {"head", head}, {"rows", std::move(rows)}}}};
}

Json block_of(const Document::Command& command) { return {{"command", {{"text", command.line}}}}; }

Json block_of(const Chart& chart) {
  Json description{{"kind", chart.kind}, {"title", chart.title}};
  // The points follow the unit if there is one, and otherwise come last.
  if (chart.unit) description.update({{"unit", *chart.unit}, {"points", nullptr}});
  put(description, "x_axis", chart.x_axis);
  put(description, "axis", chart.axis);
  put(description, "limit", chart.limit);
  description["points"] = points_of(chart);
  for (const auto& [at, label] : chart.markers)
    description["markers"].push_back({{"at", at}, {"label", label}});
  return {{"chart", {{"kind", chart.kind}, {"description", to_compact_text(description)}}}};
}

Json block_of(const Document::Pictures& pictures) {
  Json items = Json::array();
  for (const Preview& preview : pictures)
    items.push_back({{"name", preview.name},
                     {"width", preview.width},
                     {"height", preview.height},
                     {"grey", fmt::format("{:02x}", fmt::join(preview.pixels, ""))}});
  return {{"pictures", {{"items", items}}}};
}

Json blocks_of(const Document& document) {
  Json blocks = Json::array();
  for (const Document::Block& block : document.blocks())
    blocks.push_back(std::visit([](const auto& content) { return block_of(content); }, block));
  return blocks;
}

}  // namespace

std::string render_html(const Document& document) {
  Json flat = blocks_of(document);
  Json blocks = Json::array();
  Json contents = Json::array();
  std::vector<int> folded_levels;
  // A folded section ends at the next heading that is not below its own.
  const auto end_sections = [&](int level) {
    for (; !folded_levels.empty() && folded_levels.back() >= level; folded_levels.pop_back())
      blocks.push_back({{"end_of_fold", true}});
  };
  for (std::size_t k = 0; k < flat.size(); ++k) {
    if (const auto* const heading = std::get_if<Document::Heading>(&document.blocks()[k])) {
      end_sections(heading->level);
      if (heading->folded) folded_levels.push_back(heading->level);
      if (heading->anchor.empty()) flat[k]["heading"]["id"] = fmt::format("part-{}", k);
      if (heading->level == 2) contents.push_back(flat[k]["heading"]);
    }
    blocks.push_back(std::move(flat[k]));
  }
  end_sections(0);
  return fill_template("report.html", {{"blocks", std::move(blocks)},
                                       {"contents", contents},
                                       {"style", embedded_page_file("report.css")},
                                       {"vega", embedded_page_file("vega.js")},
                                       {"layout", embedded_page_file("layout.js")},
                                       {"script", embedded_page_file("charts.js")}});
}

std::string render_latex(const Document& document) {
  return fill_template("report.tex", {{"blocks", blocks_of(document)}});
}

}  // namespace reprise
