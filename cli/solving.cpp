#include "cli/solving.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/text.hpp"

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
                  {"--device", &devices_,
                   takes_many_gpus_ ? "Which GPUs: a number, a list such as 0,2, or all" : "Which GPU"}});
}

std::vector<int> BackendOptions::gpus() const {
  std::vector<int> numbers;
  if (takes_many_gpus_ && devices_ == "all") {
    numbers.resize(gpu::why_unavailable().empty() ? gpu::describe_all().size() : 1);
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
  }
  for (const std::string& word : split(devices_, ",")) {
    const double number = parse_number(word).value_or(-1);
    numbers.push_back(number >= 0 && number <= 255 && number == std::floor(number) ? static_cast<int>(number)
                                                                                   : -1);
  }
  if (numbers.empty() || std::ranges::min(numbers) < 0 || (numbers.size() > 1 && !takes_many_gpus_))
    throw InputError(fmt::format("--device is '{}', but must be a whole number from 0 to 255{}", devices_,
                                 takes_many_gpus_ ? ", a list of them, or all" : ""));
  return numbers;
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
