// The search for pulsars, from an observation to a list of candidates.
#pragma once

#include <functional>

#include "harness/device/solver.hpp"
#include "harness/device/workspace.hpp"
#include "variants/pulsar/model/search_plan.hpp"
#include "variants/pulsar/model/sinks.hpp"

namespace reprise::pulsar {

/// A sifted candidate. Its frequency, the mean over the observation, and its z are the fundamental's.
struct Finding {
  double frequency_hz = 0;
  double z = 0;
  double dm = 0;
  double power = 0;
  double sigma = 0;
  std::int64_t harmonics = 0;
};

/// What became of one trial DM.
struct TrialRecord {
  double level = 0;        ///< The level of its noise, in the middle of the spectrum.
  std::int64_t cells = 0;  ///< The number of cells over the threshold.
};

/// A peak whose terms are wanted, and where in the list of all terms they start.
struct TermRequest {
  Place place;
  int harmonics = 0;
  std::int64_t start = 0;
};

/// Each step works on the first `count` trials of a batch. On a GPU, the steps that return nothing only queue
/// their work.
class SearchSteps : public BasicSteps {
 public:
  /// The most trials at once.
  [[nodiscard]] virtual int batch() const = 0;

  virtual void upload(Stages& /*stages*/) {}
  /// These two are called only if the plan cleans. The first gives the passes over the samples as they were
  /// uploaded, and the later steps see what those have changed.
  virtual CleaningSteps& start_cleaning() = 0;
  virtual void finish_cleaning(bool /*has_changed*/, Stages& /*stages*/) {}
  /// Is called only for a filterbank. A channel's first samples follow its last, which keeps the noise even
  /// to the end.
  virtual void dedisperse(int first_trial, int count) = 0;
  /// The Fourier transform. An observation that is a spectrum already is only copied.
  virtual void transform(int count) = 0;
  virtual void normalise(int count) = 0;
  virtual void make_plane(int count) = 0;
  /// Opens its own stages. Throws TooManyCandidates.
  virtual Candidates sum(int count, Stages& stages) = 0;

  /// Each trial's median power in its middle run, before it was normalised.
  virtual std::vector<float> middle_medians(int count) = 0;
  virtual void find_terms(const std::vector<TermRequest>& requests, std::vector<Term>& terms) = 0;
};

struct PulsarSearch {
  static constexpr const char* name = "pulsar-search";

  struct Input {
    Observation observation;
    SearchPlan plan;
    /// If this points at `observation`, the cleaned samples are left there. If it is null, the input stays
    /// as it is, and the CPU needs room for a copy.
    Observation* editable = nullptr;
    /// If this is set, it is called as soon as the cleaning is complete, even if a later step then fails.
    std::function<void(const CleaningReport&)> on_cleaned;
    /// Whether steps that are made for this input will run only once. Pinning the samples does not pay then.
    bool runs_once = false;
    /// The most memory that trials on the CPU may take, beyond the first.
    double spare_bytes = INFINITY;
    /// Where the samples lie. If that is a GPU, only steps on it can search them.
    Workspace workspace;
  };

  struct Output {
    std::vector<Finding> findings;  ///< The best first.
    std::vector<TrialRecord> trials;
    CleaningReport cleaning;

    [[nodiscard]] std::int64_t cells() const;

    template <class Visit>
    void fields(Visit visit) {
      visit(findings);
      visit(trials);
      visit(cleaning.masks);
      visit(cleaning.scalings);
    }
  };

  using Steps = SearchSteps;

  static Output allocate(const Input& input) {
    return {.trials = std::vector<TrialRecord>(input.plan.trials())};
  }

  // engine/ defines these.
  /// Throws InputError for settings that do not suit the observation.
  static Input prepare(Observation observation, const SearchSettings& settings);
  /// Throws InputError if the observation has no noise.
  static void run(Steps& steps, const Input& input, Output& output, Stages& stages);
  static std::unique_ptr<Steps> cpu_steps(const Input& input, Output& output);
  static std::unique_ptr<Steps> gpu_steps(const Input& input, Output& output);
};

}  // namespace reprise::pulsar
