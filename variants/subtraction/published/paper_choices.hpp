#pragma once

namespace reprise::subtraction {

/// The three choices that the paper studied. The defaults are the ones that it took.
struct PaperChoices {
  unsigned partition_rows = 4;  ///< Q and M are cut into partitions of 32 by this many elements.
  /// If not, each run allocates the images, W and Q afresh, and each step its working memory.
  bool reuse_buffers = true;
  bool merge_kernels = false;  ///< Q with B, M with B2, and the kernel with the convolution.
};

}  // namespace reprise::subtraction
