// Against MorphoLibJ's answers: counts and Euler numbers exactly, and the rest to 1e-9.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/results/json.hpp"
#include "harness/results/result_file.hpp"
#include "tests/minkowski/helpers.hpp"

namespace reprise::test {
namespace {

using namespace minkowski;

const std::map<std::string, std::string> op_words{
    {"<", "lt"}, {"<=", "le"}, {"==", "eq"}, {">=", "ge"}, {">", "gt"}};

Json expectations() { return Json::parse(read_text_file(reference_folder() / "minkowski/expected.json")); }

void expect_agreement(const Json& found, const Json& expected) {
  for (const char* exact : {"histogram", "euler_6", "euler_26"})
    EXPECT_EQ(found.at(exact), expected.at(exact)) << exact;
  for (const auto& [ours, theirs] : {std::pair{"volume", "volume"},
                                     {"surface", "surface_area"},
                                     {"mean_curvature", "integral_mean_curvature"}}) {
    const double value = expected.at(theirs);
    EXPECT_NEAR(found.at(ours), value, 1e-9 * (value == 0 ? 1 : std::abs(value))) << ours;
  }
}

class ReferenceVolumes : public InFolder, public ::testing::WithParamInterface<std::string> {};

TEST_P(ReferenceVolumes, AgreeThroughTheCommand) {
  SKIP_WITHOUT_REFERENCE();
  const Json volumes = expectations().at("volumes");
  ASSERT_EQ(volumes.size(), 11);
  for (const Json& volume : volumes) {
    for (const char* border : {"padded", "interior"}) {
      const std::string name = volume.at("file");
      SCOPED_TRACE(name + " " + border);
      const Outcome outcome = reprise(
          fmt::format(
              "minkowski --json --histogram --variant {} --border {} --op {} --threshold={} --spacing {}",
              GetParam(), border, op_words.at(volume.at("operator")), volume.at("threshold").dump(),
              fmt::join(volume.at("spacing").get<Spacing>(), ",")),
          {reference_folder() / "minkowski" / name});
      ASSERT_EQ(outcome.status, 0) << outcome.err;
      expect_agreement(Json::parse(outcome.out), volume.at(border));
    }
  }
}

// Starting a GPU for each file is slow, so the other variants are held to the files in one process.
INSTANTIATE_TEST_SUITE_P(Some, ReferenceVolumes, ::testing::Values("serial", "cpu-tuned"),
                         [](const auto& test) { return test_name(test.param); });

Json as_json(const Analyses& analyses, int k) {
  Json found{{"histogram", analyses.counts[k].patterns}};
  for (const auto& [name, member] : functional_names) found[name] = analyses.functionals[k].*member;
  return found;
}

using ReferenceAnalysis = EachVariant<MinkowskiWorkload, Minkowski>;

TEST_P(ReferenceAnalysis, AgreesOnEveryVolume) {
  SKIP_WITHOUT_REFERENCE();
  const Json volumes = expectations().at("volumes");
  for (const Json& volume : volumes) {
    SCOPED_TRACE(volume.at("file").dump());
    Parameters parameters = default_values(MinkowskiWorkload::info().parameters);
    parameters.values["threshold"] = volume.at("threshold").get<double>();
    parameters.values["op"] = op_words.at(volume.at("operator"));
    auto input = MinkowskiWorkload::load(
        {.parameters = parameters,
         .files = {{"volume", reference_folder() / "minkowski" / volume.at("file").get<std::string>()}}});
    input.spacing = volume.at("spacing");
    expect_agreement(as_json(solve<Minkowski>(GetParam(), input), 0), volume.at("padded"));
    input.bounds.border = Border::Interior;
    expect_agreement(as_json(solve<Minkowski>(GetParam(), input), 0), volume.at("interior"));
  }
}

INSTANTIATE_TEST_SUITE_P(Variants, ReferenceAnalysis, ::testing::ValuesIn(variant_names("minkowski")),
                         [](const auto& test) { return test_name(test.param); });

using ReferenceDiffusion = EachVariant<Diffusion>;

TEST_P(ReferenceDiffusion, AgreesAtTheListedSteps) {
  SKIP_WITHOUT_REFERENCE();
  const auto input = generated<Diffusion>({});
  const auto output = solve<Diffusion>(GetParam(), input);
  const Json steps = expectations().at("diffusion").at("steps");
  ASSERT_EQ(steps.back().at("step"), 150);
  for (const Json& step : steps)
    expect_agreement(as_json(output, step.at("step").get<int>() - 1), step.at("padded"));
  EXPECT_NEAR(output.state[input.extent.index(128, 128, 128)] / steps.back().at("centre_value").get<double>(),
              1, 1e-12);
}

INSTANTIATE_TEST_SUITE_P(Some, ReferenceDiffusion,
                         ::testing::Values("openmp", "cpu-tuned", "cuda-cfht", "cuda-streams", "cuda-fused",
                                           "cuda-tuned"),
                         [](const auto& test) { return test_name(test.param); });

}  // namespace
}  // namespace reprise::test
