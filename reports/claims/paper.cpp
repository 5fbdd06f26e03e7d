#include "reports/claims/paper.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "reprise/errors.hpp"
#include "support/files.hpp"
#include "support/suggestion.hpp"
#include "support/text.hpp"

namespace reprise {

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
