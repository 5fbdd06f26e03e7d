// What a report says, apart from its format. All of its text is plain: each format escapes it.
#pragma once

#include "harness/results/result_file.hpp"
#include "reports/expression.hpp"

namespace reprise {

/// How the page colours and marks a word.
enum class Tone : char { None, Good, Fair, Bad, Open };

struct Entry {
  Entry(std::string words = "", Tone own = Tone::None) : text(std::move(words)), tone(own) {}
  Entry(const char* words) : text(words) {}

  /// A measurement in `unit`, which is "s", "ms", "x", "%" or empty, with its interval if it has one.
  static Entry of(const Estimate& estimate, const std::string& unit);
  static Entry of(double exact, const std::string& unit) { return of({exact, exact, exact}, unit); }
  static Entry of(const Timing& timing) {
    return of({timing.median, timing.low, timing.high, !timing.extremes}, "s");
  }

  std::string text;
  Tone tone = Tone::None;
  std::string detail;  ///< Shown smaller.
  std::optional<Estimate> number;
};

std::string format_value(double value, const std::string& unit);

/// The first row is the heading.
using Grid = std::vector<std::vector<Entry>>;

class Document {
 public:
  /// `label`, if given, stands for it in the page's contents.
  void heading(int level, const std::string& text, const std::string& label = "");
  void paragraph(const std::string& text, Tone tone = Tone::None);
  /// Nothing, if there are no items.
  void list(const std::string& title, const std::vector<std::string>& items);
  struct Finding {
    Entry verdict;
    std::string text;
    std::string evidence;
  };
  void findings(const std::vector<Finding>& items);
  /// With a `summary`, the page shows it only on request.
  void table(const Grid& grid, const std::string& summary = "");
  /// A shell command, given as its words.
  void command(const std::vector<std::string>& words);

  // Only the page shows these. page/charts.js describes a chart.
  void chart(const Json& description);
  void pictures(const std::vector<Preview>& previews);

  /// "html", "markdown", "csv" or "latex".
  [[nodiscard]] std::string render(const std::string& format) const;

 private:
  Json blocks_ = Json::array();
};

/// Fills a Mustache template of page/, escaping for the language that its name ends in.
std::string fill_template(const std::string& name, const Json& values);

/// With spaces for its control characters.
std::string on_one_line(std::string text);

std::string render_markdown(const Json& blocks);
std::string render_csv(const Json& blocks);

/// A file of page/, or "vega.js", from inside the program.
std::string_view embedded_page_file(const std::string& name);

}  // namespace reprise
