// JSON that a person has typed. Every failure is an InputError with the file, the key and the cause.
#pragma once

#include "harness/results/result_file.hpp"

namespace reprise {

class TypedValue {
 public:
  /// Takes comments and a byte-order mark, and refuses a key that is given twice.
  static TypedValue parse(const std::string& text, const std::string& source);
  static TypedValue read(const Path& file) { return parse(read_text_file(file), file); }

  [[noreturn]] void reject(const std::string& cause) const;
  /// It must be an object with no other keys.
  void allow_keys(const std::vector<std::string>& keys) const;

  [[nodiscard]] bool has(const std::string& key) const { return value_->contains(key); }
  [[nodiscard]] bool is_list() const { return value_->is_array(); }
  [[nodiscard]] TypedValue at(const std::string& key) const;
  [[nodiscard]] std::vector<std::string> keys() const;
  [[nodiscard]] std::vector<TypedValue> elements() const;

  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool truth() const;
  [[nodiscard]] double number() const;
  [[nodiscard]] double positive() const;
  [[nodiscard]] double not_negative() const;
  /// A number or a word.
  [[nodiscard]] Value parameter() const;

 private:
  TypedValue(std::shared_ptr<const Json> value, std::string file, std::string place)
      : value_(std::move(value)), file_(std::move(file)), place_(std::move(place)) {}
  void require(bool holds, const char* kind) const;

  std::shared_ptr<const Json> value_;
  std::string file_;
  std::string place_;
};

}  // namespace reprise
