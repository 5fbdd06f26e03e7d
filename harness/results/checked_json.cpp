#include "harness/results/checked_json.hpp"

#include <fmt/format.h>

#include "harness/results/json.hpp"
#include "reprise/errors.hpp"
#include "support/suggestion.hpp"

namespace reprise {

CheckedJson CheckedJson::parse(const std::string& text, const std::string& source) {
  return {std::make_shared<const Json>(parse_json(text, source)), source, ""};
}

void CheckedJson::reject(const std::string& cause) const {
  throw InputError(file_ + ": " + (place_.empty() ? "" : place_ + ": ") + cause);
}

void CheckedJson::require(bool holds, const char* kind) const {
  if (!holds) reject(fmt::format("is {:.40}, but must be {}", to_compact_text(*value_), kind));
}

bool CheckedJson::has(const std::string& key) const { return value_->contains(key); }

bool CheckedJson::is_list() const { return value_->is_array(); }

bool CheckedJson::is_text() const { return value_->is_string(); }

std::vector<std::string> CheckedJson::keys() const {
  require(value_->is_object(), "an object in braces");
  std::vector<std::string> names;
  for (const auto& [key, member] : value_->items()) names.push_back(key);
  return names;
}

void CheckedJson::allow_keys(const std::vector<std::string>& keys) const {
  for (const std::string& key : this->keys()) {
    if (std::ranges::count(keys, key) == 0)
      reject(fmt::format("unknown key {}{}", to_compact_text(key), choices(key, keys)));
  }
}

CheckedJson CheckedJson::at(const std::string& key) const {
  if (!has(key)) reject("the key \"" + key + "\" is missing");
  return {{value_, &value_->at(key)}, file_, place_.empty() ? key : place_ + "." + key};
}

std::vector<CheckedJson> CheckedJson::elements() const {
  require(value_->is_array(), "a list in brackets");
  std::vector<CheckedJson> all;
  for (const Json& element : *value_)
    all.push_back({{value_, &element}, file_, fmt::format("{}[{}]", place_, all.size())});
  return all;
}

std::string CheckedJson::text() const {
  require(value_->is_string(), "text in quotes");
  return *value_;
}

bool CheckedJson::boolean() const {
  require(value_->is_boolean(), "true or false");
  return *value_;
}

double CheckedJson::number() const {
  require(value_->is_number(), "a number, with no quotes or unit");
  return *value_;
}

double CheckedJson::positive() const {
  require(number() > 0, "above 0");
  return number();
}

double CheckedJson::not_negative() const {
  require(number() >= 0, "0 or more");
  return number();
}

Value CheckedJson::parameter() const { return value_->is_string() ? Value(text()) : Value(number()); }

}  // namespace reprise
