// A small paper, and cases with chosen times for it.
#pragma once

#include "reports/render/report.hpp"
#include "tests/support/program.hpp"

namespace reprise::test {

inline const std::string paper_text = R"({"field": "f", "citation": "c", "hardware": "h",
  "sizes": {"big": {"paper": {"n": 100}, "quick": {"n": 10}}},
  "cases": {"slow": {"workload": "w", "variant": "serial"}, "fast": {"workload": "w", "variant": "cuda"}},
  "experiments": [{"name": "e", "title": "t", "errata": ["a slip"],
    "table": {"columns": {"All": "total", "Parts": "a+b"},
              "rows": [{"label": "Speedup", "unit": "x", "published": ["3.50", ""], "measured": "slow@big[$] / fast@big[$]"}]},
    "claims": [{"text": "It is faster.", "meaning": "the speedup", "measure": "slow@big[total] / fast@big[total]",
                "at_least": 3, "neutral": 1}]}]})";

/// A case that two processes timed alike, with the stages "a" and "b".
inline Case timed(const std::string& variant, double n, double total, double a, double b) {
  return {.key = {"w", variant, {{{"n", n}}}},
          .status = Status::Passed,
          .total = summarise({total, total}),
          .stages = {{"a", summarise({a, a})}, {"b", summarise({b, b})}},
          .processes = {0, 1}};
}

inline CaseFinder finder_in(const std::vector<Case>& cases) {
  return [&](const CaseRecipe& recipe) {
    return &*std::ranges::find(cases, CaseKey{recipe.workload, recipe.variant, recipe.parameters},
                               &Case::key);
  };
}

/// The paper's section of the report, as Markdown.
inline std::string render(const std::vector<Case>& cases, const std::string& text = paper_text) {
  Document document;
  const Paper paper = parse_paper(text, "p.json");
  const Machine machine{.name = "this", .hardware = "here", .sources = {{}}};
  add_reproduction(
      document,
      {.paper = paper, .outcomes = {evaluate_paper(paper, machine, {.find_case = finder_in(cases)})}}, 0, 1);
  return render_markdown(document);
}

}  // namespace reprise::test
