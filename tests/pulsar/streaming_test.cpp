// A filterbank that is larger than memory, and the passes over samples that do not depend on where they are.
#include <fmt/format.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include "datasets/generators/radio_interference.hpp"
#include "harness/device/engine.hpp"
#include "harness/results/json.hpp"
#include "tests/pulsar/helpers.hpp"
#include "variants/pulsar/cpu/byte_folds.hpp"

namespace reprise::test {
namespace {

class Streaming : public InFolder {
 protected:
  // It needs cleaning of every kind, and has a pulsar that is subtracted and another beside it.
  [[nodiscard]] Path beam(int length, int channels) const {
    ObservationSpec spec{.samples = length, .sample_s = 5e-4, .channels = channels, .seed = 3};
    spec.pulsars = {pulsar_of_snr(3.1, 0.05, 120, length), pulsar_of_snr(37.3, 0.05, 40, length)};
    for (Pulsar& pulsar : spec.pulsars) pulsar.dm = 30;
    Observation observation = make_observation(spec);
    add_interference(observation, 5, 1);
    write_sigproc(file("beam.fil"), observation);
    return file("beam.fil");
  }

  // The same samples with 32 bits.
  [[nodiscard]] Path as_floats(const Path& path, std::size_t count) const {
    const std::string bytes = read_text_file(path);
    std::string floats = bytes.substr(0, bytes.size() - count);
    floats[floats.find("nbits") + 5] = 32;
    for (const unsigned char byte : std::string_view(bytes).substr(floats.size())) {
      const float value = byte;
      floats.append(reinterpret_cast<const char*>(&value), sizeof value);
    }
    write_text_file(file("floats.fil"), floats);
    return file("floats.fil");
  }

  struct Searched {
    std::vector<std::array<double, 4>> findings;
    std::vector<float> samples;  // As the cleaning and the peeling left them.
    int searches = 0;
  };

  static Searched search(Observation observation, Processor processor, bool runs_once,
                         double spare_series = INFINITY) {
    auto input = PulsarSearch::prepare(std::move(observation), {.dm = DmRange{20, 40, 2}, .batch = 2});
    input.runs_once = runs_once;
    input.spare_bytes = static_cast<double>(input.plan.trial_bytes()) +
                        spare_series * 4 * static_cast<double>(input.plan.series_pitch());
    Searched searched;
    const auto output = list_pulsars(input, [&](const PulsarSearch::Input& current) {
      ++searched.searches;
      return Engine<PulsarSearch>(current, processor).run();
    });
    for (const Finding& one : output.findings)
      searched.findings.push_back({one.frequency_hz, one.dm, one.power, one.sigma});
    searched.samples = samples_of(input.observation);
    return searched;
  }

  static void expect_the_same(const Searched& found, const Searched& expected) {
    EXPECT_GE(expected.findings.size(), 2);
    EXPECT_GE(expected.searches, 2);
    EXPECT_EQ(found.findings, expected.findings);
    EXPECT_TRUE(found.samples == expected.samples);
  }

  static bool is_in_memory(const Path& folder) {
    struct statfs about{};
    return statfs(folder.c_str(), &about) == 0 && about.f_type == TMPFS_MAGIC;
  }

  [[nodiscard]] Outcome after(const std::string& shell_command, const std::string& line) const {
    return finish(
        start({"bash", "-c",
               shell_command + R"( && OMP_NUM_THREADS=2 exec "$0" search --variant cpu-tuned )" + line,
               built("reprise")}));
  }

