#pragma once

#include <variant>

#include <optional>

#include "variants/minkowski/diffusion/step.hpp"
#include "variants/minkowski/diffusion/workload.hpp"

namespace reprise::minkowski {

/// The simulation on the GPU, from upload to download. Every variant has the same step kernel.
class DiffusionOnGpu : public Variant<Diffusion> {
 public:
  explicit DiffusionOnGpu(const Setup<Diffusion>& setup)
      : counts(setup.output.counts.size()),
        moments(setup.output.moments.size()),
        pins_{cuda::Pin(setup.input.state), cuda::Pin(setup.output.state), cuda::Pin(setup.output.counts),
              cuda::Pin(setup.output.moments)},
        lattices_{cuda::Buffer<double>(setup.input.state.size()),
                  cuda::Buffer<double>(setup.input.state.size())},
        inner_stages_(setup.parameters.text("inner_stages") == "yes") {}

  void run(const Input& input, Output& output, Stages& stages) final {
    {
      const auto scope = stages.scope("upload", stream);
      stream.upload(lattices_[0], input.state);
    }
    {
      const auto scope = stages.scope("steps", stream);
      cuda::clear(counts.data(), counts.size(), stream);
      cuda::clear(moments.data(), moments.size(), stream);
      for (int step = 1; step <= input.steps; ++step) {
        take_step(
            {input, output, stages, step, input.analysis_after(step)},
            {input.reaction, input.extent, lattices_[(step - 1) % 2].data(), lattices_[step % 2].data()});
      }
    }
    {
      const auto scope = stages.scope("download", stream);
      stream.copy(output.state.data(), lattices_[input.steps % 2].data(), output.state.size());
    }
    stream.wait();
    output.measure(measures_, stages);
  }

 protected:
  struct Turn {
    const Input& input;
    Output& output;
    Stages& stages;
    int step;
    int analysis;  ///< -1 if none follows this step.

    [[nodiscard]] bool is_last() const { return step == input.steps; }
  };

  /// Queues the step and its analysis. After the last step, `stream` must wait for every other stream.
  virtual void take_step(const Turn& turn, Step step) = 0;

  /// A part of a step. A profiler always sees its name, and it is timed too if the user asks for that.
  using InnerScope = std::variant<timeline::Range, Stages::Scope>;
  [[nodiscard]] InnerScope inner_scope(const Turn& turn, const char* name, cuda::Stream& on) const {
    if (!inner_stages_) return InnerScope(std::in_place_index<0>, name, timeline::Level::Stage);
    return InnerScope(std::in_place_index<1>, turn.stages, name, on);
  }

  void simulate(const Turn& turn, const Step& step) {
    const auto scope = inner_scope(turn, "simulate", stream);
    queue_step(step, stream);
  }

  /// Copies the results of `count` analyses from `first` on to the output.
  void fetch(Output& output, int first, int count, const cuda::Stream& on) {
    on.copy(output.counts.data() + first, counts.data() + first, count);
    if (moments.size() > 0) on.copy(output.moments.data() + first, moments.data() + first, count);
  }

  cuda::Stream stream;
  cuda::Buffer<Counts> counts;
  cuda::Buffer<Moments> moments;

 private:
  std::array<cuda::Pin, 4> pins_;
  std::array<cuda::Buffer<double>, 2> lattices_;
  Measures measures_;
  bool inner_stages_;
};

}  // namespace reprise::minkowski
