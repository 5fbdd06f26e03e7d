// Reads a caller's pictures as `reprise features` reads the same samples from a file.
#pragma once

#include "datasets/greys.hpp"
#include "harness/device/array_reader.hpp"

namespace reprise::pcasift {

class PictureReader {
 public:
  /// `pictures` has the axes picture, row, column and channel, and has come from checked_view(). The result
  /// lies in the processor's memory, and lasts until the next call.
  ///
  /// Most pictures are left to that processor to turn grey. Those whose range has to be searched for, those
  /// with alpha, and those to be stretched are turned grey on the host first.
  OpaqueSamples read(const ArrayView& pictures, std::optional<ShadeRange> range, bool stretch,
                     Processor processor, std::vector<std::string>& notes);

 private:
  std::optional<OpaqueSamples> read_directly(const ArrayView& pictures, std::optional<ShadeRange> given,
                                             Processor processor, std::vector<std::string>& notes);
  void make_grey_on_host(const ArrayView& pictures, std::optional<ShadeRange> range, bool stretch,
                         std::vector<std::string>& notes);

  ArrayReader reader_;
  HostArray<float> greys_;
};

}  // namespace reprise::pcasift
