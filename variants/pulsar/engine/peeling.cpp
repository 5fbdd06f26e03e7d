#include "variants/pulsar/engine/peeling.hpp"

#include <utility>

#include "variants/pulsar/engine/folding.hpp"
#include "variants/pulsar/engine/refinement.hpp"

namespace reprise::pulsar {
namespace {

constexpr std::size_t most_peeled = 3;
constexpr double bright_sigma = 25;

bool hides_others(const Finding& finding, const SearchPlan& plan) {
  return finding.sigma > bright_sigma && 2 * skirt_of(finding) > 0.01 * finding.frequency_hz * plan.seconds;
}

// Real pulses vary, so a little is left at each harmonic, and that is ignored like a bird.
float peel(PulsarSearch::Input& input, const Finding& finding, int harmonics) {
  Observation& observation = input.observation;
  if (observation.kind == Observation::Kind::Spectrum) {
    observation.values = series_at(input, observation.dm);
    observation.kind = Observation::Kind::Series;
  }
  const float scale = subtract_pulses(
      input, finding,
      std::min(64, input.plan.samples / 256) + 2 * harmonics);  // Some may be past the Nyquist frequency.
  SearchSettings settings = input.plan.settings;
  settings.ignored.push_back(
      {finding.frequency_hz, (std::abs(finding.z) + 0.02) / input.plan.seconds, harmonics, /*widens=*/true});
  input.plan = SearchPlan(observation, std::move(settings));
  return scale;
}

// The pulsars that have been subtracted. Powers are raw ones, on the scale that the samples now have.
class Peeled {
 public:
  [[nodiscard]] std::size_t count() const { return pulsars_.size(); }

  // `scale` is the factor by which subtracting it has scaled the samples.
  void add(const Finding& finding, const std::vector<Harmonic>& harmonics, double scale) {
    // The profile's steps leave two lines for harmonic k, each with k / pulse_bins of its amplitude. Some
    // of them meet if the period is near a whole number of samples.
    constexpr double margin = 8;
    for (int k = 1; const Harmonic& harmonic : harmonics)
      residue_ = std::max(residue_, margin * harmonic.raw_power * std::pow(1.0 * k++ / pulse_bins, 2));
    pulsars_.push_back({finding.frequency_hz, brightest(harmonics)});
    residue_ *= scale * scale;
    for (Pulsar& pulsar : pulsars_) pulsar.power *= scale * scale;
  }

  // Whether the subtractions themselves could have made a finding's clearest line. Only data with almost no
  // noise show lines so faint.
  [[nodiscard]] bool could_have_left(const std::vector<Harmonic>& harmonics) const {
    return std::ranges::max(harmonics, {}, &Harmonic::power).raw_power < residue_;
  }

  // In such data a faint harmonic that lies exactly on a bin has no skirts, so it can be found before its
  // fundamental. This says whether `earlier` was one, of the bright pulsar that has been found now.
  [[nodiscard]] bool was_harmonic(const Finding& earlier, const Finding& finding,
                                  const std::vector<Harmonic>& harmonics, const SearchPlan& plan) const {
    const auto pulsar = std::ranges::find(pulsars_, earlier.frequency_hz, &Pulsar::hz);
    return pulsar != pulsars_.end() && pulsar->power < brightest(harmonics) && finding.sigma > bright_sigma &&
           earlier.frequency_hz < (most_harmonics + 0.5) * finding.frequency_hz &&
           std::abs(std::remainder(earlier.frequency_hz, finding.frequency_hz)) * plan.seconds < 0.1;
  }

 private:
  struct Pulsar {
    double hz;
    double power;
  };

  static double brightest(const std::vector<Harmonic>& harmonics) {
    return std::ranges::max(harmonics, {}, &Harmonic::raw_power).raw_power;
  }

