// A paper as data: its tables, its claims, and the cases that test them. docs/extending.md gives the
// format.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "reports/claims/expression.hpp"
#include "support/parameters.hpp"

namespace reprise {

/// A case as a paper asks for it. The parameters that it leaves out have their defaults.
struct CaseRecipe {
  std::string workload;
  std::string variant;
  Parameters parameters;
  int replicates = 0;  ///< The number of samples, where the paper fixes it.
  bool operator==(const CaseRecipe&) const = default;
};

struct Cell {
  std::string published;  ///< As printed; empty if the paper has no figure.
  std::string measured;   ///< An expression; empty for a blank.
};

struct Row {
  std::string label;
  std::string unit;  ///< "s", "ms", "x", "%" or none. Measured times are in seconds either way.
  std::vector<Cell> cells;
};

struct Table {
  std::vector<std::string> columns;
  std::vector<Row> rows;
  std::string chart;  ///< How its times are drawn: "stages", "bars", "dots", or empty for not at all.
};

struct Figure {
  enum class Kind : char {
    Boxes,   ///< Each item is a time, whose samples make a box.
    Curves,  ///< Each item is one of a case's series.
    Panels,  ///< Like Curves, but each item has axes of its own.
  };
  struct Item {
    std::string label;
    Reference source;
  };

  Kind kind = Kind::Boxes;
  std::vector<Item> items;
  std::string axis;  ///< What the curves' values are.
};

struct Claim {
  std::string text;
  std::string measure;  ///< An expression.
  std::string meaning;  ///< The expression in words.
  std::string unit;
  std::optional<double> at_least;
  std::optional<double> at_most;
  std::optional<double> neutral;  ///< The value that means no effect, if the claim is of an effect.
  std::string not_run;            ///< Why it cannot be tested, for a claim with no measure.
};

struct Experiment {
  std::string name;
  std::string title;
  std::vector<std::string> notes;
  std::optional<Table> table;
  std::optional<Figure> figure;
  std::vector<Claim> claims;
  std::vector<std::string> errata;
};

struct Paper {
  struct Size {
    Parameters paper;
    Parameters quick;
  };

  std::string field;
  std::string citation;
  std::string hardware;
  std::map<std::string, Size> sizes;
  std::map<std::string, CaseRecipe> cases;
  std::vector<Experiment> experiments;
  std::string file;  ///< The path of a user's own paper; empty for a built-in one.

  /// Throws InputError if the reference names no case or size.
  [[nodiscard]] CaseRecipe recipe(const Reference& reference, bool quick) const;
  /// Returns every case that the experiments refer to, once each.
  [[nodiscard]] std::vector<CaseRecipe> recipes(bool quick) const;
};

/// Throws InputError, naming `source`, for a missing or unknown key or a faulty expression.
Paper parse_paper(const std::string& text, const std::string& source);

/// Returns the built-in papers, each with only those experiments whose name or field matches a pattern. With
/// no patterns, it returns everything. A pattern that ends in ".json" names a user's own paper. Throws
/// InputError if a pattern matches nothing.
std::vector<Paper> select_papers(const std::vector<std::string>& patterns);

/// The text of each built-in paper, by its file name. cmake/program.cmake adds them at start-up.
std::map<std::string, std::string>& built_in_papers();

}  // namespace reprise
