#include "reports/paper.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <regex>
#include <set>

#include "harness/results/result_file.hpp"
#include "support/errors.hpp"
#include "support/suggestion.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

using Texts = std::vector<std::string>;

// A misspelt key must not pass for an absent one.
void only_keys(const Json& object, std::initializer_list<std::string_view> keys) {
  for (const auto& [key, value] : object.get_ref<const Json::object_t&>()) {
    if (std::ranges::count(keys, key) == 0)
      throw InputError(fmt::format("unknown key '{}'; expected {}", key, fmt::join(keys, ", ")));
  }
}

std::optional<double> optional_number(const Json& object, const char* key) {
  return object.contains(key) ? std::optional(object.at(key).get<double>()) : std::nullopt;
}

std::string parse_unit(const Json& object) {
  std::string unit = object.value("unit", "");
  if (!std::set<std::string>{"", "s", "ms", "x", "%"}.contains(unit))
    throw InputError("the unit '" + unit + "' is not s, ms, x or %");
  return unit;
}

// A row has one expression, in which $ stands for each column's key, or a list of them.
Row parse_row(const Json& row, const Texts& keys) {
  only_keys(row, {"label", "unit", "published", "measured"});
  const Json& expressions = row.at("measured");
  const Texts published = row.value("published", Texts(keys.size()));
  const Texts measured = expressions.is_array() ? expressions.get<Texts>() : Texts(keys.size(), expressions);
  Row parsed{row.at("label"), parse_unit(row), {}};
  if (published.size() != keys.size() || measured.size() != keys.size()) {
    throw InputError(fmt::format("the row '{}' needs {} values", parsed.label, keys.size()));
  }
  for (std::size_t k = 0; k < keys.size(); ++k) {
    parsed.cells.push_back({published[k], std::regex_replace(measured[k], std::regex("\\$"), keys[k])});
  }
  return parsed;
}

Table parse_table(const Json& table) {
  Table parsed;
  Texts keys;
  only_keys(table, {"columns", "rows", "chart"});
  parsed.chart = table.value("chart", "");
  if (!std::set<std::string>{"", "stages", "bars", "dots"}.contains(parsed.chart))
    throw InputError("the chart '" + parsed.chart + "' is not stages, bars or dots");
  for (const auto& [label, key] : table.at("columns").items()) {
    parsed.columns.push_back(label);
    keys.push_back(key);
  }
  for (const Json& row : table.at("rows")) parsed.rows.push_back(parse_row(row, keys));
  return parsed;
}

Figure parse_figure(const Json& figure) {
  only_keys(figure, {"boxes", "curves", "panels", "axis"});
  const char* const kind =
      figure.contains("boxes") ? "boxes" : (figure.contains("curves") ? "curves" : "panels");
  if (figure.size() != 1 + figure.count("axis") || figure.value(kind, Json()).empty())
    throw InputError("a figure needs one of boxes, curves and panels");
  Figure parsed{figure.contains("boxes")
                    ? Figure::Kind::Boxes
                    : (figure.contains("curves") ? Figure::Kind::Curves : Figure::Kind::Panels),
                {},
                figure.value("axis", "")};
  for (const auto& [label, source] : figure.at(kind).items())
    parsed.items.push_back({label, parse_reference(source)});
  return parsed;
}

Claim parse_claim(const Json& claim) {
  if (claim.contains("not_run")) {
    only_keys(claim, {"text", "not_run"});
    return {.text = claim.at("text"), .not_run = claim.at("not_run")};
  }
  only_keys(claim, {"text", "measure", "meaning", "unit", "at_least", "at_most", "neutral"});
  Claim parsed{claim.at("text"),
               claim.at("measure"),
               claim.at("meaning"),
               parse_unit(claim),
               optional_number(claim, "at_least"),
               optional_number(claim, "at_most"),
               optional_number(claim, "neutral")};
  if (!parsed.at_least && !parsed.at_most)
    throw InputError("the claim '" + parsed.text + "' needs at_least or at_most");
  if (parsed.at_least && parsed.at_most && *parsed.at_least > *parsed.at_most)
    throw InputError("the claim '" + parsed.text + "' has at_least above at_most");
  return parsed;
}

Experiment parse_experiment(const Json& experiment) {
  only_keys(experiment, {"name", "title", "notes", "table", "figure", "claims", "errata"});
  Experiment parsed{.name = experiment.at("name"),
                    .title = experiment.at("title"),
                    .notes = experiment.value("notes", Texts{}),
                    .errata = experiment.value("errata", Texts{})};
  if (experiment.contains("table")) parsed.table = parse_table(experiment.at("table"));
  if (experiment.contains("figure")) parsed.figure = parse_figure(experiment.at("figure"));
  for (const Json& claim : experiment.value("claims", Json::array()))
    parsed.claims.push_back(parse_claim(claim));
  return parsed;
}

