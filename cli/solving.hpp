// The options that the scientist's commands share.
#pragma once

#include <map>

#include "cli/command.hpp"
#include "harness/device/backend_choice.hpp"
#include "harness/registry.hpp"
#include "harness/variant_backend.hpp"

namespace reprise::cli {

/// Throws InputError if the workload has no such variant, or if it needs a GPU and none can be used.
const VariantEntry& runnable_variant(const std::string& workload, const std::string& name);

/// The registered variant that the user named. With no name, the engine chooses between the CPU and GPU
/// `device`. Throws InputError, so call it before any file is read.
template <class Job>
BackendChoice<Job> backend_for(const std::string& variant, int device) {
  if (variant.empty()) return BackendChoice<Job>(device);
  const VariantEntry& entry = runnable_variant(Job::name, variant);
  return BackendChoice<Job>(variant_backend<Job>(entry, default_values(entry.info.parameters), device));
}

/// --variant, --threads and --device.
class BackendOptions {
 public:
  /// The command of a batch takes several GPUs.
  explicit BackendOptions(bool takes_many_gpus = false) : takes_many_gpus_(takes_many_gpus) {}

  void add_to(std::vector<Option>& options, const std::string& workload);

  /// The GPUs that were named, of which there is at least one. Throws InputError.
  [[nodiscard]] std::vector<int> gpus() const;

  /// Sets the number of threads, and returns what backend_for() does.
  template <class Job>
  [[nodiscard]] BackendChoice<Job> apply() const {
    if (threads_ > 0) omp_set_num_threads(threads_);
    BackendChoice<Job> choice = backend_for<Job>(variant_, gpus().front());
    if (devices_ == "all" || gpus().size() > 1) choice.prefer_gpu();
    return choice;
  }

 private:
  std::string variant_;
  int threads_ = 0;
  bool takes_many_gpus_;
  std::string devices_ = "0";
};

/// A workload's parameters as options: `kernel_order` is --kernel-order.
class ParameterOptions {
 public:
  explicit ParameterOptions(std::vector<ParameterSpec> specs) : specs_(std::move(specs)) {}

  void add_to(std::vector<Option>& options);
  /// With defaults for the rest. Throws InputError.
  [[nodiscard]] Parameters parse() const;
  [[nodiscard]] bool was_given(const std::string& name) const { return typed_.at(name).has_value(); }

 private:
  std::vector<ParameterSpec> specs_;
  std::map<std::string, std::optional<std::string>> typed_;
};

/// What was typed for the option that stands for `spec`. Throws InputError, naming the option.
Value parse_option(ParameterSpec spec, const std::string& typed);

}  // namespace reprise::cli
