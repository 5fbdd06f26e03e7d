#include "datasets/formats/volume/slice_folder.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <regex>
#include <set>
#include <span>
#include <utility>

#include "datasets/formats/other_formats.hpp"
#include "datasets/formats/raster/raster.hpp"
#include "reprise/errors.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

// A name as text and numbers, so that "slice2" sorts before "slice10".
struct SliceName {
  explicit SliceName(Path file) : path(std::move(file)) {
    static const std::regex piece("([^0-9]*)([0-9]{0,15})");
    const std::string name = lower_case(path.stem());
    for (std::sregex_iterator match(name.begin(), name.end(), piece), end; match != end; ++match) {
      words.push_back(match->str(1));
      if (const auto number = parse_number(match->str(2))) numbers.push_back(*number);
    }
  }

  [[nodiscard]] std::string shown() const { return path.filename(); }

  Path path;
  std::vector<std::string> words;
  std::vector<double> numbers;
};

using Series = std::vector<SliceName>;

bool is_pattern(const Path& path) {
  std::error_code absent;
  return path.filename().string().find_first_of("*?") != std::string::npos &&
         !std::filesystem::exists(path, absent);
}

Series pictures_in(const Path& source) {
  const bool filtered = is_pattern(source);
  const Path folder = !filtered ? source : (source.has_parent_path() ? source.parent_path() : ".");
  Series names;
  std::set<Path> others;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    std::error_code unknown;
    if (entry.is_directory(unknown) ||
        (filtered && !matches_glob(source.filename(), entry.path().filename())))
      continue;
    if (is_named_as_a_picture(entry.path())) {
      names.emplace_back(entry.path());
    } else {
      others.insert(entry.path());
    }
  }
  if (!names.empty()) {
    std::ranges::sort(names, {},
                      [](const SliceName& name) { return std::tie(name.numbers, name.words, name.path); });
    return names;
  }
  // DICOM's files often have no ending.
  for (const Path& other : others | std::views::take(10)) refuse_other_format(other);
  throw InputError(source.string() + ": " +
                   (error ? error.message() : "there are no TIFF, PNG, BMP, JPEG, WebP or PGM slices there"));
}

bool is_tiff(const Series& series) { return lower_case(series.front().path.extension()).starts_with(".tif"); }

// Names are of one series if they differ only in their numbers. Where a number repeats, as when the slices
// were saved in two formats, each ending makes a series. The longest comes first, and TIFF before its equals.
std::vector<Series> series_among(const Series& names) {
  std::map<std::pair<std::vector<std::string>, std::size_t>, Series> by_words;
  for (const SliceName& name : names) by_words[{name.words, name.numbers.size()}].push_back(name);
  std::vector<Series> all;
  for (const auto& [words, series] : by_words) {
    const bool repeats = std::ranges::adjacent_find(series, {}, &SliceName::numbers) != series.end();
    std::map<std::string, Series> by_ending;
    for (const SliceName& name : series)
      by_ending[repeats ? lower_case(name.path.extension()) : ""].push_back(name);
    for (auto& [ending, part] : by_ending) all.push_back(std::move(part));
  }
  std::ranges::stable_sort(all, std::greater{},
                           [](const Series& series) { return std::pair(series.size(), is_tiff(series)); });
  return all;
}

// The longest series. A few other pictures are previews, and as many in another format are copies.
Series choose_series(const Path& source, std::vector<std::string>& notes) {
  constexpr std::size_t few = 3;
  const std::vector<Series> all = series_among(pictures_in(source));
  const Series& slices = all.front();
  std::vector<std::string> left_out;
  for (const Series& other : std::span(all).subspan(1)) {
    const bool is_copy = other.size() == slices.size() && is_tiff(slices) && !is_tiff(other);
    const bool may_be_a_stack = is_tiff(other) && !is_tiff(slices) && slices.size() <= few;
    if (!is_copy && (may_be_a_stack || other.size() > few || 2 * other.size() > slices.size())) {
      throw InputError(
          fmt::format("{}: {} and {} are not of one numbered series; pick the slices with a pattern in "
                      "quotes, such as 'FOLDER/rec*.tif'",
                      source.string(), slices.front().shown(), other.front().shown()));
    }
    left_out.push_back(other.front().shown() + (other.size() > 1 ? " to " + other.back().shown() : ""));
  }
  if (!left_out.empty()) {
    const std::size_t shown = std::min<std::size_t>(left_out.size(), 10);
    notes.push_back(fmt::format("{}: left out, as not of the numbered series: {}{}", source.string(),
                                fmt::join(std::span(left_out).first(shown), ", "),
                                shown < left_out.size() ? " and more" : ""));
  }
  return slices;
}

}  // namespace

bool names_slices(const Path& path) {
  std::error_code unreachable;
  return std::filesystem::is_directory(path, unreachable) || is_pattern(path);
}

std::vector<Path> slices_in(const Path& folder, std::vector<std::string>& notes) {
  const Series names = choose_series(folder, notes);
  const auto pair = [&](std::size_t k) { return names[k - 1].shown() + " and " + names[k].shown(); };
  std::vector<Path> paths{names.front().path};
  std::vector<double> steps;
  std::size_t counter = 0;  // The place of the number that counts the slices.
  for (std::size_t k = 1; k < names.size(); ++k) {
    std::vector<double> expected = names[k - 1].numbers;
    const std::vector<double>& numbers = names[k].numbers;
    if (numbers == expected) {
      throw InputError(fmt::format("{}: {} have the same number; move away the one that is no slice",
                                   folder.string(), pair(k)));
    }
    if (k == 1) counter = std::ranges::mismatch(numbers, expected).in1 - numbers.begin();
    steps.push_back(numbers[counter] - std::exchange(expected[counter], numbers[counter]));
    if (numbers != expected) {
      throw InputError(
          fmt::format("{}: more than one number varies in the names, as in {}; pick one channel, time or "
                      "scan with a pattern in quotes, such as 'FOLDER/*_ch1.tif'",
                      folder.string(), pair(k)));
    }
    paths.push_back(names[k].path);
  }
  if (const auto [least, most] = std::ranges::minmax_element(steps); !steps.empty() && *least != *most) {
    notes.push_back(fmt::format("{}: the numbering is uneven at {}; is a slice missing?", folder.string(),
                                pair(most - steps.begin() + 1)));
  }
  return paths;
}

}  // namespace reprise
