// The poster's analysis of one volume: a bitmap, its histogram of patterns, and the functionals.
#pragma once

#include "harness/digest.hpp"
#include "harness/variant.hpp"
#include "variants/minkowski/analyses.hpp"

namespace reprise::minkowski {

struct Minkowski {
  static constexpr const char* name = "minkowski";

  struct Input {
    HostArray<std::byte> voxels;  ///< It may be longer than the field needs.
    VoxelType type = VoxelType::U8;
    Extent extent;
    int fields = 1;  ///< Their sum is what is compared.
    bool interleaved = false;
    std::vector<Threshold> thresholds;  ///< An analysis for each.
    Bounds bounds;                      ///< A value, so it may change between runs.
    Spacing spacing{1, 1, 1};
    std::vector<std::string> notes;

    [[nodiscard]] std::size_t bytes() const { return extent.voxels() * fields * size_of(type); }
    /// Of the voxels, or of a copy of them at `data`.
    [[nodiscard]] Field field(const void* data = nullptr) const {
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

  static WorkloadInfo info();
  static Input load(const InputRequest& request);
  static std::vector<Path> generate(const InputRequest& request);
  static Output allocate(const Input& input) { return {Analyses(input.thresholds.size())}; }
  static void digest(const Input& input, Digest& digest);
  static void alter(Input& input);
  static Work work(const Input& input);

  static Checks check(const Input& /*input*/, const Output& reference, const Output& output) {
    return compare(reference, output);
  }
  static Checks check_alone(const Input& input, const Output& output);
  static Metrics metrics(const Input& input, const Output& output);
  static std::vector<Preview> previews(const Input& input, const Output& output);
};

}  // namespace reprise::minkowski
