#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "harness/results/case.hpp"
#include "support/files.hpp"

namespace reprise {

using Json = nlohmann::ordered_json;

/// Raised only for a change that an older reader would misread. Added fields need none.
constexpr int result_schema = 1;

// NOLINTNEXTLINE(bugprone-exception-escape): the check misreads nlohmann's noexcept constructor.
struct Result {
  Json build;
  Json machine;
  std::vector<std::string> command;
  std::vector<Case> cases;
};

/// Throws InputError for a file that is not a result, is cut short, or has a newer schema.
Result read_result(const Path& path);

/// Replaces the file in one step, so it is valid at every moment.
void write_result(const Path& path, const Result& result);

/// The processors of a `machine` object in one line, such as "Xeon 8488C, 16 threads; NVIDIA H200".
std::string describe_hardware(const Json& machine);

/// An error's message, less the JSON library's code and its echo of the input.
std::string plain_cause(const std::exception& error);

/// The passed cases' samples as Google Benchmark's JSON, which its compare.py reads.
Json to_google_benchmark(const Result& result);

/// Throws InputError with the file's name and the place of a syntax error.
Json parse_json(const std::string& text, const std::string& source);

/// Indented, with a final newline. Bytes that are not UTF-8, as a file name may have, are replaced.
std::string to_text(const Json& document);

Json to_json(const Value& value);
void to_json(Json& out, const Parameters& parameters);
void from_json(const Json& in, Parameters& parameters);
void to_json(Json& out, const CaseKey& key);
void from_json(const Json& in, CaseKey& key);
void to_json(Json& out, const Case& one);
void from_json(const Json& in, Case& one);

}  // namespace reprise
