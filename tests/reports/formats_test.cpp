// Checks each format of the report with the programs that will read it.
#include "harness/results/json.hpp"
#include "tests/reports/helpers.hpp"

namespace reprise::test {
namespace {

using ::testing::ContainsRegex;
using ::testing::Not;

const std::string hostile =
    R"(=1+1 </script><img src=x onerror="document.title=1"> \input{/no} $_^%#& |*'{{x}} é中)"
    "\n\x01\xff";

class Formats : public WithResults {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(source_folder() / "results"))
      SKIP_BECAUSE("needs the checkout that it was built from");
    Case one = timed_case(hostile, hostile, 1);
    one.key.parameters.values[hostile] = hostile;
    one.notes = {hostile};
    one.previews = {{hostile, 2, 1, {0, 255}}};
    Case wrong = failed_case("w", hostile);
    wrong.reason = hostile;
    save("<a>.json", {one, wrong}, hostile, hostile);
    save("b.json", {one});
  }

  [[nodiscard]] bool lacks(const std::string& program) const {
    return finish(start({program, "--version"})).status != 0;
  }

  [[nodiscard]] std::string rendered(const std::string& format) const {
    const Outcome outcome = reprise("report <a>.json b.json --format " + format);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.out;
  }

  // What tests/reports/inspect_page.js finds in the page, once Chromium has drawn it.
  [[nodiscard]] Json inspected(std::string page, int width) const {
    const std::string script = read_text_file(source_folder() / "tests/reports/inspect_page.js");
    page.insert(page.rfind("</body>"),
                fmt::format("<script>const pageWidth = {};\n{}</script>", width, script));
    write_text_file(file("page.html"), page);
    const std::string shown =
        finish(start({"chromium", "--headless", "--no-sandbox", "--disable-background-networking",
                      "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir=" + file("profile").string(),
                      "--window-size=1366,768", "--virtual-time-budget=60000", "--dump-dom",
                      "file://" + file("page.html").string()}))
            .out;
    const std::size_t start = shown.rfind("<output>") + 8;
    return Json::parse(shown.substr(start, shown.rfind("</output>") - start));
  }
};

TEST_F(Formats, CsvHasNoFormula) {
  const std::string text = rendered("csv");
  EXPECT_THAT(text, HasSubstr("\"'=1+1 </script><img src=x onerror=\"\""));
  EXPECT_THAT(text, Not(ContainsRegex("(^|\n|,)\" *[-=+@]")));
}

TEST_F(Formats, MarkdownHasNoMarkup) {
  std::string text = rendered("markdown");
  for (std::size_t at = 0; (at = text.find("```sh\n")) != std::string::npos;)
    text.erase(at, text.find("\n```\n", at) + 5 - at);
  EXPECT_THAT(text, HasSubstr(R"(\<img src=x)"));
  EXPECT_THAT(text, Not(ContainsRegex("[^\\]<|[^\\]\\|\\\\\\*'")));
}

TEST_F(Formats, LatexCompilesAndHasNoCommandOfTheUsers) {
  const std::string text = rendered("latex");
  EXPECT_THAT(text, Not(HasSubstr("\\input")));
  if (lacks("pdflatex")) SKIP_BECAUSE("needs pdflatex");
  write_text_file(file("hostile.tex"), text);
  ASSERT_EQ(reprise("report --out real.tex", {source_folder() / "results/papers"}).status, 0);
  for (const char* name : {"hostile.tex", "real.tex"}) {
    const Outcome outcome =
        finish(start({"pdflatex", "-draftmode", "-halt-on-error", "-interaction=nonstopmode", name}));
    EXPECT_EQ(outcome.status, 0) << outcome.out;
  }
}

TEST_F(Formats, JunitIsWellFormed) {
  if (lacks("xmllint")) SKIP_BECAUSE("needs xmllint");
  write_text_file(file("spec.json"), R"({"limits": []})");
  ASSERT_EQ(reprise("accept spec.json <a>.json b.json --junit out.xml").status, 1);
  EXPECT_THAT(
      finish(start({"xmllint", "--xpath", "string(//testsuite[testcase/failure]/@name)", "out.xml"})).out,
      HasSubstr(hostile.substr(0, hostile.find('\n'))));
}

TEST_F(Formats, PageKeepsUsersTextAsText) {
  if (lacks("chromium")) SKIP_BECAUSE("needs Chromium");
  for (const char* kind : {"html", "html --cluster"}) {
    const Json page = inspected(rendered(kind), 1000);
    EXPECT_EQ(page["title"], "reprise report");
    EXPECT_EQ(page["images"], 0);
    EXPECT_GT(page["charts"], 0);
    EXPECT_EQ(page["drawn"], page["charts"]);
  }
}

