#include "reports/typed_file.hpp"

#include <fmt/format.h>

#include "support/errors.hpp"
#include "support/suggestion.hpp"

namespace reprise {

TypedValue TypedValue::parse(const std::string& text, const std::string& source) {
  return {std::make_shared<const Json>(parse_json(text, source)), source, ""};
}

void TypedValue::reject(const std::string& cause) const {
  throw InputError(file_ + ": " + (place_.empty() ? "" : place_ + ": ") + cause);
}

void TypedValue::require(bool holds, const char* kind) const {
  if (!holds) reject(fmt::format("is {:.40}, but must be {}", value_->dump(), kind));
}

std::vector<std::string> TypedValue::keys() const {
  require(value_->is_object(), "an object in braces");
  std::vector<std::string> names;
  for (const auto& [key, member] : value_->items()) names.push_back(key);
  return names;
}

void TypedValue::allow_keys(const std::vector<std::string>& keys) const {
  for (const std::string& key : this->keys()) {
    if (std::ranges::count(keys, key) == 0)
      reject(fmt::format("unknown key {}{}", Json(key).dump(), choices(key, keys)));
  }
}

TypedValue TypedValue::at(const std::string& key) const {
  if (!has(key)) reject("the key \"" + key + "\" is missing");
  return {{value_, &value_->at(key)}, file_, place_.empty() ? key : place_ + "." + key};
}

std::vector<TypedValue> TypedValue::elements() const {
  require(value_->is_array(), "a list in brackets");
  std::vector<TypedValue> all;
  for (const Json& element : *value_)
    all.push_back({{value_, &element}, file_, fmt::format("{}[{}]", place_, all.size())});
  return all;
}

std::string TypedValue::text() const {
  require(value_->is_string(), "text in quotes");
  return *value_;
}

bool TypedValue::truth() const {
  require(value_->is_boolean(), "true or false");
  return *value_;
}

double TypedValue::number() const {
  require(value_->is_number(), "a number, with no quotes or unit");
  return *value_;
}

double TypedValue::positive() const {
  require(number() > 0, "above 0");
  return number();
}

double TypedValue::not_negative() const {
  require(number() >= 0, "0 or more");
  return number();
}

Value TypedValue::parameter() const { return value_->is_string() ? Value(text()) : Value(number()); }

}  // namespace reprise
