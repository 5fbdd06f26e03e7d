// For each descriptor of one list, the two nearest in another. The search is exact.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "harness/device/solver.hpp"
#include "support/host_device.hpp"
#include "variants/pcasift/model/feature.hpp"

namespace reprise::pcasift {

/// Squared distances, which are infinite if there is no such candidate. Of equal candidates the first is
/// taken.
struct Nearest {
  float best = HUGE_VALF;
  float next = HUGE_VALF;
  int place = 0;

  REPRISE_HOST_DEVICE void consider(float distance, int candidate) {
    if (distance < best) {
      next = best;
      best = distance;
      place = candidate;
    } else if (distance < next) {
      next = distance;
    }
  }
};

struct Match {
  int first = 0;  ///< The keypoints' places in their lists.
  int second = 0;
  float distance = 0;
  float ratio = 0;  ///< That distance, divided by the distance to the second nearest.
};

class MatchingSteps : public BasicSteps {
 public:
  /// These two open their own stages, as the CPU has no such stage.
  virtual void upload(Stages& /*stages*/) {}
  /// Returns once the answer is in the output.
  virtual void download(Stages& /*stages*/) {}
  virtual void search() = 0;
};

struct Matching {
  static constexpr const char* name = "matching";

  struct Input {
    HostArray<Descriptor> queries;
    HostArray<Descriptor> candidates;
    /// The steps on a GPU read each of these, if it is not empty, in place of the list above. They lie in its
    /// memory, at multiples of 16 bytes, and may lie elsewhere for each run.
    std::span<const Descriptor> queries_on_gpu;
    std::span<const Descriptor> candidates_on_gpu;

    [[nodiscard]] std::size_t query_count() const { return std::max(queries.size(), queries_on_gpu.size()); }
    [[nodiscard]] std::size_t candidate_count() const {
      return std::max(candidates.size(), candidates_on_gpu.size());
    }
  };

  struct Output {
    HostArray<Nearest> nearest;  ///< For each query.

    /// Lowe's test: each query whose nearest is under `ratio` times as far as the next nearest.
    [[nodiscard]] std::vector<Match> matches(double ratio) const;

    template <class Visit>
    void fields(Visit visit) {
      visit(nearest);
    }
  };

  using Steps = MatchingSteps;

  static Input of(std::span<const Feature> first, std::span<const Feature> second);
  static Output allocate(const Input& input) { return {HostArray<Nearest>(input.query_count())}; }
  static void run(Steps& steps, const Input& input, Output& output, Stages& stages);

  // cpu/ and gpu/ define these.
  static std::unique_ptr<Steps> cpu_steps(const Input& input, Output& output);
  static std::unique_ptr<Steps> gpu_steps(const Input& input, Output& output);
};

}  // namespace reprise::pcasift
