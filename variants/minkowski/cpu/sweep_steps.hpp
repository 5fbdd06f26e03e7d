#pragma once

#include "variants/minkowski/model/job.hpp"
#include "variants/minkowski/model/sweep.hpp"

namespace reprise::minkowski {

/// Takes a sweep in each pass, on all threads.
class CpuSweepSteps final : public Steps {
 public:
  CpuSweepSteps(const Minkowski::Input& input, Minkowski::Output& output, std::vector<Sweep> sweeps);

  [[nodiscard]] std::size_t passes(std::size_t /*thresholds*/) const override { return sweeps_.size(); }
  void pack(std::size_t k) override;
  void count(std::size_t k) override;

 private:
  const Minkowski::Input& input_;
  Minkowski::Output& output_;
  std::vector<Sweep> sweeps_;
  std::vector<std::vector<Rank>>
      ranks_of_integers_;  ///< For each sweep, by value. They are empty for other voxels.
  HostArray<Rank> ranks_;
  std::vector<HostArray<std::uint32_t>> entries_;  ///< For each thread.
  Count nans_ = 0;
};

}  // namespace reprise::minkowski
