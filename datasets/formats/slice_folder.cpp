#include "datasets/formats/slice_folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>
#include <utility>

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

  Path path;
  std::vector<std::string> words;
  std::vector<double> numbers;
};

std::vector<SliceName> sorted_names(const Path& folder) {
  std::vector<SliceName> names;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    const std::string extension = lower_case(entry.path().extension());
    if ((extension == ".tif" || extension == ".tiff") && !entry.path().filename().string().starts_with('.'))
      names.emplace_back(entry.path());
  }
  if (names.empty())
    throw InputError(folder.string() + ": " +
                     (error ? error.message() : "the folder has no .tif or .tiff files"));
  std::ranges::sort(names, {}, [](const SliceName& name) { return std::tie(name.numbers, name.words); });
  return names;
}

}  // namespace

std::vector<Path> slices_in(const Path& folder, std::vector<std::string>& notes) {
  const std::vector<SliceName> names = sorted_names(folder);
  const auto pair = [&](std::size_t k) {
    return names[k - 1].path.filename().string() + " and " + names[k].path.filename().string();
  };
  std::vector<Path> paths{names.front().path};
  std::vector<double> steps;
  std::size_t counter = 0;  // The place of the number that counts the slices.
  for (std::size_t k = 1; k < names.size(); ++k) {
    std::vector<double> expected = names[k - 1].numbers;
    const std::vector<double>& numbers = names[k].numbers;
    if (names[k].words != names[0].words || numbers.size() != expected.size() || numbers == expected) {
      throw InputError(fmt::format("{}: {} are not of one numbered series; move away any that is no slice",
                                   folder.string(), pair(k)));
    }
    if (k == 1) counter = std::ranges::mismatch(numbers, expected).in1 - numbers.begin();
    steps.push_back(numbers[counter] - std::exchange(expected[counter], numbers[counter]));
    if (numbers != expected) {
      throw InputError(
          fmt::format("{}: more than one number varies in the names, as in {}; give each channel, time or "
                      "scan a folder, with one number for the slice",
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
