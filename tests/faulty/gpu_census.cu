// An honest variant that reports on how many multiprocessors its blocks ran. Its launch bounds it.
#include <set>

#include "harness/cuda/launch.cuh"
#include "tests/faulty/toy.hpp"

namespace reprise::test {
namespace {

// A block for each pixel. Each lingers, so that the blocks spread over every multiprocessor that they may
// use.
__global__ void double_and_sign(float* pixels, unsigned* multiprocessors) {
  constexpr long long linger_cycles = 100000;
  for (const long long start = clock64(); clock64() - start < linger_cycles;) {
  }
  if (threadIdx.x > 0) return;
  pixels[blockIdx.x] *= 2;
  unsigned own = 0;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(own));
  multiprocessors[blockIdx.x] = own;
}

class Census : public Variant<Toy> {
 public:
  explicit Census(const Setup<Toy>& setup) : pixels_(setup.input.size()), signatures_(setup.input.size()) {}

  void run(const Input& input, Output& output, Stages& stages) override {
    const auto scope = stages.scope("double", stream_);
    stream_.upload(pixels_, input);
    cuda::launch(double_and_sign, {static_cast<unsigned>(input.size()), 1024}, stream_, pixels_.data(),
                 signatures_.device.data());
    stream_.copy(output.pixels.data(), pixels_.data(), pixels_.size());
    stream_.download(signatures_, input.size());
    stream_.wait();
  }

  [[nodiscard]] Metrics metrics() const override {
    return {{"used", static_cast<double>(std::set(signatures_.host.begin(), signatures_.host.end()).size())},
            {"told", cuda::multiprocessor_count()}};
  }

 private:
  cuda::Stream stream_;
  cuda::Buffer<float> pixels_;
  cuda::Mirror<unsigned> signatures_;
};

const RegisterVariant<Toy, Census> census{{.name = "gpu-z-census", .needs = Needs::Gpu}};

}  // namespace
}  // namespace reprise::test
