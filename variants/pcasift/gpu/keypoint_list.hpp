// Keypoints on the GPU, from settled samples in any order to a list in the order of model/feature.hpp.
#pragma once

#include "harness/cuda/stream.hpp"
#include "variants/pcasift/model/extrema.hpp"

namespace reprise::pcasift {

/// A settled sample. `octave` is a place in the Layout.
struct alignas(16) Site {
  int octave = 0;
  int level = 0;
  int row = 0;
  int column = 0;
};

struct ListedKeypoint {
  Keypoint keypoint;
  int octave = 0;  ///< A place in the Layout.
  int link = 0;    ///< One more than the place of another in its line; 0 if there is none.
};

/// What was found, which may be more than there was room for.
struct Tally {
  int sites = 0;
  int keypoints = 0;

  [[nodiscard]] REPRISE_HOST_DEVICE int room_needed() const { return std::max(sites, keypoints); }
};

/// A KeypointList, for kernels.
struct ListView {
  const Octave* octaves;
  int lines;
  int room;
  Tally* tally;
  unsigned* taken;  ///< A bit for each sample of levels 1 to 3.
  int* line_links;
  int* line_counts;
  int* line_starts;  ///< Where each line's keypoints start, followed by their total.
  Site* sites;
  ListedKeypoint* unordered;
  ListedKeypoint* ordered;

  /// The number in `ordered`.
  [[nodiscard]] REPRISE_HOST_DEVICE int size() const { return line_starts[lines]; }
};

/// Images of a pyramid that were made beforehand.
struct StoredStacks {
  const float* differences;
  const float* rightward;  ///< Gradients of levels 1 to 3.
  const float* downward;
};

/// Room that few photographs overflow.
inline int usual_room(std::int64_t pixels) { return static_cast<int>(pixels / 50 + 1024); }

class KeypointList {
 public:
  /// The list can hold `room` keypoints, of any one of `layouts` at a time.
  KeypointList(std::span<const Layout> layouts, int room);

  /// Drops the contents.
  void resize(int room);
  [[nodiscard]] int room() const { return static_cast<int>(sites_.size()); }
  /// `octaves` is the layout's, on the GPU.
  [[nodiscard]] ListView view(const Layout& layout, const Octave* octaves) const;

  // These queue their work. Between `clear` and `finish`, the sites are added.
  void clear(cudaStream_t stream) const;
  void finish(const ListView& list, const float* gaussians, cudaStream_t stream) const;
  void finish(const ListView& list, const StoredStacks& stacks, cudaStream_t stream) const;

 private:
  template <class Pyramid>
  void orient_and_order(const ListView& list, const Pyramid& pyramid, cudaStream_t stream) const;

  int most_lines_ = 0;
  int multiprocessors_ = cuda::multiprocessor_count();
  cuda::Buffer<int> zeroed_;  // The tally, the lines' links and counts, and the bits.
  cuda::Buffer<int> line_starts_;
  cuda::Buffer<std::byte> scan_scratch_;
  cuda::Buffer<Site> sites_;
  cuda::Buffer<ListedKeypoint> unordered_;
  cuda::Buffer<ListedKeypoint> ordered_;
};

#ifdef __CUDACC__
/// Adds a sample once, however many extrema settle on it.
__device__ inline void add_site(const ListView& list, const Octave& octave, const Site& site) {
  const std::int64_t place = octave.start(site.level - 1, intervals) + octave.at(site.column, site.row);
  const unsigned bit = 1U << (place % 32);
  if ((atomicOr(&list.taken[place / 32], bit) & bit) != 0) return;
  if (const int slot = atomicAdd(&list.tally->sites, 1); slot < list.room) list.sites[slot] = site;
}
#endif

}  // namespace reprise::pcasift
