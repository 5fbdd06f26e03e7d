// What the two readers of a paper's file share. Each failure is an InputError that names the file and the
// key.
#pragma once

#include "harness/results/checked_json.hpp"
#include "reports/claims/paper.hpp"

namespace reprise::paper_file {

using Texts = std::vector<std::string>;

// An absent key gives nothing, an empty string or an empty list.

std::optional<double> number_in(const CheckedJson& object, const char* key);
std::string text_in(const CheckedJson& object, const char* key);
Texts texts_in(const CheckedJson& object, const char* key);
std::vector<CheckedJson> elements_in(const CheckedJson& object, const char* key);
/// Reads one of `words`.
std::string word_in(const CheckedJson& object, const char* key, const Texts& words);
std::string unit_in(const CheckedJson& object);
/// Reads the key "departures", whose names `paper` must have.
Texts departures_in(const CheckedJson& object, const Paper& paper);

/// Reads a whole number from 1 to `most`.
int count_of(const CheckedJson& value, int most);
inline constexpr int most_threads = 4096;

/// Returns the expression, if it has good syntax and names only cases and sizes that `paper` has.
std::string checked(const std::string& expression, const CheckedJson& place, const Paper& paper);

/// Adds to `paper` the cases that the claim's sweeps need.
Claim read_claim(const CheckedJson& object, Paper& paper);

}  // namespace reprise::paper_file
