// `reprise minkowski` against the stored answers of MorphoLibJ and scikit-image.
#include <cmath>
#include <numbers>

#include "tests/peers/stored_answers.hpp"

namespace reprise::test {
namespace {

class MorphoLibJ : public StoredAnswers {
 protected:
  void SetUp() override { prepare("morpholibj.json", digest_of_bytes); }

  [[nodiscard]] nlohmann::json measure(const std::string& border) const {
    const auto& spacing = stored("spacing");
    const Outcome outcome =
        run_variant("minkowski volume.npy --json --histogram --border " + border + " --op " +
                    stored("op").get<std::string>() + " --threshold " + stored("threshold").dump() +
                    " --spacing " + spacing[0].dump() + ',' + spacing[1].dump() + ',' + spacing[2].dump());
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return nlohmann::json::parse(outcome.out);
  }

  // Counts and Euler numbers are exact. The other figures are sums of 256 terms in double precision, with
  // weights that each program derives in its own way. The terms of the curvature cancel in part.
  static void expect_agreement(const nlohmann::json& ours, const nlohmann::json& theirs) {
    for (const char* exact : {"histogram", "euler_6", "euler_26"})
      EXPECT_EQ(ours.at(exact), theirs.at(exact)) << exact;
    const auto ratio = [&](const char* our_key, const char* their_key) {
      return ours.at(our_key).get<double>() / theirs.at(their_key).get<double>();
    };
    EXPECT_NEAR(ratio("volume", "volume"), 1, 1e-9);
    EXPECT_NEAR(ratio("surface", "surface"), 1, 1e-9);
    // The integral of mean curvature is 2 pi times the mean breadth.
    EXPECT_NEAR(ratio("mean_curvature", "mean_breadth") / (2 * std::numbers::pi), 1, 1e-9);
  }
};

TEST_P(MorphoLibJ, AgreesWithAPaddedBorderAsDoesScikitImage) {
  const nlohmann::json ours = measure("padded");
  expect_agreement(ours, stored("morpholibj").at("padded"));
  for (const char* euler : {"euler_6", "euler_26"})
    EXPECT_EQ(ours.at(euler), stored("scikit_image").at(euler)) << euler;
}

TEST_P(MorphoLibJ, AgreesOnTheInterior) {
  expect_agreement(measure("interior"), stored("morpholibj").at("interior"));
}

INSTANTIATE_TEST_SUITE_P(Peers, MorphoLibJ,
                         StoredAnswers::with_each_variant({"smooth", "noise", "unequal_spacing", "torus"}),
                         StoredAnswers::instance_name);

}  // namespace
}  // namespace reprise::test