TEST_F(Formats, PageDrawsEveryFigureAndFitsAPhone) {
  if (lacks("chromium")) SKIP_BECAUSE("needs Chromium");
  const Json page = inspected(
      reprise("report", {source_folder() / "results", source_folder() / "results/papers"}).out, 360);
  EXPECT_THAT(page["kinds"].get<std::vector<std::string>>(),
              ::testing::IsSupersetOf({"bars", "boxes", "claims", "dots", "lines", "stages"}));
  for (const char* count : {"drawn", "with_tooltip", "with_download"})
    EXPECT_EQ(page[count], page["charts"]) << count;
  EXPECT_GE(page["pictures"], 6);
  EXPECT_LE(page["width"], 360);
  EXPECT_EQ(page["cut_tables"], 0);
}

TEST_F(Formats, PageAnswersInItsFirstScreen) {
  if (lacks("chromium")) SKIP_BECAUSE("needs Chromium");
  const Path stored = source_folder() / "results/papers/h200.json";
  const Json page = inspected(reprise("report", {stored}).out, 1366);
  const Json claims = Json::parse(reprise("report --json", {stored}).out).at("claims");
  EXPECT_EQ(page["claims_drawn"],
            std::ranges::count_if(claims, [](const Json& claim) { return !claim["measured"].is_null(); }));
  EXPECT_LE(page["answer_bottom"], page["screen_height"]);
  EXPECT_LE(page["folded_height"], 10 * 768);
  EXPECT_EQ(page["dead_links"], 0);
  EXPECT_EQ(page["link_unfolds"], true);
  EXPECT_EQ(page["cut_tables"], 0);
}

TEST_F(Formats, TablesGainAColumnForEachMachine) {
  const std::string text = reprise("report --format markdown", {source_folder() / "results/papers"}).out;
  EXPECT_THAT(text, ContainsRegex("\\| Published +\\| H100 +\\| H200 +\\|\n"));
}

TEST_F(Formats, TheFirstReleasesFullRunIsStillJudged) {
  const Json claims =
      Json::parse(reprise("report --json", {source_folder() / "tests/reports/h200-of-0.1.0.json"}).out)
          .at("claims");
  const auto headline = std::ranges::find_if(claims, [](const Json& claim) {
    return claim["text"] == "CUDA speeds the convolution up 4 to 4.5 times.";
  });
  ASSERT_NE(headline, claims.end());
  EXPECT_EQ(headline->at("verdict"), "larger");
  EXPECT_GT(std::ranges::count_if(claims, [](const Json& claim) { return claim["verdict"] != "not run"; }),
            50);
}

TEST_F(Formats, AStepsShareNeverPassesTheWhole) {
  const std::string all =
      reprise("report --format markdown", {source_folder() / "results/papers/h200.json"}).out;
  const std::size_t first = all.rfind("Table I: time breakdown");
  const std::string tables = all.substr(first, all.find("Table IV: ", first) - first);
  EXPECT_THAT(tables, ContainsRegex("% to [0-9.]+%"));
  EXPECT_THAT(tables, Not(ContainsRegex("% to 1(0[1-9]|[1-9][0-9])")));
}

TEST_F(Formats, ACaseUnderItsFloorIsMarked) {
  const auto report_with = [&](double measured_s) {
    Case one = timed_case("w", "v", 1);
    one.floor = Floor{0.5, "memory", measured_s};
    save("c.json", {one});
    return reprise("report c.json --format markdown").out;
  };
  EXPECT_THAT(report_with(0.4), HasSubstr("the ceiling was measured low"));
  EXPECT_THAT(report_with(0.6), Not(HasSubstr("the ceiling was measured low")));
}

TEST_F(Formats, ALadderEndsWithTheTunedVariantWhateverItsName) {
  std::vector cases{timed_case("w", "best", 3), timed_case("w", "not-tuned", 2), timed_case("w", "quick", 1)};
  cases[0].tuned = true;
  save("c.json", cases);
  EXPECT_THAT(reprise("report c.json --format markdown").out,
              HasSubstr("--variant not-tuned --variant quick --variant best"));
}

TEST_F(Formats, CsvTellsPublishedFromMeasured) {
  const std::string text =
      reprise("report --format csv", {source_folder() / "results/papers/h100-pcasift.json"}).out;
  EXPECT_THAT(text, HasSubstr(R"csv("(2) Pyramids; published","CPU","224.0 ms",0.224,)csv"));
  EXPECT_THAT(text, HasSubstr(R"csv("(2) Pyramids; measured on H100","CPU",)csv"));
}

TEST_F(Formats, AResultThatLacksAFigureStillGivesTheRest) {
  Result result = read_result(source_folder() / "results/papers/h200.json");
  for (Case& one : result.cases) {
    one.stages.clear();
    one.series.clear();
  }
  write_result(file("old.json"), result);
  EXPECT_THAT(reprise("report old.json --format markdown").out, HasSubstr("lacks the data of this figure"));
}

TEST_F(Formats, ReplaceOnlyAReport) {
  for (const char* name : {"r.html", "r.md", "r.csv", "r.tex"}) {
    for (int time = 0; time < 2; ++time) EXPECT_EQ(reprise("report b.json --out", {name}).status, 0);
  }
  expect_refusal(reprise("report b.json --format html --out b.json"), "is an input");
  expect_refusal(reprise("report b.json --out r.pdf"), "--format");
}

}  // namespace
}  // namespace reprise::test
