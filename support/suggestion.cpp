#include "support/suggestion.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "support/text.hpp"

namespace reprise {
namespace {

// Letters added, dropped, replaced or exchanged with a neighbour.
std::size_t slips_between(const std::string& first, const std::string& second) {
  std::vector slips(first.size() + 1, std::vector<std::size_t>(second.size() + 1));
  for (std::size_t i = 0; i <= first.size(); ++i) {
    for (std::size_t j = 0; j <= second.size(); ++j) {
      slips[i][j] = i == 0 || j == 0
                        ? i + j
                        : std::min({slips[i - 1][j] + 1, slips[i][j - 1] + 1,
                                    slips[i - 1][j - 1] + (first[i - 1] == second[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && first[i - 1] == second[j - 2] && first[i - 2] == second[j - 1])
        slips[i][j] = std::min(slips[i][j], slips[i - 2][j - 2] + 1);
    }
  }
  return slips.back().back();
}

}  // namespace

std::string suggestion(const std::string& typed, const std::vector<std::string>& names) {
  const std::string word = lower_case(typed.substr(0, 100));
  const std::size_t most_slips = std::max<std::size_t>(word.size() / 3, 1);
  const auto distance = [&](const std::string& name) {
    const std::size_t slips = slips_between(word, lower_case(name));
    return word.size() > 3 && name.starts_with(word) ? std::min(slips, most_slips) : slips;
  };
  const auto nearest = std::ranges::min_element(names, {}, distance);
  return nearest != names.end() && distance(*nearest) <= most_slips ? "; did you mean '" + *nearest + "'?"
                                                                    : "";
}

std::string choices(const std::string& typed, const std::vector<std::string>& names) {
  const std::string nearest = suggestion(typed, names);
  if (names.empty()) return "; there are none";
  return fmt::format("{} are {}", nearest.empty() ? "; there" : nearest + " There", fmt::join(names, ", "));
}

}  // namespace reprise
