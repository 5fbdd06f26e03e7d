#pragma once

#include <map>
#include <optional>
#include <vector>

#include "support/files.hpp"

namespace reprise {

/// Lines of a key and a value, as NRRD, MetaImage and ImageJ write them. Keys are in lower case and without
/// spaces. Every failure is an InputError that names the file.
class TextHeader {
 public:
  explicit TextHeader(Path source) : source_(std::move(source)) {}

  /// Adds a line, and returns its key. A comment or a line without `separator` is passed over.
  std::string add(std::string_view line, char separator);
  /// Adds the file's lines up to the one with `last_key`, or up to an empty line if that is "". Returns the
  /// offset of what follows.
  std::uint64_t read(char separator, std::string_view last_key);

  [[nodiscard]] bool has(const std::string& key) const { return values_.contains(key); }
  /// Empty if the key is absent.
  [[nodiscard]] std::string text(const std::string& key) const;
  /// The numbers between spaces, commas and parentheses. "nan" gives NaN.
  [[nodiscard]] std::vector<double> numbers(const std::string& key) const {
    return numbers_in(key, text(key));
  }
  [[nodiscard]] std::vector<double> numbers_in(const std::string& key, const std::string& part) const;
  [[nodiscard]] double number(const std::string& key, double otherwise) const;
  /// The same, for counts, which are whole and at least 1.
  [[nodiscard]] std::vector<double> counts(const std::string& key) const;
  [[nodiscard]] double count(const std::string& key) const;
  /// The one file that a key names, relative to the header's folder.
  [[nodiscard]] Path data_file(const std::string& key) const;

  /// Quotes the key's value, and says what is wrong with it.
  [[noreturn]] void reject(const std::string& key, const std::string& cause) const;

 private:
  Path source_;
  std::map<std::string, std::string> values_;
};

/// Text from a file, made fit for one line of a message.
std::string printable(std::string_view text);

}  // namespace reprise
