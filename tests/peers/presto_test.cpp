// `reprise search` against the stored candidates of PRESTO's accelsearch.
#include <algorithm>
#include <cmath>

#include "tests/peers/stored_answers.hpp"

namespace reprise::test {
namespace {

// A candidate in PRESTO's terms: r is the fundamental's frequency, and z its drift, in Fourier bins.
struct Listed {
  double r = 0;
  double z = 0;
  int harmonics = 0;
  double power = 0;
  double sigma = 0;
};

void from_json(const nlohmann::json& row, Listed& listed) {
  listed = {row.at("r"), row.at("z"), row.at("harmonics"), row.at("power"), row.at("sigma")};
}

class Presto : public StoredAnswers {
 protected:
  void SetUp() override { prepare("presto.json", digest_of_bytes); }

  [[nodiscard]] std::vector<Listed> search(const std::string& options) const {
    const Outcome outcome =
        run_variant("search " + stored("our_arguments").get<std::string>() + " --json " + options);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    const auto report = nlohmann::json::parse(outcome.out);
    std::vector<Listed> found;
    for (nlohmann::json row : report.at("candidates")) {
      row["r"] = row.at("frequency_hz").get<double>() * report.at("duration_s").get<double>();
      found.push_back(row);
    }
    return found;
  }

  // Both programs report places on one grid, whose finest step is 1/32 of a bin, so this allows only for the
  // conversion from hertz.
  static void expect_same_cell(const Listed& ours, const Listed& theirs) {
    EXPECT_NEAR(ours.r, theirs.r, 1e-6);
    EXPECT_EQ(ours.z, theirs.z);
    EXPECT_EQ(ours.harmonics, theirs.harmonics);
  }
};

// PRESTO kept the pulsar's echoes at other ratios of its frequency, so this compares sums all over the plane.
TEST_P(Presto, EveryCandidateHasTheSamePlaceAndPower) {
  const std::vector<Listed> theirs = stored("candidates");
  // The threshold is below PRESTO's 4 sigma, so that its weakest candidate is not lost to rounding.
  const std::vector<Listed> ours = search("--levels presto --unsifted --sigma 3.5");
  ASSERT_FALSE(ours.empty());
  expect_same_cell(ours.front(), theirs.at(0));
  for (const Listed& wanted : theirs) {
    SCOPED_TRACE("PRESTO's candidate at bin " + std::to_string(wanted.r));
    const Listed found =
        std::ranges::min(ours, {}, [&](const Listed& listed) { return std::abs(listed.r - wanted.r); });
    expect_same_cell(found, wanted);
    // PRESTO removes red noise with an approximate reciprocal square root, which is good to 0.2% in an
    // amplitude and so to 0.4% in a power. Sigma grows about as the root of the power, and has two decimals.
    EXPECT_NEAR(found.power / wanted.power, 1, 0.004);
    EXPECT_NEAR(found.sigma, wanted.sigma, 0.002 * wanted.sigma + 0.02);
  }
}

// The default estimate of the noise is not PRESTO's, so the powers differ by design and are not compared.
TEST_P(Presto, TheDefaultSearchListsItsBestCandidateAlone) {
  const std::vector<Listed> ours = search("--sigma 4");
  ASSERT_EQ(ours.size(), 1);
  // PRESTO's is stored before its own refinement, so ours may be up to a step of the grid from it.
  const Listed wanted = stored("candidates").at(0);
  EXPECT_EQ(ours.front().harmonics, wanted.harmonics);
  EXPECT_NEAR(ours.front().r, wanted.r, 0.5 / wanted.harmonics);
  EXPECT_NEAR(ours.front().z, wanted.z, 2.0 / wanted.harmonics);
}

INSTANTIATE_TEST_SUITE_P(Peers, Presto,
                         StoredAnswers::with_each_variant({"series", "red_noise", "accelerated",
                                                           "filterbank"}),
                         StoredAnswers::instance_name);

}  // namespace
}  // namespace reprise::test
