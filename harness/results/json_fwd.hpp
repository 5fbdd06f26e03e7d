// The JSON type and the functions that read and write its text, for code that only passes JSON along. Code
// that builds or inspects a value includes json.hpp, which takes several seconds to compile.
#pragma once

#include <exception>
#include <nlohmann/json_fwd.hpp>
#include <string>

#include "support/parameters.hpp"

namespace reprise {

/// Objects keep their keys in the order in which they were added.
using Json = nlohmann::ordered_json;

/// Accepts comments. Throws InputError, naming `source`, for a syntax error, a repeated key, or a document
/// that is nested too deeply.
Json parse_json(const std::string& text, const std::string& source);

/// Returns indented text with a final newline. Bytes that are not UTF-8, as in some file names, are replaced.
std::string to_text(const Json& document);

/// Like to_text(), but on one line and with no final newline.
std::string to_compact_text(const Json& value);

/// Spells a finite number as JSON does, with just enough digits to read it back exactly.
std::string to_json_number(double number);

/// Returns an error's message without the JSON library's error code and its echo of the input.
std::string plain_cause(const std::exception& error);

/// A whole number becomes a JSON integer.
Json to_json(const Value& value);
void to_json(Json& out, const Parameters& parameters);
void from_json(const Json& in, Parameters& parameters);

}  // namespace reprise
