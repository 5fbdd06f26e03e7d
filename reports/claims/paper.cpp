#include "reports/claims/paper.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "harness/results/case.hpp"
#include "reprise/errors.hpp"
#include "support/files.hpp"
#include "support/suggestion.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

std::vector<std::string> main_expressions(const Experiment& experiment) {
  std::vector<std::string> expressions;
  for (const Row& row : experiment.table.value_or(Table{}).rows) {
    for (const Cell& cell : row.cells) expressions.push_back(cell.measured);
  }
  for (const Figure::Item& item : experiment.figure.value_or(Figure{}).items)
    expressions.push_back(to_string(item.source));
  for (const Claim& claim : experiment.claims) expressions.push_back(claim.measure.expression);
  return expressions;
}

void add_recipes(std::vector<CaseRecipe>& all, const Paper& paper,
                 const std::vector<std::string>& expressions, bool quick) {
  for (const std::string& expression : expressions) {
    if (expression.empty()) continue;
    for (const Reference& reference : references_in(expression)) {
      const CaseRecipe needed = paper.recipe(reference, quick);
      if (std::ranges::count(all, needed) == 0) all.push_back(needed);
    }
  }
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
  // A case that has the whole GPU is stored without this parameter.
  std::erase_if(recipe.parameters.values, [](const auto& parameter) {
    return parameter.first == multiprocessors_parameter && to_string(parameter.second) == "all";
  });
  return recipe;
}

std::vector<CaseRecipe> Paper::main_recipes(const Experiment& experiment, bool quick) const {
  std::vector<CaseRecipe> all;
  add_recipes(all, *this, main_expressions(experiment), quick);
  return all;
}

std::vector<CaseRecipe> Paper::recipes(bool quick) const {
  std::vector<CaseRecipe> all;
  for (const Experiment& experiment : experiments) {
    add_recipes(all, *this, main_expressions(experiment), quick);
    for (const Claim& claim : experiment.claims)
      add_recipes(all, *this, claim.explaining_expressions(), quick);
  }
  return all;
}

std::map<std::string, std::string>& built_in_papers() {
  static std::map<std::string, std::string> texts;
  return texts;
}

std::vector<Paper> select_papers(const std::vector<std::string>& patterns) {
  std::vector<Paper> papers;
  std::set<std::string> unmatched(patterns.begin(), patterns.end());
  std::vector<std::string> names;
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
