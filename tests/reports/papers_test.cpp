// Tests the built-in papers, and the reading of a paper's file.
#include "harness/run/plan.hpp"
#include "tests/reports/paper_helpers.hpp"

namespace reprise::test {
namespace {

// A test that the paper's own figures fail is unfair.
TEST(Papers, PassTheirOwnClaims) {
  std::vector<std::string> failed;
  int tested = 0;
  for (const Paper& paper : select_papers({})) {
    for (const Experiment& experiment : paper.experiments) {
      std::map<std::string, double> published;
      for (const Row& row : experiment.table.value_or(Table{}).rows) {
        for (const Cell& cell : row.cells) {
          if (row.unit == "s" && !cell.published.empty())
            published[cell.measured] = std::stod(cell.published);
        }
      }
      const Lookup lookup = [&](const Reference& to) -> std::optional<Estimate> {
        const auto found = published.find(to_string(to));
        return found != published.end() ? std::optional(Estimate::exact(found->second)) : std::nullopt;
      };
      for (const Claim& claim : experiment.claims) {
        if (!claim.not_run.empty()) continue;
        const std::optional<Estimate> own = evaluate(claim.measure.expression, lookup);
        tested += own ? 1 : 0;
        if (own && verdict_of(claim.expected, *own) != Verdict::Reproduced) failed.push_back(claim.text);
      }
    }
  }
  EXPECT_GE(tested, 10);
  EXPECT_THAT(failed, ::testing::IsEmpty());
}

TEST(Papers, WithAMistakeAreRefusedWithItsName) {
  const auto with = [](const std::string& from, const std::string& to) {
    std::string text = paper_text;
    return parse_paper(text.replace(text.find(from), from.size(), to), "p.json");
  };
  EXPECT_INPUT_ERROR(with("neutral", "nuetral"),
                     R"(p.json: experiments[0].claims[0]: unknown key "nuetral")");
  EXPECT_INPUT_ERROR(with(R"("3.50")", "3.50"), "rows[0].published[0]: is 3.5, but must be text");
  EXPECT_INPUT_ERROR(with("neutral", "at_most"), "at_least above at_most");
  EXPECT_INPUT_ERROR(with("neutral", "published"), "needs either published, or at_least");
  EXPECT_INPUT_ERROR(with("neutral", "tolerance"), "tolerance: is for a published figure");
  EXPECT_INPUT_ERROR(with(R"("at_least": 3)", R"("published": [5, 4])"), "the least and the greatest");
  EXPECT_INPUT_ERROR(with(R"("neutral": 1)", R"("kind": "predicton")"), "did you mean 'prediction'?");
  EXPECT_INPUT_ERROR(with(R"("neutral": 1)", R"("departures": ["x"])"), "no departure is named 'x'");
  EXPECT_INPUT_ERROR(with(R"("cuda")", R"("cuda", "threads": 0)"), "threads: must be a whole number");
  EXPECT_INPUT_ERROR(with(R"("cuda")", R"("cuda", "ran_on": "x")"), "no data sheet is named 'x'");
  EXPECT_INPUT_ERROR(
      with(R"("neutral": 1)", R"("sweeps": [{"over": "o", "set": "threads", "cases": ["slow"], "values": [2],
                                                             "measure": "fast@big[total]"}])"),
      "does not use the case 'slow'");
  const std::string limits = R"("at_least": 3, "neutral": 1)";
  EXPECT_INPUT_ERROR(with(limits, R"("unit": "%", "published": 0.3)"), "needs neutral");
  EXPECT_INPUT_ERROR(with(limits, R"("unit": "x", "published": 3, "tolerance": 3)"),
                     "no effect would reproduce");
  EXPECT_INPUT_ERROR(with("fast@", "quick@"), "no case is named 'quick'");
  EXPECT_INPUT_ERROR(with(R"("3.50", )", ""), "needs 2 values");
}

TEST(Papers, NameOnlyCasesThatExist) {
  for (const Paper& paper : select_papers({})) {
    for (const CaseRecipe& recipe : paper.recipes(false)) {
      Selection selection{.workloads = {recipe.workload},
                          .variants = {recipe.is_program ? baseline_variant : recipe.variant}};
      for (const auto& [name, value] : recipe.parameters.values)
        selection.settings[name] = {to_string(value)};
      EXPECT_EQ(plan_cases(selection).size(), 1) << recipe.variant;
    }
  }
}

// The paper's ratios follow from its times, which guards the transcription. The exceptions are its errata.
TEST(Papers, TableThreeIsConsistentApartFromItsErrata) {
  const Table table = *select_papers({"subtraction-table-3"}).at(0).experiments.at(0).table;
  std::vector<std::string> slips;
  const Row* times = table.rows.data();
  const auto total = std::ranges::find(table.columns, "Total") - table.columns.begin();
  for (const Row& row : table.rows) {
    if (row.unit == "s") times = &row;
    for (std::size_t k = 0; k < row.cells.size() && row.unit != "s"; ++k) {
      if (row.cells[k].published.empty()) continue;
      const double seconds = std::stod(times->cells[k].published);
      const double expected = row.unit == "x" ? std::stod(table.rows[0].cells[k].published) / seconds
                                              : 100 * seconds / std::stod(times->cells[total].published);
      if (std::abs(std::stod(row.cells[k].published) - expected) > (row.unit == "x" ? 0.011 : 0.25))
        slips.push_back(row.cells[k].published);
    }
  }
  EXPECT_THAT(slips, ::testing::UnorderedElementsAre("3.08", "5.80", "7.58", "3.52", "7.9"));
}

// A claim that no measurement could contradict tests nothing.
TEST(Papers, HaveNoClaimThatCannotFail) {
  for (const Paper& paper : select_papers({})) {
    for (const Experiment& experiment : paper.experiments) {
      for (const Claim& claim : experiment.claims) {
        if (!claim.not_run.empty()) continue;
        const Expectation& expected = claim.expected;
        const double contrary = expected.direction() != 0           ? expected.neutral.value_or(0)
                                : std::isinf(expected.claimed.high) ? expected.claimed.low / 2
                                                                    : expected.claimed.high * 2;
        EXPECT_NE(verdict_of(expected, Estimate::exact(contrary)), Verdict::Reproduced) << claim.text;
      }
    }
  }
}

}  // namespace
}  // namespace reprise::test
