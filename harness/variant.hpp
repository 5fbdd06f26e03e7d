// All that a variant's file needs of the harness.
#pragma once

#include <any>
#include <memory>
#include <string>
#include <typeinfo>

#include "harness/device/solver.hpp"
#include "harness/results/values.hpp"
#include "reprise/errors.hpp"
#include "support/parameters.hpp"

namespace reprise {

/// What a variant's constructor is given. `input` and `output` are the objects that every run gets, and they
/// outlive the variant, so it may pin them. The input's values may change between runs; its shape does not.
template <class Job>
struct Setup {
  const typename Job::Input& input;
  typename Job::Output& output;
  const Parameters& parameters;
};

/// A solver that the benchmark verifies and times. Its constructor takes a Setup and does the one-time work;
/// it throws Unavailable for a problem that it cannot take.
template <class Job>
class Variant : public Solver<Job> {};

struct VariantInfo {
  std::string name;
  std::string description;
  Needs needs = Needs::OneThread;
  std::string follows;  ///< The part of the paper that it implements, if any.
  /// The variant's own parameters, which may change the speed but not the answer.
  std::vector<ParameterSpec> parameters;
  bool tuned = false;  ///< It is the best that we can do, and so ends the ladder.
};

template <class Job>
using VariantFactory = std::unique_ptr<Solver<Job>> (*)(const Setup<Job>&);

struct Manifest;

struct VariantEntry {
  std::string workload;
  VariantInfo info;
  std::any factory;  ///< A VariantFactory of its job. It is empty for a CUDA variant in a build without CUDA.
  const std::type_info* job = nullptr;  ///< The type that the factory is for.
  bool optimised = true;
  std::shared_ptr<const Manifest> program = nullptr;  ///< If this is set, an outside program does the job.
};

void add_to_registry(VariantEntry variant);

/// Takes either kind of implementation: a whole solver, or a set of steps for the job's pipeline.
template <class Job, class Implementation>
std::unique_ptr<Solver<Job>> as_solver(std::unique_ptr<Implementation> made) {
  if constexpr (std::is_base_of_v<BasicSteps, Implementation>) {
    return std::make_unique<Pipeline<Job>>(std::move(made));
  } else {
    return made;
  }
}

/// Defining one of these at namespace scope adds the variant to every command. `Implementation` derives from
/// Variant<Job> or from the job's Steps, and is constructed from a Setup<Job>.
template <class Job, class Implementation>
struct RegisterVariant {
  explicit RegisterVariant(VariantInfo info) {
    const VariantFactory<Job> make = [](const Setup<Job>& setup) {
      return as_solver<Job>(std::make_unique<Implementation>(setup));
    };
    VariantEntry entry{Job::name, std::move(info), make, &typeid(Job)};
#ifndef __OPTIMIZE__
    entry.optimised = false;
#endif
    add_to_registry(std::move(entry));
  }
};

/// The caller makes the GPU current first, if the variant needs one.
template <class Job>
std::unique_ptr<Solver<Job>> make_variant(const VariantEntry& entry, const Setup<Job>& setup) {
  return std::any_cast<VariantFactory<Job>>(entry.factory)(setup);
}

}  // namespace reprise
