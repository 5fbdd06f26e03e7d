// The steps of cuda-tuned, each for all the images of a Layout. Their constructors make tables on the GPU,
// and `queue` only launches, so that a graph can record it.
#pragma once

#include <memory>

#include "variants/pcasift/gpu/keypoint_list.hpp"
#include "variants/pcasift/model/projection.hpp"

namespace reprise::pcasift {

/// All that a block needs to know, in one load.
struct alignas(16) Tile {
  Octave octave;
  std::int64_t input = 0;  ///< Where its frame starts among the layout's pixels.
  int index = 0;           ///< The octave's place in the layout.
  int left = 0;
  int top = 0;
  bool continues = false;
};

/// Tiles that cover the octaves numbered `number`, or all if that is negative.
inline std::vector<Tile> tiles_of(const Layout& layout, int number, int width, int height) {
  std::vector<Tile> tiles;
  for (int index = 0; index < std::ssize(layout.octaves); ++index) {
    const Octave& octave = layout.octaves[index];
    if (number >= 0 && octave.number != number) continue;
    const std::int64_t input = layout.frames[octave.frame].offset - layout.frames[0].offset;
    for (int top = 0; top < octave.height; top += height) {
      for (int left = 0; left < octave.width; left += width)
        tiles.push_back({octave, input, index, left, top, layout.continues(index)});
    }
  }
  return tiles;
}

class FastPyramid {
 public:
  FastPyramid(const Layout& layout, const cuda::Stream& stream);

  void queue(const float* pixels, const Octave* octaves, float* gaussians, cudaStream_t stream) const;

 private:
  struct Pass {
    int level;
    bool tall;
    std::size_t first_tile;
    unsigned tiles;
  };

  std::vector<Pass> passes_;
  cuda::Buffer<Tile> tiles_;
};

class FastExtrema {
 public:
  FastExtrema(const Layout& layout, const cuda::Stream& stream);

  /// Adds the sites to a cleared list.
  void queue(const float* gaussians, const ListView& list, cudaStream_t stream) const;

 private:
  cuda::Buffer<Tile> tiles_;
};

/// Levels 1 to 3 of each octave, as textures that blend four pixels and repeat the edge.
class LevelTextures {
 public:
  LevelTextures(const Layout& layout, float* gaussians, const cuda::Stream& stream);

  [[nodiscard]] const cudaTextureObject_t* table() const { return table_.data(); }

 private:
  struct Release {
    void operator()(std::vector<cudaTextureObject_t>* textures) const noexcept;
  };

  std::unique_ptr<std::vector<cudaTextureObject_t>, Release> textures_;
  cuda::Buffer<cudaTextureObject_t> table_;
};

/// A FoldedProjection in 16-bit floats. Throws Unavailable on a GPU without the matrix instruction.
struct HalfProjection {
  HalfProjection(const Projection& projection, const cuda::Stream& stream);

  cuda::Buffer<std::uint16_t> weights;
  Descriptor offset{};
  float unit = 1;  ///< What a weight of 1 stands for.
};

class FastDescriptors {
 public:
  /// `room` is the most keypoints that a list can hold.
  explicit FastDescriptors(int room);

  void queue(const ListView& list, const LevelTextures& textures, const HalfProjection& projection,
             cudaStream_t stream) const;
  [[nodiscard]] const Feature* features() const { return features_.data(); }

 private:
  int multiprocessors_ = cuda::multiprocessor_count();
  cuda::Buffer<float> factors_;
  cuda::Buffer<std::uint16_t> patches_;
  cuda::Buffer<Feature> features_;
};

}  // namespace reprise::pcasift
