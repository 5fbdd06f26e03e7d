// Reads a paper's file, which docs/extending.md describes.
#include <fmt/format.h>

#include <algorithm>

#include <cmath>

#include "reports/claims/paper.hpp"
#include "reports/common/checked_json.hpp"
#include "reprise/errors.hpp"
#include "support/suggestion.hpp"

namespace reprise {
namespace {

using Texts = std::vector<std::string>;

std::optional<double> number_in(const CheckedJson& object, const char* key) {
  return object.has(key) ? std::optional(object.at(key).number()) : std::nullopt;
}

Texts texts_in(const CheckedJson& object, const char* key, const Texts& otherwise = {}) {
  if (!object.has(key)) return otherwise;
  Texts texts;
  for (const CheckedJson& element : object.at(key).elements()) texts.push_back(element.text());
  return texts;
}

// Reads one of `words`. An absent key gives an empty string.
std::string word_in(const CheckedJson& object, const char* key, const Texts& words) {
  std::string word = object.has(key) ? object.at(key).text() : "";
  if (!word.empty() && std::ranges::count(words, word) == 0)
    object.at(key).reject("cannot be '" + word + "'" + choices(word, words));
  return word;
}

std::string unit_in(const CheckedJson& object) { return word_in(object, "unit", {"s", "ms", "x", "%"}); }

Parameters parse_parameters(const CheckedJson& object) {
  Parameters parameters;
  for (const std::string& name : object.keys()) parameters.values[name] = object.at(name).parameter();
  return parameters;
}

std::string with_column_key(const std::string& expression, const std::string& key) {
  std::string filled;
  for (const char c : expression) filled += c == '$' ? key : std::string(1, c);
  return filled;
}

// Calls `action`, and adds the file and the key of `place` to any InputError that it throws.
auto at_place(const CheckedJson& place, auto action) {
  try {
    return action();
  } catch (const InputError& error) {
    place.reject(error.what());
  }
}

// Reads one file. The sizes and cases come first, so that each expression is checked where it stands.
class PaperReader {
 public:
  Paper read(const CheckedJson& file) && {
    file.allow_keys({"field", "citation", "hardware", "sizes", "cases", "experiments"});
    paper_ = {.field = file.at("field").text(),
              .citation = file.at("citation").text(),
              .hardware = file.at("hardware").text()};
    for (const std::string& name : file.at("sizes").keys()) {
      const CheckedJson size = file.at("sizes").at(name);
      size.allow_keys({"paper", "quick"});
      paper_.sizes[name] = {.paper = parse_parameters(size.at("paper")),
                            .quick = parse_parameters(size.at("quick"))};
    }
    for (const std::string& name : file.at("cases").keys())
      paper_.cases[name] = recipe(file.at("cases").at(name));
    for (const CheckedJson& one : file.at("experiments").elements())
      paper_.experiments.push_back(experiment(one));
    return std::move(paper_);
  }

 private:
  static CaseRecipe recipe(const CheckedJson& object) {
    object.allow_keys({"workload", "variant", "parameters", "replicates"});
    const double replicates = number_in(object, "replicates").value_or(0);
    if (replicates < 0 || replicates > 100000 || replicates != std::floor(replicates))
      object.reject("needs a whole number of replicates, up to 100000");
    return {.workload = object.at("workload").text(),
            .variant = object.at("variant").text(),
            .parameters = object.has("parameters") ? parse_parameters(object.at("parameters")) : Parameters{},
            .replicates = static_cast<int>(replicates)};
  }

  void check(const std::string& expression, const CheckedJson& place) const {
    const Lookup knows = [&](const Reference& reference) {
      static_cast<void>(paper_.recipe(reference, /*quick=*/false));
      return std::nullopt;
    };
    at_place(place, [&] { return evaluate(expression, knows); });
  }

