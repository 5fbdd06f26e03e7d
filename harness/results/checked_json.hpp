// Reads JSON that a person wrote: a paper, a spec or a price file. Every failure is an InputError that names
// the file, the key and the cause.
#pragma once

#include <memory>

#include "harness/results/json_fwd.hpp"
#include "support/files.hpp"

namespace reprise {

/// A value in such a file, which knows its own place there. Each accessor checks the type that it returns.
class CheckedJson {
 public:
  /// Accepts comments and a byte-order mark, and refuses a key that is given twice.
  static CheckedJson parse(const std::string& text, const std::string& source);
  static CheckedJson read(const Path& file) { return parse(read_text_file(file), file); }

  [[noreturn]] void reject(const std::string& cause) const;
  /// Requires an object that has no keys but these.
  void allow_keys(const std::vector<std::string>& keys) const;

  [[nodiscard]] bool has(const std::string& key) const;
  [[nodiscard]] bool is_list() const;
  [[nodiscard]] bool is_text() const;
  [[nodiscard]] CheckedJson at(const std::string& key) const;
  [[nodiscard]] std::vector<std::string> keys() const;
  [[nodiscard]] std::vector<CheckedJson> elements() const;

  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool boolean() const;
  [[nodiscard]] double number() const;
  [[nodiscard]] double positive() const;
  [[nodiscard]] double not_negative() const;
  /// Accepts a number or a word, as a workload's parameter does.
  [[nodiscard]] Value parameter() const;

 private:
  CheckedJson(std::shared_ptr<const Json> value, std::string file, std::string place)
      : value_(std::move(value)), file_(std::move(file)), place_(std::move(place)) {}
  void require(bool holds, const char* kind) const;

  std::shared_ptr<const Json> value_;
  std::string file_;
  std::string place_;
};

}  // namespace reprise
