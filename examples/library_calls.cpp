// Each field's tuned code as a library, on data whose answer is known. With the argument `gpu`, it runs
// there.
#include <algorithm>
#include <cmath>
#include <iomanip>
#include <iostream>
#include <numbers>
#include <random>
#include <reprise/minkowski.hpp>
#include <reprise/pcasift.hpp>
#include <reprise/pulsar.hpp>
#include <reprise/subtraction.hpp>

namespace {

using reprise::Processor;

constexpr int side = 512;

float noise() {
  static std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp,bugprone-random-generator-seed)
  return std::normal_distribution<float>()(random);
}

void add_star(std::span<float> image, int x, int y, float flux, float sigma) {
  for (int j = -20; j <= 20; ++j) {
    for (int i = -20; i <= 20; ++i)
      image[(y + j) * side + x + i] += flux / (2 * std::numbers::pi_v<float> * sigma * sigma) *
                                       std::exp(-0.5F * (i * i + j * j) / (sigma * sigma));
  }
}

// The science image is blurrier than the template, and its stars are twice as bright.
void subtract(Processor processor) {
  reprise::ImageSubtractor subtractor(side, side, {.saturation = 60000}, {.saturation = 60000}, processor,
                                      {{"kernel_order", "1"}});
  for (const auto image : {subtractor.science(), subtractor.template_image()})
    std::ranges::generate(image, [] { return 100 + 10 * noise(); });
  for (int k = 0; k < 64; ++k) {
    add_star(subtractor.science(), 46 + 60 * (k % 8), 46 + 60 * (k / 8), 4e5, 2.0);
    add_star(subtractor.template_image(), 46 + 60 * (k % 8), 46 + 60 * (k / 8), 2e5, 1.4);
  }
  std::cout << "kernel sum " << subtractor.run().kernel_sum << '\n';
}

// Each lower threshold takes in one more voxel, far from the others.
void measure(Processor processor) {
  reprise::VolumeAnalyser analyser(40, 30, 20, processor, {{"dx", "0.5"}});
  std::ranges::fill(analyser.voxels(), 0);
  for (int k = 1; k <= 3; ++k) analyser.voxels()[5000 * k] = k;
  for (const double threshold : {3, 1}) {
    const auto found = analyser.run(threshold);
    std::cout << "volume " << found.volume << ", Euler number " << found.euler_6 << '\n';
  }
}

void search(Processor processor) {
  reprise::HarmonicSummer summer(1 << 14, 2, processor, {{"harmonics", "8"}});
  std::ranges::fill(summer.powers(), 1);
  for (int harmonic = 1; harmonic <= 8; ++harmonic) summer.powers()[(1 << 14) + 500 * harmonic] = 7;
  for (const auto& one : summer.run())
    std::cout << "series " << one.series << ", bin " << one.bin << ", power " << one.power << '\n';

  std::vector<float> series(1 << 16);
  for (std::size_t k = 0; k < series.size(); ++k) series[k] = noise() + (k % 40 < 2 ? 1.F : 0.F);
  std::cout << "pulsar at " << reprise::find_pulsars(series, 1e-3, processor).at(0).frequency_hz << " Hz\n";
}

void find_features(Processor processor) {
  reprise::FeatureFinder finder(side, side, 1, processor);
  std::ranges::fill(finder.pixels(), 0.2F);
  add_star(finder.pixels(), 200, 300, 40, 4);
  const auto feature = finder.run()[0].at(0);
  std::cout << "keypoint at " << std::lround(feature.x) << ", " << std::lround(feature.y) << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const Processor processor =
        argc > 1 && std::string(argv[1]) == "gpu" ? Processor::gpu() : Processor::cpu();
    std::cout << std::fixed << std::setprecision(1);
    for (const auto show : {subtract, measure, search, find_features}) show(processor);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
