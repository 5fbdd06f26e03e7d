#include "variants/minkowski/analysis/on_gpu.hpp"

namespace reprise::minkowski {
namespace {

class LargeBlocks : public OnGpu {
 public:
  explicit LargeBlocks(const Setup<Minkowski>& setup)
      : OnGpu(setup), warps_(setup.parameters.integer("warps")) {}

 private:
  void count(const Bitmap& bitmap, const Cells& cells, Counts* counts) override {
    count_in_large_blocks(bitmap, cells, warps_, counts, stream);
  }

  int warps_;
};

const RegisterVariant<Minkowski, LargeBlocks> registration{{
    .name = "cuda-large-blocks",
    .description = "cuda-shared with a histogram for each warp, which allows larger blocks",
    .needs = Needs::Gpu,
    .follows = "Future Work",
    .parameters = {{"warps", "in a block, of 32 threads each", 8.0, Numbers::Whole, 1, 32}},
}};

}  // namespace
}  // namespace reprise::minkowski
