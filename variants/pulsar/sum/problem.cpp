#include "variants/pulsar/sum/problem.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstring>

#include "datasets/formats/volume_file.hpp"
#include "harness/results/json.hpp"
#include "reprise/errors.hpp"
#include "variants/pulsar/common/parameters.hpp"
#include "variants/pulsar/sum/spectra.hpp"

namespace reprise::pulsar {
namespace {

HostArray<float> read_powers(const Path& path, bool with_rows, Shape& shape) {
  const auto reader = open_npy_volume(path, /*allows_a_line=*/true);
  require_memory(20.0 * static_cast<double>(reader->extent.voxels()), "split " + path.string());
  const Volume volume = read_volume(*reader);
  const Extent extent = volume.extent;
  if (extent.x < 16 || extent.rows() > 1 << 24 || (with_rows && extent.y % 2 == 0))
    throw InputError(
        fmt::format("{}: has {} rows of {} columns; it needs 16 columns or more, at most 2^24 rows{}",
                    path.string(), extent.rows(), extent.x,
                    with_rows ? ", and an odd number of them in a plane, with z = 0 in the middle" : ""));
  shape = with_rows ? Shape{extent.z, extent.y, extent.x} : Shape{extent.z * extent.y, 1, extent.x};
  HostArray<float> powers(shape.cells());
  with_voxel_type(volume.type, [&]<class T>(T) {
    std::transform(volume.as<T>(), volume.as<T>() + powers.size(), powers.begin(),
                   [](T power) { return static_cast<float>(power); });
  });
  const auto bad = std::ranges::find_if(
      powers, [](float power) { return std::isnan(power) || power < 0 || power >= 1e30; });
  if (bad != powers.end())
    throw InputError(
        fmt::format("{}: element {} is {}; powers must be from 0 to 1e30, with a mean of 1 on noise",
                    path.string(), bad - powers.begin(), *bad));
  return powers;
}

}  // namespace

std::vector<ParameterSpec> SumProblem::shared_parameters() {
  std::vector<ParameterSpec> specs = sum_parameters();
  specs.insert(specs.begin() + 1, choice("output", "the cells over the threshold, or every cell's best sum",
                                         {"candidates", "best"}));
  return specs;
}

SumProblem::Input SumProblem::plan_input(Algorithm algorithm, Shape shape, const Parameters& parameters) {
  SumOptions options = sum_options(algorithm, parameters);
  options.best = parameters.text("output") == "best";
  // The best sums are held twice, because the check also holds those of `serial`.
  if (options.best)
    require_memory(14.0 * shape.series * shape.rows * shape.columns, "choose fewer bins or series");
  Input input{prepare(shape, options)};
  input.threshold_settings = fmt::format("{} {}", parameters.text("sigma"), parameters.text("trials"));
  return input;
}

SumProblem::Input SumProblem::load_input(const InputRequest& request, Algorithm algorithm,
                                         Shape (*shape_of)(const Parameters&)) {
  if (request.files.empty()) {
    Input input = plan_input(algorithm, shape_of(request.parameters), request.parameters);
    generate_powers(request, input);
    return input;
  }
  Shape shape;
  HostArray<float> powers = read_powers(request.files.at("powers"), algorithm == Algorithm::Plane, shape);
  Input input = plan_input(algorithm, shape, request.parameters);
  input.powers = std::move(powers);
  return input;
}

std::vector<Path> SumProblem::write_input(Input (*load)(const InputRequest&), const InputRequest& request) {
  const std::vector<Path> files = request.paths_for({"powers.npy", "truth.json"});
  const Input input = load(request);
  const Shape& shape = input.plan.shape;
  Volume volume({shape.columns, shape.rows, shape.series}, VoxelType::F32);
  std::memcpy(volume.bytes.data(), input.powers.data(), volume.bytes.size());

  write_npy(files[0], volume);
  Json truth{{"parameters", request.parameters}, {"seed", request.seed}, {"pulsars", Json::array()}};
  for (const Injection& one : input.injections)
    truth["pulsars"].push_back({{"bin", one.bin}, {"z", one.z}, {"snr", one.snr}});
  write_text_file(files[1], to_text(truth));
  return files;
}

void SumProblem::digest(const Input& input, Digest& digest) {
  const SumPlan& plan = input.plan;
  digest.add(input.powers)
      .add(std::array{static_cast<int>(plan.algorithm), plan.shape.series, plan.shape.rows, plan.harmonics(),
                      static_cast<int>(input.best)})
      .add(input.threshold_settings);
}

// Every sum changes, and the candidates move to other series, while the harmonics stay in their places. The
// powers fall, so that a variant's list of candidates need not grow in the run that is timed.
void SumProblem::alter(Input& input) {
  const Shape& shape = input.plan.shape;
  const std::int64_t half = shape.cells() / shape.series * (shape.series / 2);
#pragma omp parallel for
  for (std::int64_t k = 0; k < half; ++k) std::swap(input.powers[k], input.powers[half + k]);
#pragma omp parallel for
  for (float& power : input.powers) power *= 0.99F;
}

Work SumProblem::work(const Input& input) {
  double additions = 0;
  int before = 1;
  for (const Stage& stage : std::span(input.plan.stages).first(input.plan.count))
    additions += 1.0 * input.plan.shape.lines() * stage.end *
                 (stage.harmonics - std::exchange(before, stage.harmonics));
  // A screen finds the candidates without most of the additions.
  return {.bytes = static_cast<double>(input.powers.size()) * (input.best ? 9 : 4),
          .operations = input.best ? additions : 0,
          .stages = {"sum"}};
}

Metrics SumProblem::metrics(const Input& input, const Output& output) {
  Metrics metrics{{"cells", input.powers.size()}};
  if (!input.best)
    metrics.insert({{"candidates", output.candidates.size()}, {"false_alarms_expected", input.false_alarms}});
  return metrics;
}

}  // namespace reprise::pulsar
