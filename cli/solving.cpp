#include "cli/solving.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>

#include "harness/registry.hpp"

namespace reprise::cli {
namespace {

std::string option_name(std::string parameter) {
  std::ranges::replace(parameter, '_', '-');
  return "--" + parameter;
}

}  // namespace

void SolverOptions::add_to(std::vector<Option>& options, const std::string& workload, std::string& variant,
                           int& device) {
  workload_ = workload;
  variant_ = &variant;
  options.insert(options.end(),
                 {{"--variant", &variant, "As `list " + workload + "` shows (the one that finishes first)"},
                  {"--threads", Bounded<int>{&threads_, 1, 4096}, "For the variants that use several (all)"},
                  {"--device", Bounded<int>{&device, 0, 255}, "Which GPU (0)"}});
}

void SolverOptions::apply() const {
  if (!variant_->empty()) *variant_ = registry().variant(workload_, *variant_).info.name;
  if (threads_ > 0) omp_set_num_threads(threads_);
}

void ParameterOptions::add_to(std::vector<Option>& options) {
  for (const ParameterSpec& spec : specs_) {
    std::string help =
        fmt::format("{}. Takes {} ({})", spec.description, spec.accepted(), to_string(spec.standard));
    help[0] = static_cast<char>(std::toupper(help[0]));
    options.push_back({option_name(spec.name), &typed_[spec.name], help});
  }
}

Parameters ParameterOptions::parse() const {
  Parameters parameters = standard_values(specs_);
  for (const ParameterSpec& spec : specs_) {
    if (const auto& typed = typed_.at(spec.name)) parameters.values[spec.name] = parse_option(spec, *typed);
  }
  return parameters;
}

Value parse_option(ParameterSpec spec, const std::string& typed) {
  spec.name = option_name(spec.name);
  return spec.parse(typed);
}

}  // namespace reprise::cli
