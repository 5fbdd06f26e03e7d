#include "harness/results/json.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "reprise/errors.hpp"

namespace reprise {
namespace {

// Checks the syntax and the size limits in a first pass that builds nothing. The parser's own callback could
// do this, but it takes quadratic time on a list of objects.
class Limits final : public Json::json_sax_t {
 public:
  explicit Limits(std::string source) : source_(std::move(source)) {}

  bool start_object(std::size_t /*size*/) override { return open(); }
  bool start_array(std::size_t /*size*/) override { return open(); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }
  bool key(string_t& name) override {
    if (!keys_.back().insert(name).second) fail(fmt::format("the key \"{:.60}\" is given twice", name));
    if (keys_.back().size() > most_keys) fail(fmt::format("an object has more than {} keys", most_keys));
    return true;
  }
  bool parse_error(std::size_t /*place*/, const std::string& /*token*/,
                   const Json::exception& error) override {
    const std::string cause = plain_cause(error);
    const bool follows_comma = cause.find("unexpected number literal; expected string") != std::string::npos;
    fail("not valid JSON: " + cause + (follows_comma ? " (write a number with no comma in it)" : ""));
  }

  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(number_integer_t /*value*/) override { return true; }
  bool number_unsigned(number_unsigned_t /*value*/) override { return true; }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return true; }
  bool string(string_t& /*value*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }

 private:
  static constexpr std::size_t deepest = 64;       // Copying a document recurses.
  static constexpr std::size_t most_keys = 10000;  // An ordered object finds a key by trying each.

  [[noreturn]] void fail(const std::string& cause) const { throw InputError(source_ + ": " + cause); }

  bool open() {
    if (keys_.size() == deepest) fail(fmt::format("nested more than {} levels deep", deepest));
    keys_.emplace_back();
    return true;
  }
  bool close() {
    keys_.pop_back();
    return true;
  }

  std::string source_;
  std::vector<std::set<std::string>> keys_;  // The keys seen so far in each open object or list.
};

}  // namespace

std::string plain_cause(const std::exception& error) {
  std::string text = error.what();
  if (text.starts_with("[json.")) text.erase(0, text.find("] ") + 2);
  return text.substr(0, text.find("; last read"));
}

Json parse_json(const std::string& text, const std::string& source) {
  // The parser would take a NUL for the end of the text.
  if (text.find('\0') != std::string::npos) throw InputError(source + ": not plain text; save it as UTF-8");
  Limits limits(source);
  Json::sax_parse(text, &limits, Json::input_format_t::json, /*strict=*/true, /*ignore_comments=*/true);
  return Json::parse(text, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true);
}

std::string to_text(const Json& document) {
  return document.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string to_compact_text(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string to_json_number(double number) { return to_compact_text(number); }

Json to_json(const Value& value) {
  const auto* number = std::get_if<double>(&value);
  if (number == nullptr) return std::get<std::string>(value);
  const bool whole = *number == std::floor(*number) && std::abs(*number) < 0x1p53;
  return whole ? Json(static_cast<std::int64_t>(*number)) : Json(*number);
}

void to_json(Json& out, const Parameters& parameters) {
  out = Json::object();
  for (const auto& [name, value] : parameters.values) out[name] = to_json(value);
}

void from_json(const Json& in, Parameters& parameters) {
  for (const auto& [name, value] : in.get_ref<const Json::object_t&>()) {
    parameters.values[name] =
        value.is_string() ? Value(value.get<std::string>()) : Value(value.get<double>());
  }
}

}  // namespace reprise
