// The poster's pipeline, from an observation to a list of pulsars.
#pragma once

#include "datasets/pulsar_signal.hpp"
#include "harness/digest.hpp"
#include "harness/variant.hpp"
#include "variants/pulsar/search/plan.hpp"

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
  double level = 0;        ///< Of its noise, in the middle of the spectrum.
  std::int64_t cells = 0;  ///< Over the threshold.
};

struct PulsarSearch {
  static constexpr const char* name = "pulsar-search";

  struct Input {
    Observation observation;
    SearchPlan plan;
    std::vector<std::string> notes;
  };

  struct Output {
    std::vector<Finding> findings;  ///< The best first.
    std::vector<TrialRecord> trials;

    [[nodiscard]] std::int64_t cells() const;

    template <class Visit>
    void fields(Visit visit) {
      visit(findings);
      visit(trials);
    }
  };

  /// Throws InputError.
  static Input prepare(Observation observation, const SearchSettings& settings);

  static WorkloadInfo info();
  static Input load(const InputRequest& request);
  static std::vector<Path> generate(const InputRequest& request);
  static Output allocate(const Input& input) { return {{}, std::vector<TrialRecord>(input.plan.trials())}; }
  static void digest(const Input& input, Digest& digest);
  static void alter(Input& input);
  static Work work(const Input& input);

  static Checks check(const Input& input, const Output& reference, const Output& output);
  static Checks check_alone(const Input& input, const Output& output);
  static Metrics metrics(const Input& input, const Output& output);
};

}  // namespace reprise::pulsar
