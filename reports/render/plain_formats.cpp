// Renders a document as Markdown, which must also read well on a terminal, and as CSV.
#include <fmt/format.h>

#include <cmath>

#include "harness/results/json_fwd.hpp"
#include "reports/common/one_line.hpp"
#include "reports/render/document.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

std::string for_markdown(const std::string& value) {
  const std::string text = on_one_line(value);
  const auto is_letter = [&](std::size_t k) {
    return k < text.size() && std::isalnum(static_cast<unsigned char>(text[k])) != 0;
  };
  std::string escaped;
  for (std::size_t k = 0; k < text.size(); ++k) {
    // An underscore within a word is no emphasis.
    const bool is_markup = text[k] == '_'
                               ? !is_letter(k - 1) || !is_letter(k + 1)
                               : std::string_view("\\`*[]<>|&~#$").find(text[k]) != std::string_view::npos;
    if (is_markup) escaped += '\\';
    escaped += text[k];
  }
  return escaped;
}

std::string markdown_of(const Document::Heading& heading) {
  return fmt::format("{} {}\n", std::string(heading.level, '#'), for_markdown(heading.text));
}

std::string markdown_of(const Document::Paragraph& paragraph) {
  return for_markdown(paragraph.entry.text) + '\n';
}

std::string markdown_of(const Document::List& list) {
  std::string text = list.title.empty() ? "" : for_markdown(list.title) + "\n\n";
  for (const std::string& item : list.items) text += "- " + for_markdown(item) + '\n';
  return text;
}

std::string markdown_of(const Document::Findings& findings) {
  std::string text;
  for (const Document::Finding& finding : findings) {
    text += fmt::format("- **{}**: {}\n", for_markdown(finding.verdict.text), for_markdown(finding.text));
    for (const std::string& line : finding.evidence) text += "  - " + for_markdown(line) + '\n';
  }
  return text;
}

std::string markdown_of(const Document::Table& table) {
  std::vector<std::vector<std::string>> lines;
  for (const auto& row : table.grid) {
    auto& line = lines.emplace_back();
    for (const Entry& cell : row)
      line.push_back(for_markdown(cell.text) +
                     (cell.detail.empty() ? "" : " (" + for_markdown(cell.detail) + ")"));
  }
  return (table.summary.empty() ? "" : for_markdown(table.summary) + ":\n\n") + format_table(lines);
}

std::string markdown_of(const Document::Command& command) {
  return "```sh\n" + on_one_line(command.line) + "\n```\n";
}

std::string markdown_of(const Chart& /*chart*/) { return {}; }
std::string markdown_of(const Document::Pictures& /*pictures*/) { return {}; }

// The columns "value", "low" and "high". The bounds are given only for a cell that shows a detail.
std::string csv_numbers(const Entry& cell) {
  if (!cell.number) return ",,";
  const auto show = [](double number, bool is_wanted) {
    return is_wanted && std::isfinite(number) ? to_json_number(number) : "";
  };
  return fmt::format("{},{},{}", show(cell.number->value, true), show(cell.number->low, !cell.detail.empty()),
                     show(cell.number->high, !cell.detail.empty()));
}

std::string csv_lines(const Grid& grid, const std::string& section, int table_number) {
  const std::vector<Entry>& head = grid[0];
  // A second column that has no heading continues the row's name.
  const bool has_two_labels = head.size() > 2 && head[1].text.empty();
  std::string text;
  std::string label;  // A row whose first cell is blank keeps the label of the row above.
  for (std::size_t line = 1; line < grid.size(); ++line) {
    const std::vector<Entry>& cells = grid[line];
    if (!cells[0].text.empty())
      label = cells[0].text + (cells[0].detail.empty() ? "" : "; " + cells[0].detail);
    const std::string row = has_two_labels ? label + "; " + cells[1].text : label;
    for (std::size_t k = has_two_labels ? 2 : 1; k < cells.size(); ++k) {
      if (cells[k].text.empty()) continue;
      text += fmt::format("{},{},{},{},{},{},{}\r\n", csv_cell(section), table_number, line, csv_cell(row),
                          csv_cell(head[k].text), csv_cell(cells[k].text), csv_numbers(cells[k]));
    }
  }
  return text;
}

}  // namespace

std::string render_markdown(const Document& document) {
  std::string text;
  for (const Document::Block& block : document.blocks()) {
    const std::string part = std::visit([](const auto& content) { return markdown_of(content); }, block);
    if (!part.empty()) text += (text.empty() ? "" : "\n") + part;
  }
  return text;
}

std::string csv_cell(const std::string& value) {
  const std::string text = on_one_line(value);
  const auto start = text.find_first_not_of(' ');
  std::string cell =
      start != std::string::npos && std::string_view("=+-@").find(text[start]) != std::string_view::npos
          ? "\"'"
          : "\"";
  for (const char c : text) cell += c == '"' ? "\"\"" : std::string(1, c);
  return cell + '"';
}

std::string render_csv(const Document& document) {
  std::string text = "section,table,line,row,column,text,value,low,high\r\n";
  std::string section;
  int tables = 0;
  for (const Document::Block& block : document.blocks()) {
    if (const auto* const heading = std::get_if<Document::Heading>(&block)) section = heading->text;
    if (const auto* const table = std::get_if<Document::Table>(&block))
      text += csv_lines(table->grid, section, ++tables);
  }
  return text;
}

}  // namespace reprise
