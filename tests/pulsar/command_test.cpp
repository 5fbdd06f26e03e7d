#include "harness/results/json.hpp"
#include "harness/results/result_file.hpp"
#include "support/text.hpp"
#include "tests/pulsar/helpers.hpp"

namespace reprise::test {
namespace {

class SearchCommand : public InFolder {
 protected:
  [[nodiscard]] Json search(const std::string& line) const {
    const Outcome outcome = reprise("search --json " + line);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return Json::parse(outcome.out);
  }

  static Observation pulsar(int samples, int channels = 1) {
    return make_observation({.samples = samples, .channels = channels, .pulsars = {{217.3, 0.05, 2, 0, 20}}});
  }
};

TEST_F(SearchCommand, FindsWhatGenerateWrote) {
  ASSERT_EQ(reprise("generate pulsar-search --set samples=65536 --set channels=1 --out .").status, 0);
  const Json found = search("pulsar.dat")["candidates"];
  EXPECT_EQ(found, search("pulsar.tim")["candidates"]);
  EXPECT_NEAR(found.at(0)["frequency_hz"].get<double>(), 37.3, 0.24);
  EXPECT_DOUBLE_EQ(found[0]["period_s"].get<double>() * found[0]["frequency_hz"].get<double>(), 1);
  EXPECT_TRUE(found[0]["harmonics"].is_number_integer());
}

TEST_F(SearchCommand, GivesATableOrCsvEvenWithNoCandidates) {
  write_presto(file("a b.dat"), pulsar(16384));
  const std::string heading = "frequency_hz,period_s,z,dm,harmonics,power,sigma,false_alarms\n";
  EXPECT_THAT(reprise("search", {"a b.dat"}).out, HasSubstr("| 217."));
  EXPECT_THAT(reprise("search --csv", {"a b.dat"}).out, ::testing::StartsWith(heading + "217."));
  for (int round = 0; round < 2; ++round)
    EXPECT_EQ(reprise("search --sigma 900 --out a.csv", {"a b.dat"}).status, 0);
  EXPECT_EQ(read_text_file(file("a.csv")), heading);
  expect_refusal(reprise("search --csv", {"a b.dat", "--out", "a b.inf"}), "is an input");
}

TEST_F(SearchCommand, SaysWhatItLeavesOutOfAPrimeLength) {
  write_presto(file("a.dat"), pulsar(16411));
  const Json report = search("a.dat");
  EXPECT_EQ(report["samples"], 16384);
  EXPECT_THAT(report["notes"].dump(), HasSubstr("the last 27 of 16411"));
  EXPECT_NEAR(report["candidates"].at(0)["frequency_hz"].get<double>(), 217.3, 1);
}

TEST_F(SearchCommand, NeitherChannelOrderNorBatchesChangeTheList) {
  Observation filterbank = pulsar(16384, 16);
  write_sigproc(file("down.fil"), filterbank);
  std::ranges::reverse(filterbank.channel_mhz);
  std::ranges::reverse(filterbank.bytes);
  for (auto channel = filterbank.bytes.begin(); channel != filterbank.bytes.end(); channel += 16384)
    std::reverse(channel, channel + 16384);
  write_sigproc(file("up.fil"), filterbank);
  const Json found = search("down.fil --dm 0:50 --threads 1")["candidates"];
  ASSERT_EQ(found.size(), 1);
  EXPECT_NEAR(found[0]["dm"].get<double>(), 20, 2);
  EXPECT_EQ(search("up.fil --dm 0:50 --threads 1")["candidates"], found);
  EXPECT_EQ(search("down.fil --dm 0:50 --batch 7")["candidates"], found);
  EXPECT_GT(search("down.fil --dm 0:50 --unsifted")["candidates"].size(), 20);
}

TEST_F(SearchCommand, TheScaleAndOffsetOfASeriesDoNotMatter) {
  const Observation plain = pulsar(16384);
  write_presto(file("plain.dat"), plain);
  const double sigma = search("plain.dat")["candidates"].at(0)["sigma"];
  for (const float scale : {1e-30F, 1e30F}) {
    Observation scaled = plain;
    for (float& value : scaled.values) value = (value + 1000) * scale;
    write_presto(file("scaled.dat"), scaled);
    EXPECT_NEAR(search("scaled.dat")["candidates"].at(0)["sigma"].get<double>(), sigma, 0.01);
  }
}

TEST_F(SearchCommand, IgnoresABrightLineWithItsHarmonicsAndSkirts) {
  write_presto(file("a.dat"),
               make_observation({.samples = 1 << 17, .pulsars = {{50.02, 0.01, 20}, {217.3, 0.05, 0.5}}}));
  EXPECT_NEAR(search("a.dat")["candidates"].at(0)["frequency_hz"].get<double>(), 50, 0.1);
  const Json found = search("a.dat --ignore 50 --sigma 5")["candidates"];
  ASSERT_EQ(found.size(), 1) << found;
  EXPECT_NEAR(found[0]["frequency_hz"].get<double>(), 217.3, 0.1);
}

TEST_F(SearchCommand, SaysWhatIsMaskedAndTakesAListOfChannels) {
  write_sigproc(file("a.fil"), pulsar(16384, 16));
  EXPECT_EQ(search("a.fil --dm 20")["masked_share"], 0);
  write_text_file(file("bad"), "Bad channels\r\n\r\n0 - 2 # The edge\r\n9;\r\n");
  for (const std::string list : {"0:2,9", "bad"}) {
    const Json report = search("a.fil --dm 20 --mask-channels " + list);
    EXPECT_EQ(report["masked_channels"], Json({0, 1, 2, 9}));
    EXPECT_EQ(report["masked_share"], 0.25);
    EXPECT_THAT(report["notes"].dump(), HasSubstr("25% of the data is masked"));
  }
  write_text_file(file("bad"), "Bad channels of beam 3\nchannel\n7\n");
  EXPECT_EQ(search("a.fil --dm 20 --mask-channels bad")["masked_channels"], Json::array({7}));
  write_text_file(file("bad"), "Bad channels\nchan 1\n7\n");
  expect_refusal(reprise("search a.fil --dm 20 --mask-channels bad"), "expected channels");
}

TEST_F(SearchCommand, PlotsEachCandidateAndReplacesOnlyItsOwnPictures) {
  write_sigproc(file("a<b>.fil"), pulsar(16384, 16));
  const Json found = search("a<b>.fil --dm 0:50 --plots pictures")["candidates"];
  ASSERT_EQ(found.size(), 1);
  const std::string picture = read_text_file(file(found[0]["plot"]));
  for (const char* part :
       {">Profile<", ">Time (s)<", ">Frequency (MHz)<", ">Sigma", "217.", "a&#60;b&#62;.fil"})
    EXPECT_THAT(picture, HasSubstr(part));
  EXPECT_THAT(picture, ::testing::Not(HasSubstr("nan")));
  EXPECT_TRUE(search("a<b>.fil --dm 0:50 --plots pictures --sigma 900")["candidates"].empty());
  EXPECT_TRUE(std::filesystem::is_empty(file("pictures")));
  write_text_file(file("pictures/a<b>-007.svg"), "<svg>mine</svg>");
  expect_refusal(reprise("search a<b>.fil --plots pictures"), "is not a candidate's plot");
}

TEST_F(SearchCommand, RefusesWithTheCause) {
  Observation series = pulsar(4096);
  write_presto(file("a.dat"), series);
  write_sigproc(file("a.fil"), pulsar(4096, 4));
  expect_refusal(reprise("search a.dat --harmonics 12"), "1, 2, 4, 8, 16 or 32");
  expect_refusal(reprise("search a.dat --harmonics 64"), "--harmonics");
  expect_refusal(reprise("search a.dat --algorithm max --zmax 10"), "zmax of 0");
  expect_refusal(reprise("search a.dat --flo 9000"), "the spectrum covers");
  expect_refusal(reprise("search a.dat --sigma 3 --false-alarms 2"), "not both");
  expect_refusal(reprise("search a.inf"), "name its .dat");
  expect_refusal(reprise("search a.fil --dm 9:3"), "backwards");
  expect_refusal(reprise("search a.fil --dm 0-100"), "LOW:HIGH");
  expect_refusal(reprise("search a.fil --mask-channels 2:4"), "numbered 0 to 3");
  expect_refusal(reprise("search a.fil --mask-channels 0:3"), "every channel is masked");
  expect_refusal(reprise("search a.fil --mask-channels one"), "neither a file nor a list");
  expect_refusal(reprise("search a.dat --mask-channels 0"), "not a filterbank");
  std::ranges::fill(series.values, NAN);
  write_presto(file("a.dat"), series);
  expect_refusal(reprise("search a.dat"), "4096 NaN or infinite values");
  std::ranges::fill(series.values, 3.0F);
  write_presto(file("a.dat"), series);
  expect_refusal(reprise("search a.dat"), "constant");
  for (std::size_t time = 0; time < series.values.size(); time += 16) series.values[time] = 4;
  write_presto(file("a.dat"), series);
  expect_refusal(reprise("search a.dat"), "no noise");
}

TEST_F(SearchCommand, TheHarnessTakesTheFilesThatGenerateWrites) {
  for (const std::string workload : {"harmonic-sum", "harmonic-sum-2d"}) {
    ASSERT_EQ(reprise("generate", {workload, "--out", workload}).status, 0);
    const auto digest = [&](const Arguments& input) {
      EXPECT_EQ(reprise("run " + workload + " --variant cpu-tuned --samples 1", input).status, 0);
      return read_result(file("result.json")).cases.at(0).input_digest;
    };
    EXPECT_EQ(digest({"--input", "powers=" + workload + "/powers.npy"}), digest({}));
  }
}

}  // namespace
}  // namespace reprise::test