  std::vector<Pulsar> pulsars_;
  double residue_ = 0;
};

// A signal that makes up much of the series is measured against its own skirts, so its aliases can have
// higher sigmas, and the sifting can even drop it as their echo. This puts such a signal at the front, and
// says whether there was one.
bool put_dominant_first(std::vector<Finding>& findings, Refiner& refiner) {
  if (findings.empty() || findings.front().sigma <= bright_sigma) return false;
  const double dm = findings.front().dm;
  const auto share = [&](const Finding& one) { return refiner.share_at(one.frequency_hz, dm); };
  // Red noise also has a large share in a few bins, so a faint finding must be nearly all of the series.
  const auto dominant = std::ranges::max_element(findings, {}, share);
  if (share(*dominant) < nearly_all) {
    if (const std::optional<Finding> tone = refiner.brightest_line(dm); tone && share(*tone) >= nearly_all) {
      findings.insert(findings.begin(), *tone);
      return true;
    }
    if (dominant->sigma <= bright_sigma || share(*dominant) < 0.02) return false;
  }
  std::rotate(findings.begin(), dominant, dominant + 1);
  return true;
}

// Refining, peeling and the later searches all work on the cleaned samples. So does a second try within
// `run`, as when the CPU takes over from a GPU.
PulsarSearch::Output clean_and_search(PulsarSearch::Input& input, const RunSearch& run) {
  CleaningReport cleaning;
  input.editable = &input.observation;
  input.on_cleaned = [&](const CleaningReport& report) {
    cleaning = report;
    input.plan.cleans = false;
  };
  PulsarSearch::Output output = run(input);
  input.editable = nullptr;
  input.on_cleaned = nullptr;
  input.plan.settings.cleaning = {.is_automatic = false};
  output.cleaning = std::move(cleaning);
  return output;
}

}  // namespace

PulsarSearch::Output list_pulsars(PulsarSearch::Input& input, const RunSearch& run,
                                  const FindingObserver& observe) {
  PulsarSearch::Output output = clean_and_search(input, run);
  std::vector<Finding> waiting = std::exchange(output.findings, {});
  std::optional<Refiner> refiner(std::in_place, input);
  const bool has_dominant = input.plan.settings.sift && put_dominant_first(waiting, *refiner);
  Peeled peeled;
  // Each search has its own level of noise, so only the findings of one search are ranked by their sigmas.
  std::size_t ranked = 0;
  const auto rank_the_rest = [&] {
    std::ranges::stable_sort(std::span(output.findings).subspan(ranked), std::greater{}, &Finding::sigma);
    ranked = output.findings.size();
  };
  // Findings that are not refined are fainter than the last that was, so they are residue if that one is.
  bool is_residue = false;
  for (std::size_t next = 0; next < waiting.size();) {
    Finding finding = waiting[next++];
    const bool is_among_first = output.findings.size() < most_refined && next <= 2 * most_refined;
    const bool is_refined = is_among_first && input.plan.settings.sift;
    if (is_refined) {
      if (!refiner->refine(finding, output.findings)) continue;
      is_residue = peeled.could_have_left(refiner->harmonics_seen());
      ranked -= std::erase_if(output.findings, [&](const Finding& earlier) {
        return peeled.was_harmonic(earlier, finding, refiner->harmonics_seen(), input.plan);
      });
    }
    if (is_residue) continue;
    if (is_among_first && observe) observe(input, finding);
    output.findings.push_back(finding);
    if (has_dominant && ranked == 0) rank_the_rest();
    if (!is_refined || peeled.count() == most_peeled || !hides_others(finding, input.plan)) continue;
    rank_the_rest();
    const std::vector<Harmonic> harmonics = refiner->harmonics_seen();
    refiner.reset();
    peeled.add(finding, harmonics, peel(input, finding, static_cast<int>(harmonics.size())));
    waiting = run(input).findings;
    next = 0;
    refiner.emplace(input);
  }
  rank_the_rest();
  return output;
}

}  // namespace reprise::pulsar
