// Every variant against HOTPANTS 5.1.11's stored answers, within the tolerances that come with them.
#include <fstream>
#include <iterator>

#include "datasets/formats/positions.hpp"
#include "harness/results/json.hpp"
#include "harness/results/result_file.hpp"
#include "tests/subtraction/helpers.hpp"
#include "variants/subtraction/convolution/workload.hpp"
#include "variants/subtraction/io/loading.hpp"

namespace reprise::test {
namespace {

using namespace subtraction;

class Reference : public InFolder,
                  public ::testing::WithParamInterface<std::tuple<std::string, std::string>> {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_REFERENCE();
    folder = reference_folder() / "subtract" / std::get<0>(GetParam());
    expected = Json::parse(read_text_file(folder / "expected.json"));
    if (needs_gpu(Subtraction::name, variant())) SKIP_WITHOUT_GPU();
  }

  static std::string variant() { return std::get<1>(GetParam()); }
  [[nodiscard]] Path input(const std::string& name) const {
    return std::filesystem::exists(folder / (name + ".fits")) ? folder / (name + ".fits")
                                                              : folder / (name + ".fits.gz");
  }
  [[nodiscard]] double sigma() const { return expected["residual_where_mask_is_0"]["sigma"]; }

  // Runs with the flags that HOTPANTS was given, and holds the outputs to the limits for the same substamps.
  void expect_agreement(Arguments more) {
    more.insert(more.end(),
                {"-inim", input("science"), "-tmplim", input("template"), "--variant", variant()});
    const Outcome outcome = reprise(
        "hotpants -outim d.fits -omi m.fits -oni n.fits -savexy used " + expected["flags"].get<std::string>(),
        more);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.err, ::testing::Not(HasSubstr("POOR FIT")));
    EXPECT_THAT(read_positions(file("used")),
                ::testing::UnorderedElementsAreArray(read_positions(folder / "substamps.txt")));

    const Image<float> mask = FitsReader(file("m.fits")).read();
    EXPECT_TRUE(mask.pixels == FitsReader(input("mask")).read().pixels);
    Difference output{.difference = FitsReader(file("d.fits")).read(),
                      .noise = FitsReader(file("n.fits")).read(),
                      .mask = {mask.width, mask.height}};
    std::ranges::copy(mask.pixels, output.mask.pixels.begin());
    const Image<float> stored = FitsReader(input("difference")).read();
    ErrorTally errors(stored.width);
    for (std::size_t i = 0; i < stored.pixels.size(); ++i)
      errors.add(i, stored.pixels[i], output.difference.pixels[i], sigma());
    EXPECT_EQ(first_failure({errors.rms("rms", 0.001, ""), errors.worst("worst", 0.05, "")}), "");
    for (const Json& sample : expected["noise_image_samples"]) {
      EXPECT_NEAR(output.noise.at(sample["x"], sample["y"]) / sample["noise"].get<double>(), 1, 1e-4);
    }
    for (const Json& transient : expected.value("transients", Json::array())) {
      const Aperture aperture =
          measure_aperture(output, transient["x"], transient["y"], expected["aperture_radius"]);
      EXPECT_NEAR(aperture.flux, transient["aperture_flux"],
                  0.01 * transient["aperture_noise"].get<double>());
      EXPECT_NEAR(aperture.noise / transient["aperture_noise"].get<double>(), 1, 1e-3);
    }
    expect_header(FitsReader(file("d.fits")).header());
  }

  void expect_header(const FitsHeader& header) {
    for (const auto& [key, value] : expected["header"].items()) {
      const std::string text = value.is_string() ? value.get<std::string>() : value.dump();
      if (const auto number = header.number(key)) {
        // A mean of the difference is held to the limit on its pixels' rms.
        const double limit = key.starts_with("DMEAN") ? 0.001 * sigma() : 2e-4 * std::abs(*number) + 1e-3;
        EXPECT_NEAR(*number, std::stod(text), key == "MASKVAL" ? 1e-36 : limit) << key;
      } else {
        EXPECT_EQ(header.text(key), text) << key;
      }
    }
  }

  Path folder;
  Json expected;
};

