// The content of a report, independent of its format. All of its text is plain, and each format escapes it.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "harness/results/statistics.hpp"
#include "harness/results/values.hpp"

namespace reprise {

/// How the HTML page colours and marks a word.
enum class Tone : char { None, Good, Fair, Bad, Open, More, Less, Gone };

/// One cell of a table, or any other short text that has a tone.
struct Entry {
  Entry(std::string words = "", Tone own = Tone::None) : text(std::move(words)), tone(own) {}
  Entry(const char* words) : text(words) {}

  /// Shows a measurement, with its interval if it has one. `unit` is "s", "ms", "x", "%" or empty.
  static Entry of(const Estimate& estimate, const std::string& unit);
  static Entry of(double exact, const std::string& unit) { return of(Estimate::exact(exact), unit); }
  static Entry of(const Timing& timing);
  /// Shows the words `otherwise` if there is no value.
  static Entry of(std::optional<double> exact, const std::string& unit, const char* otherwise);

  std::string text;
  Tone tone = Tone::None;
  std::string detail;              ///< Shown in smaller type.
  std::string link;                ///< The anchor that the page links the text to.
  std::optional<Estimate> number;  ///< The exact figure, for CSV.
};

std::string format_value(double value, const std::string& unit);

/// The rows of a table. The first is the heading.
using Grid = std::vector<std::vector<Entry>>;

/// page/charts.js draws this, and says which fields each kind of chart uses.
struct Chart {
  struct Point {
    std::optional<std::string> group;  ///< The row of the chart.
    std::string series;                ///< Points of one series share a colour.
    std::optional<double> x;
    double value = 0;
    std::optional<std::pair<double, double>> interval;
    std::optional<std::string> tooltip;  ///< In place of the one that is made from the values.
    std::optional<std::string> link;     ///< An anchor.
  };
  /// A labelled place on an axis: a step of a history, or the height of a roofline's flat part.
  struct Marker {
    double at = 0;
    std::string label;
  };
  struct Box {
    std::string group;
    std::array<double, 5> quartiles{};
  };

  std::string
      kind;  ///< "bars", "boxes", "claims", "dots", "history", "lines", "roofline", "spread" or "stages".
  std::string title;
  std::optional<std::string> unit;
  std::optional<std::string> x_axis;
  std::optional<std::string> axis;  ///< What the values are.
  std::optional<double> limit;      ///< A line is drawn at this value. For a roofline, it is the bandwidth.
  std::vector<Point> points;
  std::vector<Box> boxes;
  std::vector<Marker> markers;
};

class Document {
 public:
  struct Heading {
    int level = 1;
    std::string text;
    std::string label;    ///< If given, the page's navigation shows it in place of `text`.
    std::string anchor;   ///< Letters, digits and hyphens, by which a link can name it.
    bool folded = false;  ///< The page shows only the heading until the reader unfolds its section.
  };
  struct Paragraph {
    Entry entry;
  };
  struct List {
    std::string title;
    std::vector<std::string> items;
  };
  struct Finding {
    Entry verdict;
    std::string text;
    std::vector<std::string> evidence;  ///< A sentence or two in each.
    std::string anchor;
  };
  struct Table {
    std::string summary;
    Grid grid;  ///< Every row is as long as the heading.
  };
  struct Command {
    std::string line;
  };
  using Findings = std::vector<Finding>;
  using Pictures = std::vector<Preview>;
  using Block = std::variant<Heading, Paragraph, List, Findings, Table, Command, Chart, Pictures>;

  Document();
  Document(const Document&) = delete;
  Document(Document&& other) noexcept;
  ~Document();

  // Each of these appends a block. A list, findings, a chart or pictures with no items append nothing.

  void heading(Heading heading);
  void heading(int level, const std::string& text) { heading({.level = level, .text = text}); }
  void paragraph(const std::string& text, Tone tone = Tone::None);
  void list(const std::string& title, const std::vector<std::string>& items);
  void findings(const Findings& items);
  /// If `summary` is given, the page shows only that until the reader unfolds the table.
  void table(Grid grid, const std::string& summary = "");
  /// Appends a shell command, given as its words.
  void command(const std::vector<std::string>& words);
  /// Only the HTML page shows charts and pictures.
  void chart(const Chart& chart);
  void pictures(Pictures previews);

  [[nodiscard]] const std::vector<Block>& blocks() const { return blocks_; }

 private:
  std::vector<Block> blocks_;
};

std::string render_html(const Document& document);
std::string render_latex(const Document& document);
std::string render_markdown(const Document& document);
/// Gives only the tables, with one line for each cell, so that all of them fit the same columns.
std::string render_csv(const Document& document);

/// Quotes a text for CSV. A spreadsheet runs a cell that starts like a formula, quoted or not, so such a text
/// gets an apostrophe first.
std::string csv_cell(const std::string& value);

}  // namespace reprise