  // Its samples are a hole, which takes no room.
  void save_sparse(const std::string& name, int channels, std::uintmax_t length) const {
    write_sigproc(file(name), make_observation({.samples = 256, .channels = channels}));
    std::filesystem::resize_file(file(name),
                                 std::filesystem::file_size(file(name)) + (length - 256) * channels);
  }
};

TEST_F(Streaming, WindowsOfAnySizeGiveTheSameCandidatesAndSamples) {
  constexpr int length = 33000;
  constexpr int channels = 41;
  const Path bytes = beam(length, channels);
  for (const Path& path : {bytes, as_floats(bytes, std::size_t{length} * channels)}) {
    const Searched expected = search(read_observation(path), Processor::cpu(), true);
    for (const auto& [window_bytes, spare_series] : {std::pair(0, 0), {19 * length, 4}, {1 << 24, 100}})
      expect_the_same(
          search(read_observation(path, in_scratch_file(window_bytes)), Processor::cpu(), true, spare_series),
          expected);
  }
}

// The buffers of the staging hold several channels of the first, and a part of one of the second.
TEST_F(Streaming, AGpuGetsTheSameSamplesPinnedStagedOrFromAFile) {
  SKIP_WITHOUT_GPU();
  constexpr int length = 2200000;
  constexpr int channels = 11;
  const Path bytes = beam(length, channels);
  for (const Path& path : {bytes, as_floats(bytes, std::size_t{length} * channels)}) {
    const Searched pinned = search(read_observation(path), Processor::gpu(0), false);
    for (const PlaceSamples& place : {PlaceSamples(), in_scratch_file(std::size_t{9} * length)}) {
      const Searched staged = search(read_observation(path, place), Processor::gpu(0), true);
      EXPECT_FALSE(pinned.findings.empty());
      EXPECT_EQ(staged.findings, pinned.findings);
      EXPECT_TRUE(staged.samples == pinned.samples);
    }
  }
}

TEST(ByteFolds, AreThoseOfEachChannelAlone) {
  constexpr int channels = 19;
  const Observation observation = make_observation({.samples = 270001, .channels = channels});
  std::vector<std::uint8_t> bin_of(270000);
  for (std::size_t time = 0; time < bin_of.size(); ++time)
    bin_of[time] = static_cast<std::uint8_t>(time * 5 / 3);
  std::vector<int> delays(channels);
  std::vector<PhaseSums> expected(channels);
  for (int channel = 0; channel < channels; ++channel) {
    delays[channel] = 37 * channel * channel;
    const std::vector<float> row = observation.copy_of_channel(channel);
    for (std::size_t time = 0; time < bin_of.size(); ++time)
      expected[channel][bin_of[time]] += row[(time + delays[channel]) % row.size()];
  }
  std::vector<PhaseSums> sums(channels);
  observation.read_windows(
      [&](const ChannelWindow& window) { fold_byte_channels(window, delays, bin_of, sums); });
  EXPECT_TRUE(sums == expected);
}

class StreamingUnderALimit : public Streaming {
 protected:
  void SetUp() override {
#ifdef __SANITIZE_ADDRESS__
    SKIP_BECAUSE("needs a memory cap, under which AddressSanitizer cannot start");
#endif
    if (is_in_memory(temporary_folder())) SKIP_BECAUSE("needs TMPDIR on a disk");
  }
};

TEST_F(StreamingUnderALimit, TheListAndThePlotsAreThoseOfAnUnlimitedRun) {
  constexpr int length = 1 << 16;
  constexpr int channels = 1024;  // As floats, that is 268 MB.
  const std::string name = as_floats(beam(length, channels), std::size_t{length} * channels).filename();
  const std::string options = " --dm 26:34:4 --sigma 8 --json";
  const auto findings_in = [](const std::string& text) {
    Json report = Json::parse(text);
    report.erase("notes");
    for (Json& candidate : report["candidates"]) candidate.erase("plot");
    return report;
  };
  const Outcome whole = after("true", name + options + " --plots whole");
  ASSERT_EQ(whole.status, 0) << whole.err;
  EXPECT_THAT(whole.err, HasSubstr("were subtracted"));
  EXPECT_THAT(whole.err, ::testing::Not(HasSubstr("scratch file")));

  const Outcome streamed = after("ulimit -v 260000", name + options + " --plots streamed");
  ASSERT_EQ(streamed.status, 0) << streamed.err;
  EXPECT_THAT(streamed.err, HasSubstr("scratch file"));
  EXPECT_EQ(findings_in(streamed.out), findings_in(whole.out));
  for (const char* plot : {"floats-001.svg", "floats-002.svg"})
    EXPECT_TRUE(read_text_file(file("streamed") / plot) == read_text_file(file("whole") / plot)) << plot;

  const Outcome batch = after("ulimit -d 200000", "beam.fil " + name + options + " --out lists");
  ASSERT_EQ(batch.status, 0) << batch.err;
  EXPECT_EQ(findings_in(read_text_file(file("lists/floats.json"))), findings_in(whole.out));
}

TEST_F(StreamingUnderALimit, WhatCannotBeDoneIsRefusedWithItsCause) {
  save_sparse("long.fil", 4, 1 << 26);
  expect_refusal(after("ulimit -v 300000", "long.fil --dm 0"), "0.31 is allowed");
  save_sparse("longish.fil", 64, 1 << 24);
  expect_refusal(after("ulimit -v 400000", "longish.fil"), "even one DM at a time needs");
  save_sparse("wide.fil", 4096, 1 << 18);
  const Outcome too_large = after("ulimit -v 500000 -f 1000", "wide.fil");
  expect_refusal(too_large, "scratch file of 1.07 GB");
  EXPECT_THAT(too_large.err, HasSubstr("raise ulimit -f"));
  if (is_in_memory("/dev/shm"))
    expect_refusal(after("ulimit -v 500000 && export TMPDIR=/dev/shm", "wide.fil"),
                   "/dev/shm is held in memory too");
}

}  // namespace
}  // namespace reprise::test
