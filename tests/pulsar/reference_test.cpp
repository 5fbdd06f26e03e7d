// Against the stored answers of PRESTO and AstroAccelerate.
#include <cstring>
#include <numeric>

#include "harness/results/json.hpp"
#include "harness/results/result_file.hpp"
#include "support/text.hpp"
#include "tests/pulsar/helpers.hpp"
#include "variants/pulsar/model/significance.hpp"
#include "variants/pulsar/sum/workload.hpp"
#include "variants/pulsar/sum_2d/workload.hpp"

namespace reprise::test {
namespace {

template <class T = float>
std::vector<T> stored(const std::string& name) {
  constexpr std::size_t header = 128;
  const std::string bytes = read_text_file(pulsar_reference(name));
  std::vector<T> values((bytes.size() - header) / sizeof(T));
  std::memcpy(values.data(), &bytes[header], bytes.size() - header);
  return values;
}

std::vector<std::vector<double>> table(const std::string& name) {
  std::vector<std::vector<double>> rows;
  for (const std::string& line : split(read_text_file(pulsar_reference(name)), "\r\n")) {
    std::vector<double> row;
    for (const std::string& field : split(line, ",")) row.push_back(parse_number(field).value_or(NAN));
    if (!std::isnan(row[0])) rows.push_back(row);
  }
  return rows;
}

// Every sum of the variant `serial`, which lists them all when no threshold holds any back.
template <class Workload>
Candidates all_sums(Algorithm algorithm, int rows, const std::vector<float>& powers) {
  const int columns = static_cast<int>(powers.size()) / rows;
  SumProblem::Input input{
      {.powers = {powers.begin(), powers.end()},
       .plan = Detection({.algorithm = algorithm, .shape = {1, rows, columns}, .range = {0, columns - 1}})
                   .plan(1)}};
  for (Stage& stage : input.plan.stages) {
    stage.threshold = -1;
    stage.first = 0;
  }
  return solve<Workload>("serial", input).candidates;
}

int stage_number(const Candidate& sum) { return std::countr_zero(static_cast<unsigned>(sum.harmonics)); }

template <class Workload>
void expect_presto_sums(Algorithm algorithm, int rows, const std::string& input, const std::string& answer) {
  const std::vector<float> powers = stored(input);
  const Shape shape{4, rows, static_cast<int>(powers.size()) / rows};
  std::vector<float> sums(shape.cells());
  for (const Candidate& sum : all_sums<Workload>(algorithm, rows, powers)) {
    if (sum.harmonics > 1)
      sums.at(shape.index({stage_number(sum) - 1, sum.place.row, sum.place.cell})) = sum.power;
  }
  EXPECT_TRUE(sums == stored(answer));
}

class PulsarReference : public InFolder {
 protected:
  void SetUp() override { SKIP_WITHOUT_REFERENCE(); }

