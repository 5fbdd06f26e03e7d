// The registration of a workload's built-in variants, which each workload does in one plain C++ file. A build
// without CUDA compiles that file too, so it lists the same variants.
#pragma once

#include "harness/device/cuda_build.hpp"
#include "harness/variant.hpp"

namespace reprise {

/// Each `make` is a lambda without captures that takes `const auto& setup`, and returns a unique_ptr to a
/// solver or to a set of steps. It must be generic: a build without CUDA then never instantiates the lambda
/// of a GPU variant, and so does not need the function that it calls.
template <class Job>
class Ladder {
 public:
  /// Defining a Ladder at namespace scope calls `add_variants`, which adds them to every command.
  explicit Ladder(void (*add_variants)(Ladder&)) { add_variants(*this); }

  template <class Make>
  void add(VariantInfo info, Make /*make*/) {
    const VariantFactory<Job> factory = [](const Setup<Job>& setup) { return as_solver<Job>(Make{}(setup)); };
    add_entry(std::move(info), factory);
  }

  template <class Make>
  void add_cuda(VariantInfo info, [[maybe_unused]] Make make) {
    if constexpr (built_with_cuda) {
      add(std::move(info), make);
    } else {
      add_entry(std::move(info), {});
    }
  }

 private:
  void add_entry(VariantInfo info, std::any factory) {
    VariantEntry entry{Job::name, std::move(info), std::move(factory), &typeid(Job)};
#ifndef __OPTIMIZE__
    entry.optimised = false;
#endif
    add_to_registry(std::move(entry));
  }
};

}  // namespace reprise
