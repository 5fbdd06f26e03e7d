#include "datasets/formats/volume/slice_names.hpp"

#include <algorithm>
#include <cmath>
#include <regex>
#include <set>

#include "support/text.hpp"

namespace reprise {
namespace {

template <class Value>
std::vector<double> steps_of(const Series& names, Value value) {
  std::vector<double> steps;
  for (std::size_t k = 1; k < names.size(); ++k) steps.push_back(value(names[k]) - value(names[k - 1]));
  return steps;
}

// Reads the numbers at `place` and after it as one, and puts the names in its order. A slice and a channel
// with a point between them would step unevenly.
std::optional<std::vector<double>> decimal_steps(Series& names, std::size_t place) {
  const auto value = [&](const SliceName& name) {
    const double whole = name.numbers[place];
    return whole + std::copysign(name.numbers[place + 1] / std::pow(10, name.digits[place + 1]), whole);
  };
  Series sorted = names;
  std::ranges::sort(sorted, {}, value);
  const std::vector<double> steps = steps_of(sorted, value);
  const auto [least, most] = std::ranges::minmax(steps);
  if (most >= 1.6 * least) return std::nullopt;
  names = std::move(sorted);
  return std::vector<double>(steps.size(), 1);
}

// A channel's number would stay the same from some slice to the next.
bool do_the_others_rise(const Series& names, std::size_t place) {
  const auto others = [&](const SliceName& name) {
    std::vector<double> numbers = name.numbers;
    numbers[place] = 0;
    return numbers;
  };
  return std::ranges::adjacent_find(names, std::greater_equal{}, others) == names.end();
}

}  // namespace

SliceName::SliceName(Path file) : path(std::move(file)) {
  static const std::regex piece("([^0-9]*)([0-9]{0,15})");
  const std::string name = lower_case(path.stem());
  for (std::sregex_iterator match(name.begin(), name.end(), piece), end; match != end; ++match) {
    words.push_back(match->str(1));
    const auto number = parse_number(match->str(2));
    if (!number) continue;
    numbers.push_back(*number);
    digits.push_back(static_cast<int>(match->length(2)));
    if (words.back().ends_with('+')) words.back().pop_back();
  }
}

Series sorted_names(const std::vector<Path>& paths) {
  Series names(paths.begin(), paths.end());
  std::set<std::vector<std::string>> all_words;
  for (const SliceName& name : names) all_words.insert(name.words);
  for (SliceName& name : names) {
    for (std::size_t k = 0; k < name.numbers.size(); ++k) {
      if (!name.words[k].ends_with('-')) continue;
      std::vector<std::string> unsigned_words = name.words;
      unsigned_words[k].pop_back();
      if (!all_words.contains(unsigned_words)) continue;
      name.words = std::move(unsigned_words);
      name.numbers[k] = -name.numbers[k];
    }
  }
  std::ranges::sort(names, {},
                    [](const SliceName& name) { return std::tie(name.numbers, name.words, name.path); });
  return names;
}

std::optional<std::vector<double>> steps_between(Series& names) {
  const auto steps_at = [&](std::size_t place) {
    return steps_of(names, [&](const SliceName& name) { return name.numbers[place]; });
  };
  std::vector<std::size_t> varying;
  for (std::size_t place = 0; place < names.front().numbers.size(); ++place) {
    if (std::ranges::any_of(steps_at(place), [](double step) { return step != 0; })) varying.push_back(place);
  }
  if (varying.empty()) return std::vector<double>(names.size() - 1, 0);
  if (varying.size() == 1) return steps_at(varying[0]);
  if (varying.size() == 2 && varying[1] == varying[0] + 1 && names.front().words[varying[1]] == ".")
    return decimal_steps(names, varying[0]);
  for (const std::size_t place : varying) {
    std::vector<double> steps = steps_at(place);
    if (std::ranges::min(steps) == 1 && do_the_others_rise(names, place)) return steps;
  }
  return std::nullopt;
}

}  // namespace reprise
