// Markdown, which must also read well on a terminal, and CSV.
#include <fmt/format.h>

#include "reports/document.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

bool is_blank(const Json& text) { return text.get_ref<const std::string&>().empty(); }

std::string for_markdown(const Json& value) {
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

std::string markdown_table(const Json& table) {
  std::vector<std::vector<std::string>> lines;
  const auto add = [&](const Json& cells) {
    auto& line = lines.emplace_back();
    for (const Json& cell : cells) {
      const std::string detail = for_markdown(cell["detail"]);
      line.push_back(for_markdown(cell["text"]) + (detail.empty() ? "" : " (" + detail + ")"));
    }
  };
  add(table["head"]);
  for (const Json& row : table["rows"]) add(row["cells"]);
  return (is_blank(table["summary"]) ? "" : for_markdown(table["summary"]) + ":\n\n") + format_table(lines);
}

std::string markdown_block(const std::string& kind, const Json& block) {
  if (kind == "heading")
    return fmt::format("{} {}\n", std::string(block["level"].get<int>(), '#'), for_markdown(block["text"]));
  if (kind == "paragraph") return for_markdown(block["text"]) + '\n';
  if (kind == "table") return markdown_table(block);
  if (kind == "command") return "```sh\n" + on_one_line(block["text"]) + "\n```\n";
  std::string text;
  if (kind == "list") {
    if (!is_blank(block["title"])) text = for_markdown(block["title"]) + "\n\n";
    for (const Json& item : block["items"]) text += "- " + for_markdown(item) + '\n';
  } else if (kind == "findings") {
    for (const Json& item : block["items"])
      text += fmt::format("- **{}**: {}\n  {}\n", for_markdown(item["verdict"]["text"]),
                          for_markdown(item["claim"]), for_markdown(item["evidence"]));
  }
  return text;
}

// A spreadsheet runs a cell that starts like a formula, quoted or not, unless an apostrophe comes first.
std::string for_csv(const std::string& value) {
  const std::string text = on_one_line(value);
  const auto start = text.find_first_not_of(' ');
  std::string cell =
      start != std::string::npos && std::string_view("=+-@").find(text[start]) != std::string_view::npos
          ? "\"'"
          : "\"";
  for (const char c : text) cell += c == '"' ? "\"\"" : std::string(1, c);
  return cell + '"';
}

}  // namespace

std::string on_one_line(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  return text;
}

std::string render_markdown(const Json& blocks) {
  std::string text;
  for (const Json& block : blocks) {
    const std::string part = markdown_block(block.begin().key(), block.front());
    if (!part.empty()) text += (text.empty() ? "" : "\n") + part;
  }
  return text;
}

// One line for each cell, so that all tables share their columns.
std::string render_csv(const Json& blocks) {
  std::string text = "section,table,line,row,column,text,value,low,high\r\n";
  std::string section;
  int tables = 0;
  for (const Json& block : blocks) {
    if (block.contains("heading")) section = block["heading"]["text"];
    if (!block.contains("table")) continue;
    const Json& table = block["table"];
    ++tables;
    std::string label;
    for (std::size_t line = 0; line < table["rows"].size(); ++line) {
      const Json& cells = table["rows"][line]["cells"];
      const std::string detail = cells[0]["detail"];
      if (!is_blank(cells[0]["text"]))
        label = cells[0]["text"].get<std::string>() + (detail.empty() ? "" : "; " + detail);
      // A second column with no heading goes on with the row's name.
      const bool has_two_labels = cells.size() > 2 && is_blank(table["head"][1]["text"]);
      const std::string row = has_two_labels ? label + "; " + cells[1]["text"].get<std::string>() : label;
      for (std::size_t k = has_two_labels ? 2 : 1; k < cells.size(); ++k) {
        if (is_blank(cells[k]["text"])) continue;
        const auto number = [&](const char* key) {
          return cells[k]["number"].contains(key) && std::isfinite(cells[k]["number"][key].get<double>())
                     ? cells[k]["number"][key].dump()
                     : "";
        };
        text += fmt::format("{},{},{},{},{},{},{},{},{}\r\n", for_csv(section), tables, line + 1,
                            for_csv(row), for_csv(table["head"][k]["text"]), for_csv(cells[k]["text"]),
                            number("value"), number("low"), number("high"));
      }
    }
  }
  return text;
}

}  // namespace reprise
