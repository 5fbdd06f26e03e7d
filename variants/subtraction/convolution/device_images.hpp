#pragma once

#include "harness/cuda/stream.hpp"
#include "variants/subtraction/convolution/workload.hpp"

namespace reprise::subtraction {

/// A convolution's input and output on the GPU. It keeps the host's images pinned.
struct DeviceImages {
  explicit DeviceImages(const Setup<Convolution>& setup)
      : in(setup.input.image.pixels.size()),
        out(in.size()),
        basis(setup.input.basis.size()),
        solution(setup.input.solution.size()),
        input_pin(setup.input.image.pixels),
        output_pin(setup.output.image.pixels) {}

  void upload_kernel(const Convolution::Input& input, const cuda::Stream& stream) const {
    stream.upload(basis, input.basis);
    stream.upload(solution, input.solution);
  }
  void upload(const Convolution::Input& input, Range rows, const cuda::Stream& stream) const {
    const std::size_t first = input.geometry.index(0, rows.first);
    stream.copy(in.data() + first, input.image.pixels.data() + first, input.geometry.index(0, rows.size()));
  }
  void download(const Geometry& geometry, Convolution::Output& output, Range rows,
                const cuda::Stream& stream) const {
    const std::size_t first = geometry.index(0, rows.first);
    stream.copy(output.image.pixels.data() + first, out.data() + first, geometry.index(0, rows.size()));
  }

  cuda::Buffer<float> in;
  cuda::Buffer<float> out;
  cuda::Buffer<double> basis;
  cuda::Buffer<double> solution;
  cuda::Pin input_pin;
  cuda::Pin output_pin;
};

/// The input rows that a band of cell rows reads, from the top of the image on.
inline int rows_read_through(const Geometry& geometry, Range band) {
  return band.last == 0 ? 0 : geometry.cell_rows(band.last - 1).last + geometry.r;
}

}  // namespace reprise::subtraction
