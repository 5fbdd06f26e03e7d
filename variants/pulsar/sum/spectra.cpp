#include "variants/pulsar/sum/spectra.hpp"

#include <cmath>

#include "datasets/generators/pulsar_signal.hpp"
#include "reprise/errors.hpp"
#include "variants/pulsar/common/parameters.hpp"
#include "variants/pulsar/cpu/tasks.hpp"

namespace reprise::pulsar {
namespace {

enum Purpose : std::uint8_t { Noise = 50, Pulsars, Interference };

constexpr int sweep_points = 16;
constexpr double sample_s = 64e-6;  // This serves only to give frequencies in Hz.

double between(double low, double high, double part) {
  return low * portable_exp(part * portable_log(high / low));
}

class Generator {
 public:
  Generator(const InputRequest& request, SumProblem::Input& input)
      : input_(input),
        shape_(input.plan.shape),
        seed_(request.seed),
        columns_per_bin_(input.plan.algorithm == Algorithm::Plane ? 2 : 1),
        bins_(shape_.columns / columns_per_bin_),
        snr_(snr_of(request.parameters, 2 * bins_)),
        harmonic_powers_(harmonic_powers(request.parameters.real("duty"))),
        swept_(request.parameters.values.contains("sweep") ? request.parameters.text("sweep") : "none"),
        interference_(request.parameters.integer("interference")) {}

  [[nodiscard]] Sweep sweep() const {
    if (swept_ == "none") return {};
    if (shape_.series < 2 * sweep_points || bins_ < 4096)
      throw InputError("a sweep needs 32 series or more, for two at each point, of 4096 bins or more");
    Sweep sweep{swept_ == "frequency" ? "frequency in Hz, sampled every 64 us"
                                      : (swept_ == "bin" ? "place within the bin" : "input snr"),
                {}};
    for (int point = 0; point < sweep_points; ++point) {
      const double part = 1.0 * point / sweep_points;
      sweep.points.push_back(swept_ == "frequency" ? swept_bin(point) / (2 * bins_ * sample_s)
                                                   : (swept_ == "bin" ? part : swept_snr(point)));
    }
    return sweep;
  }

  Injection add_signals(int series) {
    Random random(seed_, Pulsars, series);
    const Injection pulsar = draw_pulsar(series % sweep_points, random);
    for (int harmonic = 1; harmonic <= std::ssize(harmonic_powers_); ++harmonic) {
      add(series, harmonic * pulsar.bin, harmonic * pulsar.z,
          2 * bins_ * pulsar.snr * pulsar.snr * harmonic_powers_[harmonic - 1], pulsar.bin / 2, random);
    }
    Random lines(seed_, Interference, 0);  // As at a telescope, every series has the same interference.
    for (int line = 0; line < interference_; ++line) {
      const double bin = between(2, bins_, lines.uniform());
      add(series, bin, 0, between(20, 1e5, lines.uniform()), bins_, random);
    }
    return pulsar;
  }

 private:
  [[nodiscard]] double swept_bin(int point) const {
    return std::floor(between(std::max(40.0, bins_ / 1024), bins_ / 3, point / (sweep_points - 1.0)));
  }
  [[nodiscard]] double swept_snr(int point) const { return snr_ * (point + 1) / 8; }

  [[nodiscard]] Injection draw_pulsar(int point, Random& random) const {
    const double low = std::min(40.0, bins_ / 8);
    Injection pulsar{
        .bin = between(low, std::max(low, bins_ / 40), random.uniform()), .snr = snr_, .point = point};
    pulsar.z = random.uniform(-1, 1) * (shape_.rows - 1) / input_.plan.harmonics();
    if (swept_ == "frequency") pulsar.bin = swept_bin(point) + random.uniform();
    if (swept_ == "bin") pulsar.bin = std::floor(bins_ / 64) + 1.0 * point / sweep_points;
    if (swept_ == "snr") pulsar.snr = swept_snr(point);
    return pulsar;
  }

  // In a plane, a line stands only in its own row, and is as narrow as in a spectrum.
  void add(int series, double bin, double z, double power, double most_reach, Random& random) {
    const auto row = static_cast<int>(std::round(z / 2));
    if (bin >= bins_ || std::abs(row) > shape_.rows / 2 || power < 1e-4) return;
    add_line(std::span(input_.powers).subspan(shape_.index({series, row, 0}), shape_.columns),
             bin * columns_per_bin_, power, std::min(most_reach, 8 + 2 * std::sqrt(power)), random);
  }

  SumProblem::Input& input_;
  Shape shape_;
  std::uint64_t seed_;
  double columns_per_bin_;
  double bins_;
  double snr_;
  std::vector<double> harmonic_powers_;
  std::string swept_;
  int interference_;
};

}  // namespace

std::vector<ParameterSpec> signal_parameters() {
  return generator_only({snr_parameter(),
                         duty_parameter(),
                         {.name = "interference",
                          .description = "lines in every series, of powers from 20 to 100,000",
                          .default_value = 0.0,
                          .numbers = Numbers::Whole,
                          .low = 0,
                          .high = 1e5}});
}

ParameterSpec sweep_parameter() {
  return choice("sweep", "what varies over the series in 16 steps, for a curve of sensitivity",
                {"none", "frequency", "bin", "snr"}, true);
}

void generate_powers(const InputRequest& request, SumProblem::Input& input) {
  const Shape shape = input.plan.shape;
  Generator generator(request, input);
  input.sweep = generator.sweep();
  input.powers.resize(shape.cells());
  for_each_task(shape.lines(), shape.columns, /*parallel=*/true, [&](const Task& task) {
    const std::size_t first = std::size_t{1} * task.line * shape.columns + task.first;
    fill_with_noise(std::span(input.powers).subspan(first, task.end - task.first),
                    Random(request.seed, Noise, first));
  });
  input.injections.resize(shape.series);
#pragma omp parallel for
  for (int series = 0; series < shape.series; ++series)
    input.injections[series] = generator.add_signals(series);
}

}  // namespace reprise::pulsar
