// A variant at work outside the runner, for the scientists' commands and the libraries.
#pragma once

#include <reprise/common.hpp>
#include <span>

#include "harness/gpu.hpp"
#include "harness/variant.hpp"
#include "support/errors.hpp"

namespace reprise {

/// A variant with its default settings, set up once. `input` must outlive it, and keep its shape.
template <class Workload>
class Solver {
 public:
  using Input = typename Workload::Input;

  /// Throws Unavailable.
  Solver(const Input& input, const std::string& variant, int device)
      : input_(input),
        entry_(registry().variant(Workload::name, variant)),
        device_(device),
        output_(Workload::allocate(input)) {
    select_gpu();
    variant_ = make_variant<Workload>(entry_, {input, output_, standard_values(entry_.info.parameters)});
  }
  Solver(const Input& input, Processor processor)
      : Solver(input, processor.is_gpu ? "cuda-tuned" : "cpu-tuned", processor.number) {}
  Solver(const Solver&) = delete;
  Solver& operator=(const Solver&) = delete;

  /// The output may be moved from after the last run.
  typename Workload::Output& run() {
    select_gpu();
    Stages unreported;
    variant_->run(input_, output_, unreported);
    unreported.collect();
    return output_;
  }

 private:
  void select_gpu() const {
    if (uses_gpu(entry_.info.needs)) gpu::select(device_);
  }

  const Input& input_;
  const VariantEntry& entry_;
  int device_;
  typename Workload::Output output_;
  std::unique_ptr<Variant<Workload>> variant_;  // Last, as it may hold pins on the output.
};

/// The variant that does a user's job: the one that they named, or else the tuned one that finishes first.
class VariantChoice {
 public:
  /// `named` may be empty. Throws InputError if the workload lacks it, or it needs a GPU and there is none.
  VariantChoice(const std::string& workload, const std::string& named);

  /// Settles it, if nothing has. `one_core_s` is about what cpu-tuned would take for the job on one core.
  void weigh(double one_core_s, double gpu_start_s);

  /// Returns `work(name)`. If a GPU that the user did not ask for cannot do it, the CPU does, with a note.
  template <class Work>
  auto run(std::vector<std::string>& notes, Work work) {
    try {
      return work(name_);
    } catch (const Unavailable& cause) {
      notes.push_back(give_up_gpu(cause));
      return work(name_);
    }
  }

  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  std::string give_up_gpu(const Unavailable& cause);

  std::string name_;
  bool is_users_;
};

/// Throws InputError, naming the first of a caller's values that is not from `low` to `high`.
void require_within(std::span<const float> values, float low, float high, const char* what);

}  // namespace reprise
