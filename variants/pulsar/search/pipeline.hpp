// The order of a search, which every variant shares. A variant supplies the steps.
#pragma once

#include "variants/pulsar/model/sinks.hpp"
#include "variants/pulsar/search/workload.hpp"

namespace reprise::pulsar {

/// A peak whose terms are wanted, and where in the list of all terms they start.
struct TermRequest {
  Place place;
  int harmonics = 0;
  std::int64_t start = 0;
};

/// Each works on the first `count` trials of a batch. On a GPU, those that return nothing only queue their
/// work.
class Steps {
 public:
  Steps() = default;
  Steps(const Steps&) = delete;
  Steps& operator=(const Steps&) = delete;
  virtual ~Steps() = default;

  /// The most trials at once.
  [[nodiscard]] virtual int batch() const = 0;
  virtual StageClock& clock(Stages& stages) { return stages.host_clock(); }

  virtual void upload(Stages& /*stages*/) {}
  /// Only for a filterbank. A channel's first samples follow its last, which keeps the noise even to the end.
  virtual void dedisperse(int first_trial, int count) = 0;
  /// Copies an observation that is a spectrum already.
  virtual void transform(int count) = 0;
  virtual void normalise(int count) = 0;
  virtual void make_plane(int count) = 0;
  /// Times itself. Throws TooManyCandidates.
  virtual Candidates sum(int count, Stages& stages) = 0;

  /// Each trial's median power in its middle run, before it was normalised.
  virtual std::vector<float> middle_medians(int count) = 0;
  virtual void find_terms(const std::vector<TermRequest>& requests, std::vector<Term>& terms) = 0;
};

/// Throws InputError if the observation has no noise.
void search(Steps& steps, const PulsarSearch::Input& input, PulsarSearch::Output& output, Stages& stages);

template <class OwnSteps, auto... Arguments>
class Searching : public Variant<PulsarSearch> {
 public:
  explicit Searching(const Setup<PulsarSearch>& setup) : steps_(setup.input, Arguments...) {}
  void run(const Input& input, Output& output, Stages& stages) override {
    search(steps_, input, output, stages);
  }

 private:
  OwnSteps steps_;
};

}  // namespace reprise::pulsar
