// What reports make of an outside program's clock and check.
#include "tests/reports/helpers.hpp"

namespace reprise::test {
namespace {

Case program_case(double seconds, Clock clock, Scrutiny check = Scrutiny::Full,
                  const std::string& version = "1.0") {
  Case one = timed_case("w", "mine", seconds);
  one.program = {.manifest = "mine.json", .clock = clock, .check = check, .version = version, .digest = "ab"};
  one.cold = one.total;
  return one;
}

class ProgramsInReports : public WithResults {};

TEST_F(ProgramsInReports, AWholeProcessHasOnlyAColdSpeedupAndIsNoOnesBestCpu) {
  std::vector cases{timed_case("w", "serial", 4), program_case(1, Clock::Cold),
                    program_case(2, Clock::Warm, Scrutiny::Truth)};
  cases[0].cold = summarise({5.0});
  assign_speedups(cases);
  const auto speedup = [&](int k) { return cases[k].speedup.value_or(Speedup{}); };
  EXPECT_EQ(speedup(0).best_cpu, "serial");
  EXPECT_EQ(speedup(1).cold_over_serial, 5);
  EXPECT_FALSE(speedup(1).over_serial || speedup(1).over_best_cpu);
  EXPECT_EQ(speedup(2).over_serial, 2);
}

TEST_F(ProgramsInReports, AreComparedOnlyOnOneClockAndOneCheck) {
  save("whole.json", {timed_case("w", "serial", 4), program_case(2, Clock::Cold)}, "a");
  save("newer.json", {timed_case("w", "serial", 4), program_case(1, Clock::Cold, Scrutiny::Full, "2.0")},
       "b");
  save("resident.json", {timed_case("w", "serial", 4), program_case(1, Clock::Warm)}, "c");
  save("loose.json", {timed_case("w", "serial", 4), program_case(1, Clock::Cold, Scrutiny::Truth)}, "d");
  const Json same = compared("whole.json newer.json");
  EXPECT_EQ(same["cases"][1]["ratio"], 0.5);
  EXPECT_EQ(same["cases"][1]["program"]["clock"], "cold");
  EXPECT_THAT(same.dump(), HasSubstr(R"("program/w/mine/version","values":["1.0","2.0"])"));
  EXPECT_THAT(reprise("compare whole.json newer.json").out, HasSubstr("mine (whole process)"));
  for (const auto& [other, reason] :
       {std::pair{"resident.json", "on the cold clock on a"}, {"loose.json", "'truth' on d"}}) {
    const Json apart = compared(std::string("whole.json ") + other);
    EXPECT_EQ(apart["cases"].size(), 1);
    EXPECT_THAT(apart["left_out"].dump(), HasSubstr(reason));
  }
}

TEST_F(ProgramsInReports, StandForAMachineOnlyIfTheyDoTheWholeJobOnTheWarmClock) {
  save("a.json", {timed_case("w", "serial", 4), program_case(1, Clock::Warm, Scrutiny::Partial)}, "a");
  save("b.json", {timed_case("w", "serial", 4), program_case(1, Clock::Warm)}, "b");
  const Json best = compared("a.json b.json")["problems"][0]["best"];
  EXPECT_EQ(best[0]["variant"], "serial");
  EXPECT_EQ(best[1]["variant"], "mine");
}

TEST_F(ProgramsInReports, MeetASpecOnlyOnItsClockAndWithItsCheck) {
  save("reference.json", {program_case(1, Clock::Cold, Scrutiny::Partial)});
  ASSERT_EQ(reprise("accept spec.json reference.json --write").status, 0);
  const auto accepted = [&](const Case& delivered) {
    save("node.json", {delivered});
    return reprise("accept spec.json node.json");
  };
  EXPECT_EQ(accepted(program_case(1, Clock::Cold, Scrutiny::Partial)).status, 0);
  EXPECT_EQ(accepted(program_case(1, Clock::Cold, Scrutiny::Full)).status, 0);
  EXPECT_THAT(accepted(program_case(0.1, Clock::Warm)).out, HasSubstr("the spec's clock is cold"));
  EXPECT_THAT(accepted(program_case(0.1, Clock::Cold, Scrutiny::Truth)).out,
              HasSubstr("looser than the spec's"));
}

TEST_F(ProgramsInReports, AreMarkedInEveryFormatAndNamedInTheCommand) {
  save("a.json", {timed_case("w", "serial", 4), program_case(1, Clock::Cold, Scrutiny::Truth)});
  for (const std::string format : {"markdown", "csv", "html", "latex"})
    EXPECT_THAT(reprise("report a.json --format " + format).out,
                HasSubstr("mine (whole process, looser check)"))
        << format;
  EXPECT_THAT(reprise("report a.json --format markdown").out, HasSubstr("--program mine.json"));
}

}  // namespace
}  // namespace reprise::test
