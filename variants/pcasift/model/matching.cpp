#include "variants/pcasift/model/matching.hpp"

#include <algorithm>

namespace reprise::pcasift {

Matching::Input Matching::of(std::span<const Feature> first, std::span<const Feature> second) {
  Input input{HostArray<Descriptor>(first.size()), HostArray<Descriptor>(second.size())};
  std::ranges::transform(first, input.queries.begin(), &Feature::descriptor);
  std::ranges::transform(second, input.candidates.begin(), &Feature::descriptor);
  return input;
}

void Matching::run(Steps& steps, const Input& /*input*/, Output& /*output*/, Stages& stages) {
  steps.upload(stages);
  {
    const auto scope = stages.scope("search", steps.clock(stages));
    steps.search();
  }
  steps.download(stages);
}

std::vector<Match> Matching::Output::matches(double ratio) const {
  std::vector<Match> found;
  for (int k = 0; k < std::ssize(nearest); ++k) {
    const auto [best, next, place] = nearest[k];
    if (std::isfinite(next) && best < ratio * ratio * next)
      found.push_back({k, place, std::sqrt(best), std::sqrt(best / next)});
  }
  return found;
}

}  // namespace reprise::pcasift
