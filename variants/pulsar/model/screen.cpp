#include "variants/pulsar/model/screen.hpp"

#include <cmath>

#include "variants/pulsar/model/significance.hpp"

namespace reprise::pulsar {
namespace {

// Whether about 99 in 100 groups of noise stay below this stage's limit.
bool is_useful(const SumPlan& plan, const Screen& screen, int number) {
  const int harmonics = plan.stages.at(number).harmonics;
  Moments bound;
  for (int term = 0; term < harmonics; ++term) {
    int width = 2 * screen.pool() - 1;
    if (!is_fractional(plan.algorithm)) {
      const Columns read = with_algorithm(plan.algorithm, [&](auto algorithm) {
        return columns_of<algorithm()>(term, {0, screen.group_size(number) - 1});
      });
      width = std::max(width, read.last + screen.pool());
    }
    bound.add_largest_of(width);
  }
  const double rounded_up = harmonics / 2.0;
  return screen.scale * (bound.mean + 2.7 * std::sqrt(bound.variance)) + rounded_up <
         screen.limits.at(number);
}

Screen screen_with(const SumPlan& plan, int shift) {
  Screen screen{.shift = shift};
  screen.pitch = round_up(pieces(plan.shape.columns, screen.pool()), Screen::tile) + 128;
  const float highest = std::ranges::max(plan.stages, {}, &Stage::threshold).threshold;
  screen.scale = Screen::largest_byte / highest;
  // The margin covers the rounding of 32 additions, and of each power's product with the scale.
  for (int number = 0; number < plan.count; ++number)
    screen.limits.at(number) = static_cast<int>(plan.stages.at(number).threshold * screen.scale * (1 - 1e-5));
  while (screen.useful_stages < plan.count && is_useful(plan, screen, screen.useful_stages))
    ++screen.useful_stages;
  return screen;
}

}  // namespace

Screen choose_screen(const SumPlan& plan) {
  const std::array screens{screen_with(plan, 2), screen_with(plan, 1), screen_with(plan, 0)};
  return std::ranges::max(screens, {}, &Screen::useful_stages);
}

}  // namespace reprise::pulsar
