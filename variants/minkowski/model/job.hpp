// The analysis of one volume: for each threshold a bitmap, its histogram of patterns, and the functionals.
#pragma once

#include <vector>

#include "harness/device/solver.hpp"
#include "variants/minkowski/model/field.hpp"
#include "variants/minkowski/model/functionals.hpp"

namespace reprise::minkowski {

/// A histogram and its functionals for each analysis.
struct Analyses {
  Analyses() = default;
  explicit Analyses(std::size_t count) : counts(count), functionals(count) {}

  /// Computes the functionals from the counts, which is the last stage of every variant.
  void measure(const Measures& measures, Stages& stages) {
    const auto scope = stages.scope("functionals");
    for (std::size_t k = 0; k < counts.size(); ++k) functionals[k] = measures.of(counts[k]);
  }

  HostArray<Counts> counts;
  std::vector<Functionals> functionals;
};

/// Steps on a GPU only queue their work, until download().
class Steps : public BasicSteps {
 public:
  explicit Steps(Spacing spacing) : measures(spacing) {}

  /// These two open their own stages, as the CPU has no such stage.
  virtual void upload(Stages& /*stages*/) {}
  /// Returns once all the counts are in the output.
  virtual void download(Stages& /*stages*/) {}

  /// How often the two steps below are taken. Steps that take several thresholds in one pass need fewer.
  [[nodiscard]] virtual std::size_t passes(std::size_t thresholds) const { return thresholds; }
  /// Makes the bitmap for threshold number `k`.
  virtual void pack(std::size_t k) = 0;
  /// Counts the patterns of that bitmap.
  virtual void count(std::size_t k) = 0;

  const Measures measures;
};

struct Minkowski {
  static constexpr const char* name = "minkowski";

  struct Input {
    HostArray<std::byte> voxels;  ///< It may be longer than the field needs.
    VoxelType type = VoxelType::U8;
    Extent extent;
    int fields = 1;  ///< The sum of the fields is what is compared with a threshold.
    bool interleaved = false;
    std::vector<Threshold> thresholds;  ///< An analysis for each.
    Bounds bounds;                      ///< Unlike the shape, this may change between runs.
    Spacing spacing{1, 1, 1};
    std::vector<std::string> notes;
    /// If this is set, the tuned steps read the field here, and `voxels` is empty. It points into the memory
    /// of their own processor, and may point elsewhere for each run.
    const void* borrowed = nullptr;

    [[nodiscard]] std::size_t bytes() const { return extent.voxels() * fields * size_of(type); }
    /// A view of the voxels, or of a copy of them at `data`.
    [[nodiscard]] Field field(const void* data = nullptr) const {
      if (borrowed != nullptr) data = borrowed;
      return (interleaved ? Field::interleaved : Field::planar)(data != nullptr ? data : voxels.data(), type,
                                                                extent, fields);
    }
  };

  struct Output : Analyses {
    template <class Visit>
    void fields(Visit visit) {
      visit(counts);
      visit(functionals);
    }
  };

  using Steps = minkowski::Steps;

  static Output allocate(const Input& input) { return {Analyses(input.thresholds.size())}; }

  // engine/ defines these.
  static void run(Steps& steps, const Input& input, Output& output, Stages& stages);
  static std::unique_ptr<Steps> cpu_steps(const Input& input, Output& output);
  static std::unique_ptr<Steps> gpu_steps(const Input& input, Output& output);
};

}  // namespace reprise::minkowski
