#include "datasets/formats/volume/slice_folder.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <span>
#include <utility>

#include "datasets/formats/other_formats.hpp"
#include "datasets/formats/raster/raster.hpp"
#include "datasets/formats/volume/slice_names.hpp"
#include "reprise/errors.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

bool is_pattern(const Path& path) {
  std::error_code absent;
  return path.filename().string().find_first_of("*?") != std::string::npos &&
         !std::filesystem::exists(path, absent);
}

Series pictures_in(const Path& source) {
  const bool filtered = is_pattern(source);
  const Path folder = !filtered ? source : (source.has_parent_path() ? source.parent_path() : ".");
  std::vector<Path> names;
  std::set<Path> others;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    std::error_code unknown;
    if (entry.is_directory(unknown) ||
        (filtered && !matches_glob(source.filename(), entry.path().filename())))
      continue;
    if (is_named_as_a_picture(entry.path())) {
      names.push_back(entry.path());
    } else {
      others.insert(entry.path());
    }
  }
  if (!names.empty()) return sorted_names(names);
  // DICOM's files often have no ending.
  for (const Path& other : others | std::views::take(10)) refuse_other_format(other);
  throw InputError(source.string() + ": " +
                   (error ? error.message() : "there are no TIFF, PNG, BMP, JPEG, WebP or PGM slices there"));
}

std::string format_of(const SliceName& name) {
  const std::string ending = lower_case(name.path.extension());
  if (ending == ".tiff") return ".tif";
  return ending == ".jpeg" ? ".jpg" : ending;
}

bool is_tiff(const Series& series) { return format_of(series.front()) == ".tif"; }

bool is_evenly_numbered(Series series) {
  const auto steps = steps_between(series);
  return steps &&
         std::ranges::all_of(*steps, [&](double step) { return step > 0 && step == steps->front(); });
}

// Names are of one series if they differ only in their numbers. Each format makes a series of its own, unless
// together they count evenly. The longest comes first, and TIFF before its equals.
std::vector<Series> series_among(const Series& names) {
  std::map<std::pair<std::vector<std::string>, std::size_t>, Series> by_words;
  for (const SliceName& name : names) by_words[{name.words, name.numbers.size()}].push_back(name);
  std::vector<Series> all;
  for (const auto& [words, series] : by_words) {
    const bool is_one = is_evenly_numbered(series);
    std::map<std::string, Series> by_ending;
    for (const SliceName& name : series) by_ending[is_one ? "" : format_of(name)].push_back(name);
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
  Series names = choose_series(folder, notes);
  const auto pair = [&](std::size_t k) { return names[k].shown() + " and " + names[k + 1].shown(); };
  const auto steps = steps_between(names);
  const auto same = std::ranges::adjacent_find(names, {}, &SliceName::numbers);
  // The whole parts of -0.5 and 0.5 are equal, but there is a step between them.
  if (same != names.end() && (!steps || (*steps)[same - names.begin()] == 0)) {
    throw InputError(fmt::format("{}: {} have the same number; move away the one that is no slice",
                                 folder.string(), pair(same - names.begin())));
  }
  if (!steps) {
    throw InputError(
        fmt::format("{}: more than one number varies in the names from {} to {}; pick one channel, time or "
                    "scan with a pattern in quotes, such as 'FOLDER/*_ch1.tif'",
                    folder.string(), names.front().shown(), names.back().shown()));
  }
  if (const auto [least, most] = std::ranges::minmax_element(*steps); !steps->empty() && *least != *most) {
    const auto is_negative = [](const SliceName& name) { return std::ranges::min(name.numbers) < 0; };
    const std::size_t gap = most - steps->begin();
    if (is_negative(names[gap]) && !is_negative(names[gap + 1])) {
      throw InputError(fmt::format(
          "{}: the numbering is uneven at {}, so the dash may be no minus sign; pick the slices with a "
          "pattern in quotes",
          folder.string(), pair(gap)));
    }
    notes.push_back(
        fmt::format("{}: the numbering is uneven at {}; is a slice missing?", folder.string(), pair(gap)));
  }
  std::vector<Path> paths;
  std::ranges::transform(names, std::back_inserter(paths), &SliceName::path);
  return paths;
}

}  // namespace reprise