Paper parse_document(const Json& document) {
  only_keys(document, {"field", "citation", "hardware", "sizes", "cases", "experiments"});
  Paper paper{document.at("field"), document.at("citation"), document.at("hardware"), {}, {}, {}};
  for (const auto& [name, size] : document.at("sizes").items()) {
    only_keys(size, {"paper", "quick"});
    paper.sizes[name] = {size.at("paper"), size.at("quick")};
  }
  for (const auto& [name, recipe] : document.at("cases").items()) {
    only_keys(recipe, {"workload", "variant", "parameters", "replicates"});
    const double replicates = recipe.value("replicates", 0.0);
    if (replicates < 0 || replicates > 100000 || replicates != std::floor(replicates))
      throw InputError("the case '" + name + "' needs a whole number of replicates, up to 100000");
    paper.cases[name] = {recipe.at("workload"), recipe.at("variant"),
                         recipe.value("parameters", Parameters{}), static_cast<int>(replicates)};
  }
  for (const Json& experiment : document.at("experiments"))
    paper.experiments.push_back(parse_experiment(experiment));
  static_cast<void>(paper.recipes(false));  // Checks every expression.
  return paper;
}

}  // namespace

CaseRecipe Paper::recipe(const Reference& reference, bool quick) const {
  if (!cases.contains(reference.case_name))
    throw InputError("no case is named '" + reference.case_name + "'");
  if (!sizes.contains(reference.size)) throw InputError("no size is named '" + reference.size + "'");
  CaseRecipe recipe = cases.at(reference.case_name);
  const Size& size = sizes.at(reference.size);
  for (const auto& parameter : (quick ? size.quick : size.paper).values)
    recipe.parameters.values.insert(parameter);
  return recipe;
}

std::vector<CaseRecipe> Paper::recipes(bool quick) const {
  std::vector<CaseRecipe> all;
  const auto collect = [&](const std::string& expression) {
    evaluate(expression, [&](const Reference& reference) {
      const CaseRecipe needed = recipe(reference, quick);
      if (std::ranges::count(all, needed) == 0) all.push_back(needed);
      return std::nullopt;
    });
  };
  for (const Experiment& experiment : experiments) {
    for (const Row& row : experiment.table.value_or(Table{}).rows) {
      for (const Cell& cell : row.cells) {
        if (!cell.measured.empty()) collect(cell.measured);
      }
    }
    for (const Figure::Item& item : experiment.figure.value_or(Figure{}).items)
      collect(to_string(item.source));
    for (const Claim& claim : experiment.claims) {
      if (claim.not_run.empty()) collect(claim.measure);
    }
  }
  return all;
}

Paper parse_paper(const std::string& text, const std::string& source) {
  const Json document = parse_json(text, source);
  try {
    return parse_document(document);
  } catch (const std::exception& error) {
    throw InputError(source + ": " + plain_cause(error));
  }
}

std::map<std::string, std::string>& built_in_papers() {
  static std::map<std::string, std::string> texts;
  return texts;
}

std::vector<Paper> select_papers(const std::vector<std::string>& patterns) {
  std::vector<Paper> papers;
  std::set<std::string> unmatched(patterns.begin(), patterns.end());
  Texts names;
  for (const auto& [file, text] : built_in_papers()) {
    Paper paper = parse_paper(text, file);
    names.push_back(paper.field);
    std::erase_if(paper.experiments, [&](const Experiment& experiment) {
      names.push_back(experiment.name);
      bool chosen = patterns.empty();
      for (const std::string& pattern : patterns) {
        if (!matches_glob(pattern, paper.field) && !matches_glob(pattern, experiment.name)) continue;
        chosen = true;
        unmatched.erase(pattern);
      }
      return !chosen;
    });
    if (!paper.experiments.empty()) papers.push_back(std::move(paper));
  }
  for (const std::string& pattern : unmatched) {
    if (!lower_case(pattern).ends_with(".json")) {
      throw InputError(
          fmt::format("no field or experiment matches '{}'{}", pattern, choices(pattern, names)));
    }
    papers.push_back(parse_paper(read_text_file(pattern), pattern));
    papers.back().file = pattern;
  }
  return papers;
}

}  // namespace reprise