  [[nodiscard]] Json candidates(const std::string& name, const std::string& options = "") const {
    const Outcome outcome = reprise("search --json " + options, {pulsar_reference(name)});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return Json::parse(outcome.out)["candidates"];
  }
};

TEST_F(PulsarReference, EquationOneIsPrestosToTheLastBit) {
  expect_presto_sums<HarmonicSum>(Algorithm::Presto, 1, "powers_1d.npy", "sums_1d.npy");
  expect_presto_sums<HarmonicSum2d>(Algorithm::Plane, 17, "plane_2d.npy", "sums_2d.npy");
}

TEST_F(PulsarReference, TheWholeBinSumsAreTheirsToTheLastBit) {
  const std::vector<float> half_bins = stored("powers_1d.npy");
  std::vector<float> powers;
  for (std::size_t column = 0; column < half_bins.size(); column += 2) powers.push_back(half_bins[column]);
  const Shape shape{15, 1, 480};
  std::vector<float> sums(shape.cells());
  for (int first = 0; const Algorithm algorithm : {Algorithm::Bin, Algorithm::Greedy, Algorithm::Max}) {
    for (const Candidate& sum : all_sums<HarmonicSum>(algorithm, 1, powers)) {
      if (sum.place.cell >= 2 && sum.place.cell < 482)
        sums.at(shape.index({first + stage_number(sum), 0, sum.place.cell - 2})) = sum.power;
    }
    first += 5;
  }
  EXPECT_TRUE(sums == stored("sums_whole_bin.npy"));
}

TEST_F(PulsarReference, SigmaAndThresholdsMatchPrestosTables) {
  const auto sigmas = table("sigma_from_power.csv");
  ASSERT_GT(sigmas.size(), 100);
  for (const auto& row : sigmas) {
    const double log_single = log_tail(Algorithm::Presto, static_cast<int>(row[1]), row[0]);
    const double sigma = sigma_of_tail(log_single + std::log(row[2]));
    EXPECT_NEAR(log_single, row[3], 4e-4);
    EXPECT_NEAR(sigma, row[4], row[3] + std::log(row[2]) < -600 ? 5e-4 : 1e-5);
    EXPECT_NEAR(sigma, row[5], 1e-7) << "power " << row[0];
  }
  const auto thresholds = table("power_from_sigma.csv");
  ASSERT_GT(thresholds.size(), 100);
  for (const auto& row : thresholds)
    EXPECT_NEAR(threshold_for(Algorithm::Presto, static_cast<int>(row[1]), row[0], row[2]) / row[3], 1, 1e-6);
}

TEST_F(PulsarReference, ThePlaneIsPrestos) {
  const auto spectrum = stored<Amplitude>("spectrum_dereddened.npy");
  const auto bins = static_cast<int>(spectrum.size());
  const std::vector<float> expected = stored("plane_2d.npy");
  const Shape shape{1, 17, 4352};
  const Templates templates(8, /*unit_gain=*/false);
  const int block_columns = 2048 - 4 * templates.reach;
  double worst = 0;
  for (int first = 0; first < shape.columns; first += block_columns) {
    std::vector<double> window;
    for (int bin = first / 2 - templates.reach; window.size() < 1024; ++bin)
      window.push_back(bin < 0 ? 0 : spectrum[bin].power());
    const float gain = gain_of_median(static_cast<float>(median(window)));
    for (int row = -8; row <= 8; ++row) {
      for (int column = first; column < std::min(first + block_columns, shape.columns); ++column) {
        const double wanted = expected[shape.index({0, row, column})];
        const double power =
            gain * plane_power(spectrum.data(), bins, templates.row(std::abs(row)), row, column);
        worst = std::max(worst, std::abs(power - wanted) / (1 + wanted));
      }
    }
  }
  EXPECT_LT(worst, 1e-5);
}

TEST_F(PulsarReference, WithPrestosLevelsTheTopCandidateIsPrestos) {
  const Json expected = Json::parse(read_text_file(pulsar_reference("expected.json")));
  for (const Json& search : expected["searches"]) {
    if (search["preparation"] == "block medians only") continue;  // We take red noise out of a .fft too.
    const Json& wanted = search["candidates"][0];
    const Json found = candidates(search["input"], "--levels presto --no-cleaning --unsifted --dm 0 --zmax " +
                                                       search["zmax"].dump() + " --flo " +
                                                       search["lowest_top_harmonic_hz"].dump())
                           .at(0);
    EXPECT_NEAR(found["frequency_hz"].get<double>(), wanted["frequency_hz"].get<double>(), 1e-5);
    EXPECT_EQ(found["harmonics"], wanted["harmonics"]);
    // PRESTO's first block counts the bins before the spectrum as zeros, which at zmax 200 is a ninth of it.
    EXPECT_NEAR(found["sigma"].get<double>() / wanted["sigma"].get<double>(), 1,
                search["zmax"] == 200 ? 0.02 : 0.003)
        << search["input"];
  }
}

TEST_F(PulsarReference, TheRealPulsarIsOnTopAndAppearsOnce) {
  constexpr double pulsar_hz = 6.107439;
  constexpr double bin_hz = 1 / 21.47483648;
  for (const std::string file : {"GBT_J1807-0847.dat", "GBT_J1807-0847.fft", "GBT_J1807-0847.tim"}) {
    for (const std::string options : {"", "--algorithm max", "--algorithm bin", "--algorithm greedy",
                                      "--harmonics 1", "--harmonics 4", "--harmonics 32", "--zmax 20"}) {
      SCOPED_TRACE(options);
      // The only other strong signal is the mains, at 59.94 Hz.
      const Json found = candidates(file, options + " --sigma 6 --ignore 59.94");
      ASSERT_EQ(found.size(), 1) << file << found;
      EXPECT_NEAR(found[0]["frequency_hz"].get<double>(), pulsar_hz, bin_hz);
      EXPECT_GT(found[0]["sigma"].get<double>(), 40);
      EXPECT_DOUBLE_EQ(found[0]["dm"].get<double>(), 112.3802);
    }
  }
}

TEST_F(PulsarReference, TheOneBitFilterbankHasItsSumsAndItsMains) {
  const Observation filterbank = read_observation(pulsar_reference("parkes_1bit.fil"));
  const Json expected =
      Json::parse(read_text_file(pulsar_reference("expected.json")))["parkes_1bit_channel_sums"];
  std::vector<int> sums(filterbank.samples);
  for (std::size_t index = 0; index < filterbank.bytes.size(); ++index)
    sums[index % sums.size()] += filterbank.bytes[index];
  EXPECT_EQ(sums.size(), expected["spectra"]);
  EXPECT_EQ(Json(std::vector(sums.begin(), sums.begin() + 8)), expected["first_8"]);
  EXPECT_EQ(std::reduce(sums.begin(), sums.end()), expected["total"]);

  const Json found = candidates("parkes_1bit.fil");
  ASSERT_EQ(found.size(), 1);
  EXPECT_NEAR(found[0]["frequency_hz"].get<double>(), 50, 0.25);
  EXPECT_LT(found[0]["dm"].get<double>(), 2);
  EXPECT_THAT(candidates("parkes_1bit.fil", "--ignore 50"), ::testing::IsEmpty());
}

}  // namespace
}  // namespace reprise::test
