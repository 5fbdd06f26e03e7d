// Samples that lie on a GPU must be centred, folded and subtracted as they would be on the host.
#include <gmock/gmock.h>

#include <numeric>

#include "datasets/generators/pulsar_signal.hpp"
#include "tests/support/program.hpp"
#include "tests/support/simulated_gpu.hpp"
#include "variants/pulsar/engine/fine_spectrum.hpp"
#include "variants/pulsar/engine/folding.hpp"
#include "variants/pulsar/engine/samples_on_gpu.hpp"

namespace reprise::test {
namespace {

using namespace pulsar;

// Its length is not one that the transform takes whole.
Observation beam_with_pulsar(int channels, bool has_bytes) {
  Observation beam = make_observation({.samples = 20011,
                                       .channels = channels,
                                       .pulsars = {{37.3, 0.05, 1, 0, channels > 1 ? 30.0 : 0}},
                                       .seed = 1});
  for (std::uint8_t& byte : beam.bytes) byte /= 8;  // So that they are spread when the pulses are subtracted.
  if (!has_bytes && channels > 1) {
    beam.values.assign(beam.bytes.begin(), beam.bytes.end());
    beam.bytes.clear();
  }
  if (!beam.values.empty()) {
    beam.values[0] = beam.values[777] = NAN;
    beam.values[9000] = 3e38F;
  }
  return beam;
}

Observation moved_to(const Workspace& gpu, Observation beam) {
  beam.bytes_on_gpu = std::const_pointer_cast<std::uint8_t>(gpu.send(std::exchange(beam.bytes, {})));
  beam.values_on_gpu = std::const_pointer_cast<float>(gpu.send(std::exchange(beam.values, {})));
  return beam;
}

// In units of its own deviation, since the two centrings may choose different powers of two.
std::vector<float> normalised_series(const PulsarSearch::Input& input, double dm) {
  const HostArray<float> series = series_at(input, dm);
  std::vector<float> values(series.begin(), series.begin() + input.plan.samples);
  const double power =
      std::inner_product(values.begin(), values.end(), values.begin(), 0.0) / input.plan.samples;
  for (float& value : values) value /= static_cast<float>(std::sqrt(power));
  return values;
}

void expect_the_hosts_series(const Workspace& gpu) {
  for (const auto& [channels, has_bytes] : {std::pair(1, false), std::pair(70, true), std::pair(5, false)}) {
    SCOPED_TRACE(channels);
    Observation on_host = beam_with_pulsar(channels, has_bytes);
    Observation on_gpu = moved_to(gpu, on_host);
    centre(on_host, "it");
    centre_on_gpu(gpu, on_gpu, "it");
    EXPECT_EQ(on_gpu.notes, on_host.notes);
    EXPECT_EQ(on_gpu.notes.size(), has_bytes ? 0 : 1);
    SearchSettings settings;
    if (channels > 1) settings.dm = {0, 60};
    PulsarSearch::Input expected = PulsarSearch::prepare(on_host, settings);
    PulsarSearch::Input found = PulsarSearch::prepare(on_gpu, settings);
    found.workspace = gpu;
    const Finding pulsar{.frequency_hz = 37.3, .z = 0.5, .dm = channels > 1 ? 30.0 : 0};
    const auto expect_same_series = [&] {
      EXPECT_THAT(normalised_series(found, pulsar.dm),
                  ::testing::Pointwise(::testing::FloatNear(1e-4F), normalised_series(expected, pulsar.dm)));
    };
    expect_same_series();
    if (channels > 1) {
      const auto contrast = [&](const PulsarSearch::Input& input) {
        const ChannelFolds folds(input, pulsar);
        const std::vector<double> weights(8, 1);
        return folds.power(10, weights) / folds.power(30, weights);
      };
      EXPECT_NEAR(contrast(found), contrast(expected), 1e-5);
    }
    subtract_pulses(expected, pulsar, 20);
    subtract_pulses(found, pulsar, 20);
    expect_same_series();
  }
}

TEST(SamplesOnGpu, ASimulatedOneGivesTheHostsSeries) {
  expect_the_hosts_series(Workspace(std::make_shared<SimulatedGpu>()));
}

TEST(SamplesOnGpu, Properties_cuda) {
  SKIP_WITHOUT_GPU();
  expect_the_hosts_series(Workspace(Processor::gpu()));
}

TEST(SamplesOnGpu, ConstantOnesAreRefusedButOneChangeIsEnough) {
  const Workspace gpu(std::make_shared<SimulatedGpu>());
  Observation beam = beam_with_pulsar(3, /*has_bytes=*/true);
  std::ranges::fill(beam.bytes, 7);
  Observation constant = moved_to(gpu, beam);
  EXPECT_THROW(centre_on_gpu(gpu, constant, "it"), InputError);
  beam.bytes.back() = 8;
  Observation varying = moved_to(gpu, beam);
  EXPECT_NO_THROW(centre_on_gpu(gpu, varying, "it"));
}

}  // namespace
}  // namespace reprise::test
