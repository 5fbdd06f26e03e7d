// What docs/extending.md promises beyond the examples.
#include "harness/results/result_file.hpp"
#include "tests/support/program.hpp"

namespace reprise::test {
namespace {

class Extending : public InFolder {
 protected:
  Case last_case_of(const std::string& line) {
    const Outcome outcome = reprise(line + " --samples 1 --out result.json", {}, "reprise-extended");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return read_result(file("result.json")).cases.back();
  }
};

TEST_F(Extending, StepsDerivedFromPlainStepsAreAVariant) {
  const Case measured = last_case_of("run subtraction --variant two-bands");
  EXPECT_EQ(measured.key.variant, "two-bands");
  EXPECT_EQ(measured.status, Status::Passed);
  EXPECT_EQ(measured.metrics.at("convolutions").value, 1);
  EXPECT_TRUE(measured.time_of({"init", "fill", "check", "convolve", "output"}).has_value());
}

TEST_F(Extending, TheScientistsCommandsTakeAUsersVariant) {
  ASSERT_EQ(reprise("generate subtraction --out .").status, 0);
  const Outcome outcome = reprise(
      "subtract science.fits template.fits --out d.fits --variant two-bands --json", {}, "reprise-extended");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr(R"("variant": "two-bands")"));
}

TEST_F(Extending, AHookThatIsPassedIsCalled) {
  EXPECT_EQ(last_case_of("run square").metrics.at("area"), Metric(9, 0.5));
}

}  // namespace

}  // namespace reprise::test
