// The project in examples/, and the libraries that it shows.
#include "tests/support/program.hpp"

namespace reprise::test {
namespace {

using Examples = InFolder;

constexpr const char* known_answers =
    "kernel sum 2.0\nvolume 0.5, Euler number 1.0\nvolume 1.5, Euler number 3.0\nseries 1, bin 500.0, power "
    "56.0\n"
    "pulsar at 25.0 Hz\nkeypoint at 200, 300\n";

TEST_F(Examples, LibrariesGiveTheKnownAnswers) {
  EXPECT_EQ(reprise("", {}, "library-calls").out, known_answers);
}

TEST_F(Examples, LibrariesGiveThemOnTheGpu) {
  SKIP_WITHOUT_GPU();
  EXPECT_EQ(reprise("gpu", {}, "library-calls").out, known_answers);
  EXPECT_EQ(
      reprise("run image-difference --variant cuda-four-pixels --set width=333 --set height=77 --samples 1",
              {}, "my-reprise")
          .status,
      0);
}

TEST_F(Examples, TheStudyOfTheTunedVariantsRuns) {
  const Outcome outcome = reprise("reproduce --quick --samples 1", {source_folder() / "examples/tuned.json"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(read_text_file(file("reproduction/tables.md")), HasSubstr("tuned-ten-times"));
}

TEST_F(Examples, AProgramOfOnesOwnHasEveryCommand) {
  const auto mine = [&](const std::string& line) {
    const Outcome outcome = reprise(line, {}, "my-reprise");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.out;
  };
  EXPECT_THAT(mine("list convolution"), HasSubstr("two-halves"));
  EXPECT_THAT(mine("profile convolution --variant two-halves"), HasSubstr("passed"));
  EXPECT_THAT(mine("run transpose --set tile=7,32 --samples 6"),
              HasSubstr("Best verified setting: tiled tile="));
  EXPECT_THAT(mine("reproduce matrices --samples 1 --launches 1"), HasSubstr("Tiles double the speed."));
  EXPECT_THAT(mine("report reproduction/result.json --format markdown"),
              HasSubstr("my-reprise reproduce transpose-table-1"));
}

}  // namespace
}  // namespace reprise::test
