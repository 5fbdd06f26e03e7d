// The options that the scientist's commands share.
#pragma once

#include <map>

#include "cli/command.hpp"
#include "harness/results/parameters.hpp"

namespace reprise::cli {

/// --variant, --threads and --device.
class SolverOptions {
 public:
  /// `variant` and `device` receive their options.
  void add_to(std::vector<Option>& options, const std::string& workload, std::string& variant, int& device);
  /// Sets the number of threads. Throws InputError for a variant that does not exist, so call it before any
  /// file is read.
  void apply() const;

 private:
  std::string workload_;
  std::string* variant_ = nullptr;
  int threads_ = 0;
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