  // A row has one expression, in which $ stands for each column's key, or a list of them.
  [[nodiscard]] Row row(const CheckedJson& object, const Texts& keys) const {
    object.allow_keys({"label", "unit", "published", "measured"});
    const CheckedJson expressions = object.at("measured");
    const Texts published = texts_in(object, "published", Texts(keys.size()));
    const Texts measured =
        expressions.is_list() ? texts_in(object, "measured") : Texts(keys.size(), expressions.text());
    if (published.size() != keys.size() || measured.size() != keys.size())
      object.reject(fmt::format("needs {} values, one for each column", keys.size()));
    Row parsed{.label = object.at("label").text(), .unit = unit_in(object)};
    for (std::size_t k = 0; k < keys.size(); ++k) {
      parsed.cells.push_back({.published = published[k], .measured = with_column_key(measured[k], keys[k])});
      if (!parsed.cells.back().measured.empty()) check(parsed.cells.back().measured, expressions);
    }
    return parsed;
  }

  [[nodiscard]] Table table(const CheckedJson& object) const {
    object.allow_keys({"columns", "rows", "chart"});
    Table parsed{.columns = object.at("columns").keys(),
                 .chart = word_in(object, "chart", {"stages", "bars", "dots"})};
    Texts keys;
    for (const std::string& label : parsed.columns) keys.push_back(object.at("columns").at(label).text());
    for (const CheckedJson& one : object.at("rows").elements()) parsed.rows.push_back(row(one, keys));
    return parsed;
  }

  [[nodiscard]] Figure figure(const CheckedJson& object) const {
    static const std::map<std::string, Figure::Kind> kinds{
        {"boxes", Figure::Kind::Boxes}, {"curves", Figure::Kind::Curves}, {"panels", Figure::Kind::Panels}};
    object.allow_keys({"boxes", "curves", "panels", "axis"});
    Texts given = object.keys();
    std::erase(given, "axis");
    if (given.size() != 1 || object.at(given[0]).keys().empty())
      object.reject("needs one of boxes, curves and panels");
    Figure parsed{.kind = kinds.at(given[0]), .axis = object.has("axis") ? object.at("axis").text() : ""};
    for (const std::string& label : object.at(given[0]).keys()) {
      const CheckedJson source = object.at(given[0]).at(label);
      const std::string text = source.text();
      check(text, source);
      parsed.items.push_back(
          {.label = label, .source = at_place(source, [&] { return parse_reference(text); })});
    }
    return parsed;
  }

  [[nodiscard]] Claim claim(const CheckedJson& object) const {
    if (object.has("not_run")) {
      object.allow_keys({"text", "not_run"});
      if (object.at("not_run").text().empty()) object.at("not_run").reject("needs the reason");
      return {.text = object.at("text").text(), .not_run = object.at("not_run").text()};
    }
    object.allow_keys({"text", "measure", "meaning", "unit", "at_least", "at_most", "neutral"});
    Claim parsed{.text = object.at("text").text(),
                 .measure = object.at("measure").text(),
                 .meaning = object.at("meaning").text(),
                 .unit = unit_in(object),
                 .at_least = number_in(object, "at_least"),
                 .at_most = number_in(object, "at_most"),
                 .neutral = number_in(object, "neutral")};
    if (!parsed.at_least && !parsed.at_most) object.reject("needs at_least or at_most");
    if (parsed.at_least && parsed.at_most && *parsed.at_least > *parsed.at_most)
      object.reject("has at_least above at_most");
    check(parsed.measure, object.at("measure"));
    return parsed;
  }

  [[nodiscard]] Experiment experiment(const CheckedJson& object) const {
    object.allow_keys({"name", "title", "notes", "table", "figure", "claims", "errata"});
    Experiment parsed{.name = object.at("name").text(),
                      .title = object.at("title").text(),
                      .notes = texts_in(object, "notes"),
                      .errata = texts_in(object, "errata")};
    if (object.has("table")) parsed.table = table(object.at("table"));
    if (object.has("figure")) parsed.figure = figure(object.at("figure"));
    if (object.has("claims")) {
      for (const CheckedJson& one : object.at("claims").elements()) parsed.claims.push_back(claim(one));
    }
    return parsed;
  }

  Paper paper_;
};

}  // namespace

Paper parse_paper(const std::string& text, const std::string& source) {
  return PaperReader().read(CheckedJson::parse(text, source));
}

}  // namespace reprise
