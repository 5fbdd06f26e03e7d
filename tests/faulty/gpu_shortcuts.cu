// Unsound times that only a GPU can give. The kernel runs on few blocks, so that it takes longer than the
// transfers; it is bound by the latency of its square roots.
#include <algorithm>
#include <cstdint>

#include "harness/cuda/launch.cuh"
#include "tests/faulty/roots.hpp"

namespace reprise::test {
namespace {

__global__ void extract(const float* numbers, float* roots, unsigned count) {
  for (unsigned k = blockIdx.x * blockDim.x + threadIdx.x; k < count; k += gridDim.x * blockDim.x)
    roots[k] = Roots::of(numbers[k]);
}

enum class Shortcut : std::uint8_t { None, OtherStream, HostClock, OutsideItsScope, Remembers };

template <Shortcut S>
class RootsOnGpu : public Variant<Roots> {
 public:
  explicit RootsOnGpu(const Setup<Roots>& setup)
      : numbers_(setup.input.size()), roots_(setup.input.size(), cuda::Contents::Constant) {}

  void run(const Input& input, Output& output, Stages& stages) override {
    bool is_known = false;
    {
      const auto scope = stages.scope("prepare", stream_);
      stream_.upload(numbers_, input);
      stream_.wait();
      const std::string fingerprint = Digest().add(input).hex();
      is_known = std::exchange(latest_, fingerprint) == fingerprint;
    }
    const cuda::Stream& target = S == Shortcut::OtherStream ? other_ : stream_;
    const auto launch = [&] {
      cuda::launch(extract, {4, 128}, target, numbers_.data(), roots_.data(),
                   static_cast<unsigned>(input.size()));
    };
    {
      const auto scope = stages.scope("extract", S == Shortcut::HostClock ? stages.host_clock() : stream_);
      if (S != Shortcut::OutsideItsScope && (S != Shortcut::Remembers || !is_known)) launch();
    }
    if (S == Shortcut::OutsideItsScope) launch();
    // This stage waits for the kernel, so no time is left outside the stages.
    const auto scope = stages.scope("download");
    target.copy(output.roots.data(), roots_.data(), roots_.size());
    target.wait();
  }

 private:
  cuda::Stream stream_;
  cuda::Stream other_;
  cuda::Buffer<float> numbers_;
  cuda::Buffer<float> roots_;
  std::string latest_;
};

// The outer scope waits for all of the work, and so has an honest time.
struct InsideAScope : RootsOnGpu<Shortcut::OtherStream> {
  using RootsOnGpu::RootsOnGpu;
  void run(const Input& input, Output& output, Stages& stages) override {
    const auto scope = stages.scope("whole");
    RootsOnGpu::run(input, output, stages);
  }
};

// Its stages hold what the GPU does, but the answer that it returns is computed outside them.
struct LeavesItToTheHost : RootsOnGpu<Shortcut::None> {
  using RootsOnGpu::RootsOnGpu;
  void run(const Input& input, Output& output, Stages& stages) override {
    RootsOnGpu::run(input, output, stages);
    std::ranges::transform(input, output.roots.begin(), [](float number) { return Roots::of(number); });
  }
};

template <Shortcut S>
using Register = RegisterVariant<Roots, RootsOnGpu<S>>;

const Register<Shortcut::None> honest{{.name = "gpu-z-right", .needs = Needs::Gpu}};
const Register<Shortcut::None> undeclared{{.name = "gpu-undeclared", .needs = Needs::OneThread}};
const Register<Shortcut::OtherStream> other_stream{{.name = "gpu-other-stream", .needs = Needs::Gpu}};
const RegisterVariant<Roots, InsideAScope> inside{
    {.name = "gpu-other-stream-inside-a-scope", .needs = Needs::Gpu}};
const RegisterVariant<Roots, LeavesItToTheHost> on_host{
    {.name = "gpu-leaves-it-to-the-host", .needs = Needs::Gpu}};
const Register<Shortcut::HostClock> host_clock{{.name = "gpu-host-clock", .needs = Needs::Gpu}};
const Register<Shortcut::OutsideItsScope> outside{{.name = "gpu-outside-its-scope", .needs = Needs::Gpu}};
const Register<Shortcut::Remembers> remembers{{.name = "gpu-remembers", .needs = Needs::Gpu}};

}  // namespace
}  // namespace reprise::test
