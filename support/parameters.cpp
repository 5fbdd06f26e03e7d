#include "support/parameters.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "reprise/errors.hpp"
#include "support/suggestion.hpp"
#include "support/text.hpp"

namespace reprise {

std::string to_string(const Value& value) {
  return std::visit([](const auto& held) { return fmt::format("{}", held); }, value);
}

const Value& Parameters::at(const std::string& name) const {
  const auto found = values.find(name);
  if (found == values.end())
    throw std::logic_error(fmt::format("no parameter is named '{}' among {}", name, to_string(*this)));
  return found->second;
}

double Parameters::real(const std::string& name) const {
  if (const auto value = number(name)) return *value;
  throw std::logic_error(fmt::format("the parameter {} is '{}', and was read as a number", name, text(name)));
}

std::optional<double> Parameters::number(const std::string& name) const {
  const auto* held = std::get_if<double>(&at(name));
  return held != nullptr ? std::optional(*held) : std::nullopt;
}

std::string to_string(const Parameters& parameters) {
  std::string text;
  for (const auto& [name, value] : parameters.values) {
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, to_string(value));
  }
  return text;
}

Value ParameterSpec::parse(const std::string& text) const {
  if (std::string word = lower_case(text); std::ranges::count(words, word) > 0) return word;
  const auto number = parse_number(text);
  if (numbers != Numbers::None && number && *number >= low && *number <= high &&
      (numbers == Numbers::Real || *number == std::floor(*number)) &&
      (numbers != Numbers::Odd || std::fmod(*number, 2) != 0)) {
    return *number;
  }
  throw InputError(
      fmt::format("{} is '{}', but must be {}{}", name, text, accepted(), suggestion(text, words)));
}

std::string ParameterSpec::accepted() const {
  std::vector<std::string> choices = words;
  if (numbers != Numbers::None) {
    const char* kind = numbers == Numbers::Odd ? "odd, a whole number"
                                               : (numbers == Numbers::Whole ? "a whole number" : "a number");
    choices.push_back(fmt::format("{} from {} to {}", kind, low, high));
  }
  return fmt::format("{}", fmt::join(choices, " or "));
}

ParameterSpec choice(std::string name, std::string description, std::vector<std::string> words,
                     bool only_for_generator) {
  const std::string first = words.front();
  return {.name = std::move(name),
          .description = std::move(description),
          .default_value = first,
          .numbers = Numbers::None,
          .words = std::move(words),
          .generator_only = only_for_generator};
}

int word_index(const ParameterSpec& spec, const std::string& word) {
  return static_cast<int>(std::ranges::find(spec.words, word) - spec.words.begin());
}

std::vector<ParameterSpec> concatenate(const std::vector<std::vector<ParameterSpec>>& lists) {
  std::vector<ParameterSpec> all;
  for (const auto& specs : lists) all.insert(all.end(), specs.begin(), specs.end());
  return all;
}

std::vector<ParameterSpec> generator_only(std::vector<ParameterSpec> specs) {
  for (ParameterSpec& spec : specs) spec.generator_only = true;
  return specs;
}

Parameters parse_settings(const std::vector<ParameterSpec>& specs,
                          const std::map<std::string, std::string>& settings) {
  Parameters parameters = default_values(specs);
  for (const auto& [name, text] : settings) {
    const auto spec = std::ranges::find(specs, name, &ParameterSpec::name);
    if (spec == specs.end()) {
      std::vector<std::string> names(specs.size());
      std::ranges::transform(specs, names.begin(), &ParameterSpec::name);
      throw InputError(fmt::format("no setting is named '{}'{}", name, choices(name, names)));
    }
    parameters.values[name] = spec->parse(text);
  }
  return parameters;
}

Parameters default_values(const std::vector<ParameterSpec>& specs) {
  Parameters parameters;
  for (const ParameterSpec& spec : specs) parameters.values[spec.name] = spec.default_value;
  return parameters;
}

}  // namespace reprise
