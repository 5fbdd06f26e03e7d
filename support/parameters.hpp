#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace reprise {

/// A number, or one of the words that its parameter allows.
using Value = std::variant<double, std::string>;

std::string to_string(const Value& value);

/// The settings of one case, by name.
struct Parameters {
  std::map<std::string, Value> values;

  /// These throw std::logic_error, naming a parameter that is absent or holds a word.
  [[nodiscard]] const Value& at(const std::string& name) const;
  [[nodiscard]] int integer(const std::string& name) const { return static_cast<int>(real(name)); }
  [[nodiscard]] double real(const std::string& name) const;
  /// Empty when the parameter holds a word.
  [[nodiscard]] std::optional<double> number(const std::string& name) const;
  [[nodiscard]] std::string text(const std::string& name) const { return to_string(at(name)); }
  bool operator==(const Parameters&) const = default;
};

/// "height=512 width=640"
std::string to_string(const Parameters& parameters);

enum class Numbers : char { None, Whole, Odd, Real };

/// What a parameter means and accepts.
struct ParameterSpec {
  std::string name;
  std::string description;
  Value default_value;
  Numbers numbers = Numbers::Whole;
  double low = 0;
  double high = 0;
  std::vector<std::string> words;
  bool generator_only = false;  ///< Shapes a generated input, so means nothing for one read from a file.

  /// Throws InputError, saying what is accepted.
  [[nodiscard]] Value parse(const std::string& text) const;
  [[nodiscard]] std::string accepted() const;
};

/// A parameter that takes one of `words`, and the first by default.
ParameterSpec choice(std::string name, std::string description, std::vector<std::string> words,
                     bool only_for_generator = false);
/// The index of `word` in the parameter's list of words, which may stand for an enumerator.
int word_index(const ParameterSpec& spec, const std::string& word);

std::vector<ParameterSpec> concatenate(const std::vector<std::vector<ParameterSpec>>& lists);
/// The same parameters, marked as shaping a generated input.
std::vector<ParameterSpec> generator_only(std::vector<ParameterSpec> specs);

/// The defaults, but for `settings`. Throws InputError.
Parameters parse_settings(const std::vector<ParameterSpec>& specs,
                          const std::map<std::string, std::string>& settings);

/// Every parameter at its default.
Parameters default_values(const std::vector<ParameterSpec>& specs);

}  // namespace reprise