TEST_P(Reference, AgreesByItsOwnSearch) { expect_agreement({}); }

TEST_P(Reference, AgreesOnTheListedCentres) {
  expect_agreement({"-ssf", folder / "substamps.txt", "-afssc", "0"});
}

INSTANTIATE_TEST_SUITE_P(Subtraction, Reference,
                         ::testing::Combine(::testing::Values("decam", "eso085", "synth512"),
                                            ::testing::ValuesIn(variant_names(Subtraction::name))),
                         [](const auto& test) {
                           return test_name(std::get<0>(test.param) + '_' + std::get<1>(test.param));
                         });

class ReferenceSteps : public Reference {
 protected:
  [[nodiscard]] PairOnDisk load() const {
    const std::string name = std::get<0>(GetParam());
    const float upper = name == "decam" ? 25000 : (name == "eso085" ? 60000 : 55000);
    const bool simulated = name == "synth512";
    const auto exposure = [&](const char* side, float gain) {
      return ExposureRequest{.image = input(side),
                             .whole_detector = Detector{name == "decam" ? -1000.0F : 0, upper, upper,
                                                        simulated ? gain : 1, simulated ? 5.0F : 0}};
    };
    Options options{.units = simulated ? Science : Template};
    if (name == "decam") options.kernel.order = options.background_order = 0;
    return {load_pair({exposure("template", 4), exposure("science", 1)}, options).pair};
  }
};

TEST_P(ReferenceSteps, MakeTheSameChoicesOnTheWay) {
  const Summary summary = solve<Subtraction>(variant(), load()).summary;
  for (const Side side : {Template, Science}) {
    EXPECT_EQ(summary.stamps_with_stars[side], expected["stamps_with_candidates"][name_of(side)]);
    EXPECT_NEAR(summary.merits[side], expected["merit"][name_of(side)], 0.002);
  }
  EXPECT_EQ(summary.solves, expected["solves_in_clipping_loop"]);
  EXPECT_NEAR(summary.kernel_sum, expected["kernel_sum"], 1e-5);
}

// The workload `convolution`, given HOTPANTS's own solution, leads to its difference.
TEST_P(ReferenceSteps, ConvolveAStoredSolution) {
  const PairOnDisk pair = load();
  const Geometry geometry = pair.geometry();
  const Side side = expected["convolved"] == "template" ? Template : Science;
  std::ifstream numbers(folder / "solution.txt");
  const std::vector<double> solution(std::istream_iterator<double>{numbers}, {});
  ASSERT_EQ(solution.size(), geometry.unknowns());
  const Image<float> stored = FitsReader(input("difference")).read();
  const double scale = (side == Template ? 1 : -1) / (pair.options.units == side ? solution[0] : 1);
  for (const std::string& name : variant_names(Convolution::name)) {
    if (needs_gpu(Convolution::name, name) != needs_gpu(Subtraction::name, variant())) continue;
    const Image<float> convolved = solve<Convolution>(name, {pair.exposures[side].image, geometry,
                                                             make_basis(pair.options.kernel), solution})
                                       .image;
    ErrorTally errors(stored.width);
    for (int y = 0; y < stored.height; ++y) {
      for (int x = 0; x < stored.width; ++x) {
        if (stored.at(x, y) == pair.options.fill) continue;
        const double model = convolved.at(x, y) + geometry.background(solution.data(), {x, y});
        errors.add(geometry.index(x, y), stored.at(x, y),
                   scale * (pair.exposures[opposite(side)].image.at(x, y) - model), sigma());
      }
    }
    EXPECT_EQ(first_failure({errors.rms("rms", 0.001, ""), errors.worst("worst", 0.05, "")}), "") << name;
  }
}

INSTANTIATE_TEST_SUITE_P(Subtraction, ReferenceSteps,
                         ::testing::Combine(::testing::Values("decam", "eso085", "synth512"),
                                            ::testing::Values("serial", "cuda-tuned")),
                         [](const auto& test) {
                           return test_name(std::get<0>(test.param) + '_' + std::get<1>(test.param));
                         });

}  // namespace
}  // namespace reprise::test
