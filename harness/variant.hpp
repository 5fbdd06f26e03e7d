// All that a variant's file needs of the harness.
#pragma once

#include <memory>
#include <string>

#include "harness/registry.hpp"
#include "harness/stages.hpp"

namespace reprise {

/// What a variant's constructor is given. `input` and `output` are the objects that every run gets, and they
/// outlive the variant, so it may pin them. The input's values may change between runs; its shape does not.
template <class Workload>
struct Setup {
  const typename Workload::Input& input;
  typename Workload::Output& output;
  const Parameters& parameters;
};

/// One way to solve a workload. The constructor takes a Setup and does the one-time work; it throws
/// Unavailable for a problem that it cannot take.
template <class Workload>
class Variant {
 public:
  using Input = typename Workload::Input;
  using Output = typename Workload::Output;

  Variant() = default;
  Variant(const Variant&) = delete;
  Variant& operator=(const Variant&) = delete;
  virtual ~Variant() = default;

  /// Writes all of `output`, inside stage scopes, and returns once it is on the host.
  virtual void run(const Input& input, Output& output, Stages& stages) = 0;
  [[nodiscard]] virtual Metrics metrics() const { return {}; }
};

template <class Workload>
using VariantFactory = std::unique_ptr<Variant<Workload>> (*)(const Setup<Workload>&);

/// Defining one of these at namespace scope adds the variant to every command. In a .cu file, end the
/// statement with `}};` and keep it free of names that need CUDA: a build without CUDA copies it.
template <class Workload, class Implementation>
struct RegisterVariant {
  explicit RegisterVariant(VariantInfo info) {
    const VariantFactory<Workload> make =
        [](const Setup<Workload>& setup) -> std::unique_ptr<Variant<Workload>> {
      return std::make_unique<Implementation>(setup);
    };
    VariantEntry entry{Workload::name, std::move(info), make};
#ifndef __OPTIMIZE__
    entry.optimised = false;
#endif
    registry().add(std::move(entry));
  }
};

/// Lists a CUDA variant in a build without CUDA. CMake generates its uses.
template <class Workload>
struct RegisterUnbuiltVariant {
  explicit RegisterUnbuiltVariant(VariantInfo info) {
    registry().add(VariantEntry{Workload::name, std::move(info), {}});
  }
};

/// The caller selects the GPU first, if the variant needs one.
template <class Workload>
std::unique_ptr<Variant<Workload>> make_variant(const VariantEntry& entry, const Setup<Workload>& setup) {
  return std::any_cast<VariantFactory<Workload>>(entry.factory)(setup);
}

}  // namespace reprise
