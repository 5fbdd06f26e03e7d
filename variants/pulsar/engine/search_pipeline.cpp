// The order of a search, which every variant shares.
#include <functional>
#include <numeric>
#include <ranges>

#include "reprise/errors.hpp"
#include "variants/pulsar/engine/cleaning.hpp"
#include "variants/pulsar/engine/sift.hpp"
#include "variants/pulsar/model/candidate_limit.hpp"
#include "variants/pulsar/model/search_job.hpp"

namespace reprise::pulsar {
namespace {

class Search {
 public:
  Search(SearchSteps& steps, const PulsarSearch::Input& input, PulsarSearch::Output& output, Stages& stages)
      : steps_(steps), input_(input), plan_(input.plan), output_(output), stages_(stages) {}

  void run() {
    steps_.upload(stages_);
    output_.cleaning = plan_.cleans ? clean_samples() : CleaningReport{};
    int batch = steps_.batch();
    for (int first = 0; first < plan_.trials();) {
      const int count = std::min(batch, plan_.trials() - first);
      try {
        search_batch(first, count);
        first += count;
      } catch (const TooManyCandidates&) {
        if (count == 1) throw;
        batch = count / 2;
      }
    }
    if (std::ranges::all_of(output_.trials, [](const TrialRecord& trial) { return trial.level == 0; }))
      throw InputError(
          "the data have no noise against which to judge a signal: most Fourier powers are exactly 0");
    const auto scope = stages_.scope("sift");
    sift(plan_, peaks_);
    output_.findings.clear();
    for (const Peak& peak : peaks_) {
      if (!is_ignored_line(peak)) output_.findings.push_back(finding_of(peak));
    }
  }

 private:
  template <class Step>
  void timed(const char* name, Step step) {
    const auto scope = stages_.scope(name, steps_.clock(stages_));
    step();
  }

  CleaningReport clean_samples() {
    CleaningReport report;
    timed("clean",
          [&] { report = clean(steps_.start_cleaning(), input_.observation, plan_.settings.cleaning); });
    steps_.finish_cleaning(!report.masks.empty() || !report.scalings.empty(), stages_);
    if (input_.on_cleaned) input_.on_cleaned(report);
    return report;
  }

  void search_batch(int first, int count) {
    timed("dedisperse", [&] {
      if (input_.observation.kind == Observation::Kind::Filterbank) steps_.dedisperse(first, count);
    });
    timed("fft", [&] { steps_.transform(count); });
    timed("normalise", [&] { steps_.normalise(count); });
    timed("plane", [&] { steps_.make_plane(count); });
    const Candidates cells = steps_.sum(count, stages_);

    const auto scope = stages_.scope("sift");
    const std::vector<float> medians = steps_.middle_medians(count);
    std::vector<std::vector<Peak>> by_trial;
    for (int trial = 0; trial < count; ++trial) {
      const auto own =
          std::ranges::equal_range(cells, trial, {}, [](const Candidate& cell) { return cell.place.series; });
      output_.trials[first + trial] = {level_of_median(medians[trial]), std::ssize(own)};
      by_trial.push_back(find_peaks(plan_, own));
    }
    describe(by_trial);
    for (std::vector<Peak>& peaks : by_trial) {
      sift(plan_, peaks);
      for (Peak& peak : peaks) peak.cell.place.series += first;
      std::ranges::move(peaks, std::back_inserter(peaks_));
    }
  }

  void describe(std::vector<std::vector<Peak>>& by_trial) {
    const timeline::Range step("find_terms");
    std::vector<TermRequest> requests;
    std::int64_t total = 0;
    for (const Peak& peak : std::views::join(by_trial)) {
      requests.push_back({peak.cell.place, peak.cell.harmonics, total});
      total += peak.cell.harmonics;
    }
    std::vector<Term> terms(total);
    steps_.find_terms(requests, terms);
    for (auto request = requests.begin(); Peak & peak : std::views::join(by_trial))
      describe_peak(plan_, std::span(terms).subspan(request++->start, peak.cell.harmonics), peak);
  }

  [[nodiscard]] bool is_ignored(double bin) const {
    const auto nearest = static_cast<int>(std::lround(bin));
    return meets(plan_.ignored, {nearest, nearest + 1});
  }

  // What is left of a line whose harmonics are blanked too. A pulsar that has only a bird on its fundamental
  // is still found by its other harmonics.
  [[nodiscard]] bool is_ignored_line(const Peak& peak) const {
    return std::ranges::all_of(std::views::iota(1, std::min(peak.cell.harmonics, 6) + 1),
                               [&](int harmonic) { return is_ignored(harmonic * peak.bin); });
  }

  [[nodiscard]] Finding finding_of(const Peak& peak) const {
    return {.frequency_hz = peak.bin / plan_.seconds,
            .z = peak.z(),
            .dm = plan_.dms[peak.cell.place.series],
            .power = peak.cell.power,
            .sigma = plan_.detection.sigma(peak.cell.harmonics, peak.cell.power),
            .harmonics = peak.cell.harmonics};
  }

  SearchSteps& steps_;
  const PulsarSearch::Input& input_;
  const SearchPlan& plan_;
  PulsarSearch::Output& output_;
  Stages& stages_;
  std::vector<Peak> peaks_;
};

}  // namespace

std::int64_t PulsarSearch::Output::cells() const {
  return std::transform_reduce(trials.begin(), trials.end(), std::int64_t{0}, std::plus(),
                               std::mem_fn(&TrialRecord::cells));
}

PulsarSearch::Input PulsarSearch::prepare(Observation observation, const SearchSettings& settings) {
  SearchPlan plan(observation, settings);
  return {std::move(observation), std::move(plan)};
}

void PulsarSearch::run(Steps& steps, const Input& input, Output& output, Stages& stages) {
  Search(steps, input, output, stages).run();
}

}  // namespace reprise::pulsar
