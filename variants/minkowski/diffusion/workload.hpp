// The poster's test: a simulation that is analysed while it runs.
#pragma once

#include "datasets/generators/reaction.hpp"
#include "harness/digest.hpp"
#include "harness/program_files.hpp"
#include "harness/variant.hpp"
#include "harness/workload_info.hpp"
#include "variants/minkowski/common/checks.hpp"
#include "variants/minkowski/model/moments.hpp"

namespace reprise::minkowski {

struct Diffusion {
  static constexpr const char* name = "diffusion";

  struct Input {
    Reaction reaction = Reaction::Diffusion;
    Extent extent;
    HostArray<double> state;  ///< One species after another. The first is the one analysed.
    int steps = 0;
    int interval = 0;  ///< 0 for never.
    bool with_moments = false;
    Threshold threshold;
    Bounds bounds;

    [[nodiscard]] int analyses() const { return interval > 0 ? steps / interval : 0; }
    /// The analysis that follows a step, or -1. Steps count from 1.
    [[nodiscard]] int analysis_after(int step) const {
      return interval > 0 && step % interval == 0 ? step / interval - 1 : -1;
    }
    [[nodiscard]] Field field(const double* values) const {
      return Field::planar(values, VoxelType::F64, extent);
    }
  };

  struct Output : Analyses {
    HostArray<double> state;     ///< The lattice after the last step.
    HostArray<Moments> moments;  ///< For each analysis, if asked for.

    template <class Visit>
    void fields(Visit visit) {
      visit(counts);
      visit(functionals);
      visit(state);
      visit(moments);
    }
  };

  static WorkloadInfo info();
  static ProgramFiles<Diffusion> program_files();
  static Input load(const InputRequest& request);
  static std::vector<Path> generate(const InputRequest& request);
  static Output allocate(const Input& input);
  static void digest(const Input& input, Digest& digest);
  static void alter(Input& input);
  static Work work(const Input& input);

  static Checks check(const Input& input, const Output& reference, const Output& output);
  static Checks check_alone(const Input& input, const Output& output);
  static Metrics metrics(const Input& input, const Output& output);
  static std::vector<Series> series(const Input& input, const Output& output);
  static std::vector<Preview> previews(const Input& input, const Output& output);
};

/// Whether a GPU variant times the stages within each step. Their events lie between kernels that take
/// microseconds, and so they slow the loop.
ParameterSpec inner_stages_parameter();

}  // namespace reprise::minkowski
