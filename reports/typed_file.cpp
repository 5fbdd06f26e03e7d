#include "reports/typed_file.hpp"

#include <fmt/format.h>

#include <set>

#include "support/errors.hpp"
#include "support/suggestion.hpp"

namespace reprise {

TypedValue TypedValue::read(const Path& file) {
  std::vector<std::set<std::string>> open_objects;
  const auto watch = [&](int depth, Json::parse_event_t event, Json& parsed) {
    if (depth > 16) throw InputError(file.string() + ": nested more than 16 levels deep");
    if (event == Json::parse_event_t::object_start) open_objects.emplace_back();
    if (event == Json::parse_event_t::object_end) open_objects.pop_back();
    if (event == Json::parse_event_t::key && !open_objects.back().insert(parsed).second)
      throw InputError(fmt::format("{}: the key {} is given twice", file.string(), parsed.dump()));
    return true;
  };
  const std::string text = read_text_file(file);
  if (text.find('\0') != std::string::npos)
    throw InputError(file.string() + ": not plain text; save it as UTF-8");
  try {
    return {std::make_shared<const Json>(
                Json::parse(text, watch, /*allow_exceptions=*/true, /*ignore_comments=*/true)),
            file, ""};
  } catch (const Json::exception& error) {
    throw InputError(fmt::format("{}: not valid JSON: {}", file.string(), plain_cause(error)));
  }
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
