// Faults that only a GPU has. The kernel is one product for each thread, and bound by its launch.
#include <cstdint>

#include "harness/cuda/launch.cuh"
#include "tests/faulty/toy.hpp"

namespace reprise::test {
namespace {

__global__ void multiply(const float* in, const float* factor, float* out) {
  out[threadIdx.x] = *factor * in[threadIdx.x];
}

enum class Fault : std::uint8_t { None, TooManyThreads, LaunchesOnlyOnce, NullPointer };

template <Fault F>
class OnGpu : public Variant<Toy> {
 public:
  explicit OnGpu(const Setup<Toy>& setup)
      : in_(setup.input.size()), out_(setup.input.size()), factor_(1, cuda::Contents::Constant) {
    stream_.upload(factor_, std::vector{2.0F});
  }

  void run(const Input& input, Output& output, Stages& stages) override {
    const auto scope = stages.scope("double", stream_);
    stream_.upload(in_, input);
    const auto threads = static_cast<unsigned>(input.size() + (F == Fault::TooManyThreads ? 1 : 0));
    if (F != Fault::LaunchesOnlyOnce || runs_++ == 0) {
      cuda::launch(multiply, {1, threads}, stream_, in_.data(), factor_.data(),
                   F == Fault::NullPointer ? nullptr : out_.data());
    }
    stream_.copy(output.pixels.data(), out_.data(), out_.size());
    stream_.wait();
  }

 private:
  cuda::Stream stream_;
  cuda::Buffer<float> in_;
  cuda::Buffer<float> out_;
  cuda::Buffer<float> factor_;
  int runs_ = 0;
};

const RegisterVariant<Toy, OnGpu<Fault::None>> right{{.name = "gpu-z-right", .needs = Needs::Gpu}};
const RegisterVariant<Toy, OnGpu<Fault::TooManyThreads>> launch{
    {.name = "gpu-fails-to-launch", .needs = Needs::Gpu}};
const RegisterVariant<Toy, OnGpu<Fault::LaunchesOnlyOnce>> once{
    {.name = "gpu-launches-only-once", .needs = Needs::Gpu}};
const RegisterVariant<Toy, OnGpu<Fault::NullPointer>> null{
    {.name = "gpu-ruins-context", .needs = Needs::Gpu}};

}  // namespace
}  // namespace reprise::test
