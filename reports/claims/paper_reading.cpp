#include "reports/claims/paper_reading.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "reprise/errors.hpp"
#include "support/suggestion.hpp"

namespace reprise::paper_file {

std::optional<double> number_in(const CheckedJson& object, const char* key) {
  return object.has(key) ? std::optional(object.at(key).number()) : std::nullopt;
}

std::string text_in(const CheckedJson& object, const char* key) {
  return object.has(key) ? object.at(key).text() : "";
}

Texts texts_in(const CheckedJson& object, const char* key) {
  Texts texts;
  for (const CheckedJson& element : elements_in(object, key)) texts.push_back(element.text());
  return texts;
}

std::vector<CheckedJson> elements_in(const CheckedJson& object, const char* key) {
  return object.has(key) ? object.at(key).elements() : std::vector<CheckedJson>();
}

std::string word_in(const CheckedJson& object, const char* key, const Texts& words) {
  std::string word = text_in(object, key);
  if (!word.empty() && std::ranges::count(words, word) == 0)
    object.at(key).reject("cannot be '" + word + "'" + choices(word, words));
  return word;
}

std::string unit_in(const CheckedJson& object) { return word_in(object, "unit", {"s", "ms", "x", "%"}); }

Texts departures_in(const CheckedJson& object, const Paper& paper) {
  Texts names = texts_in(object, "departures");
  for (const std::string& name : names) {
    if (!paper.departures.contains(name))
      object.at("departures").reject("no departure is named '" + name + "'");
  }
  return names;
}

int count_of(const CheckedJson& value, int most) {
  const double count = value.number();
  if (count < 1 || count > most || count != std::floor(count))
    value.reject(fmt::format("must be a whole number from 1 to {}", most));
  return static_cast<int>(count);
}

std::string checked(const std::string& expression, const CheckedJson& place, const Paper& paper) {
  try {
    for (const Reference& reference : references_in(expression))
      static_cast<void>(paper.recipe(reference, /*quick=*/false));
  } catch (const InputError& error) {
    place.reject(error.what());
  }
  return expression;
}

}  // namespace reprise::paper_file
