// A paper as data: its tables, its claims, and the cases that test them. docs/paper-files.md gives the
// format.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "reports/claims/claim.hpp"
#include "reports/claims/expression.hpp"
#include "support/parameters.hpp"

namespace reprise {

/// A case as a paper asks for it. The parameters that it leaves out have their defaults.
struct CaseRecipe {
  std::string workload;
  std::string variant;
  Parameters parameters;
  int replicates = 0;  ///< The number of samples, where the paper fixes it.
  int threads = 0;     ///< The paper's number, if it gives one. A machine that has fewer uses all of its own.
  bool exact_threads = false;  ///< The case is a point of a sweep over threads, so no other number will do.
  std::string ran_on;    ///< The data sheet of the paper's processor, if that is not the first of its kind.
  Parameters otherwise;  ///< In a stored result that lacks the case, the one with these values stands in.
  bool is_program = false;  ///< The variant is an outside program, which runs only if the user gives it.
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

/// A way in which we do not follow the paper.
struct Departure {
  std::string label;  ///< A few words.
  std::string text;
  std::string unless;  ///< An expression. If it has a value, the result is free of the departure.
};

/// The peak rates of a processor that the paper used.
struct DataSheet {
  std::string name;
  std::string source;
  bool is_gpu = false;
  int cores = 1;  ///< Of a CPU. A thread has one core's share of the arithmetic.
  double bytes_per_s = 0;
  double fp32_flops = 0;
  double fp64_flops = 0;
  double link_bytes_per_s = 0;  ///< Between the host and a GPU.
};

/// The least work in some stages of a workload. Each count is an expression, in which $ stands for the case.
struct StepWork {
  std::string workload;
  std::vector<std::string> steps;  ///< Each as a reference spells it, such as "read+init".
  std::string bytes;
  std::string operations;
  bool fp64 = false;
  bool on_cpu = false;  ///< Even a GPU's variant takes this step on the CPU.
};

struct Experiment {
  std::string name;
  std::string title;
  std::vector<std::string> notes;
  std::optional<Table> table;
  std::optional<Figure> figure;
  std::vector<Claim> claims;
  std::vector<std::string> departures;  ///< The names of those that affect its table or figure.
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
  std::string name;     ///< What readers call it. It is the field, unless the file gives one.
  std::string subject;  ///< A sentence on what the paper is about.
  std::vector<std::pair<std::string, std::string>> terms;  ///< The paper's abbreviations, and their meanings.
  std::map<std::string, Departure> departures;
  std::vector<DataSheet> data_sheets;
  std::vector<StepWork> work;
  std::map<std::string, Size> sizes;
  std::map<std::string, CaseRecipe> cases;
  std::vector<Experiment> experiments;
  std::string file;  ///< The path of a user's own paper; empty for a built-in one.

  /// Throws InputError if the reference names no case or size.
  [[nodiscard]] CaseRecipe recipe(const Reference& reference, bool quick) const;
  /// Returns the cases of an experiment's table, figure and claims, once each.
  [[nodiscard]] std::vector<CaseRecipe> main_recipes(const Experiment& experiment, bool quick) const;
  /// Returns those of all experiments. The cases that only explain a verdict are among them.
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
