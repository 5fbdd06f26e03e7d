#include "cli/solving.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace reprise::cli {
namespace {

std::string option_name(std::string parameter) {
  std::ranges::replace(parameter, '_', '-');
  return "--" + parameter;
}

}  // namespace

const VariantEntry& runnable_variant(const std::string& workload, const std::string& name) {
  const VariantEntry& entry = registry().variant(workload, name);
  if (uses_gpu(entry.info.needs) && !gpu::why_unavailable().empty())
    throw InputError(entry.info.name + " cannot run here: " + gpu::why_unavailable());
  return entry;
}

void BackendOptions::add_to(std::vector<Option>& options, const std::string& workload) {
  options.insert(options.end(),
                 {{"--variant", &variant_, "As `list " + workload + "` shows (the one that finishes first)"},
                  {"--threads", Bounded<int>{&threads_, 1, 4096}, "For the variants that use several (all)"},
                  {"--device", Bounded<int>{&device_, 0, 255}, "Which GPU (0)"}});
}

void ParameterOptions::add_to(std::vector<Option>& options) {
  for (const ParameterSpec& spec : specs_) {
    std::string help =
        fmt::format("{}. Takes {} ({})", spec.description, spec.accepted(), to_string(spec.default_value));
    help[0] = static_cast<char>(std::toupper(help[0]));
    options.push_back({option_name(spec.name), &typed_[spec.name], help});
  }
}

Parameters ParameterOptions::parse() const {
  Parameters parameters = default_values(specs_);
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
