#include "datasets/usual_samples.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

namespace reprise {
namespace {

constexpr Extremes any_value{-HUGE_VAL, HUGE_VAL};

// Calls `visit(value, left, above)` for the visible colour samples within `limits`, of every `stride`th
// pixel. A neighbour that is no such sample is NaN.
template <class T, class Visit>
void visit_samples(const PictureSamples& picture, const T* samples, Extremes limits, std::int64_t stride,
                   Visit visit) {
  const int colours = picture.channels.colours();
  const bool has_alpha = picture.channels.alpha != Channels::Alpha::None;
  const auto at = [&](std::int64_t pixel, int colour) -> double {
    if (pixel < 0) return NAN;
    const T* const own = samples + pixel * picture.channels.count;
    const double value = own[colour];
    const bool is_hidden = has_alpha && own[colours] <= 0;
    return is_hidden || std::isinf(value) || value < limits.low || value > limits.high ? NAN : value;
  };
  for (std::int64_t pixel = 0; pixel < picture.pixels(); pixel += stride) {
    for (int colour = 0; colour < colours; ++colour) {
      if (const double value = at(pixel, colour); !std::isnan(value))
        visit(value, at(pixel - 1, colour), at(pixel - picture.width, colour));
    }
  }
}

// Hot and dead pixels stand alone, so a value counts only if the next pixel, along a row or a column, goes as
// far. If more than a few pixels would be passed over so, they are the picture's own.
template <class T>
Extremes extremes_of(const PictureSamples& picture, const T* samples, Extremes limits) {
  Extremes all;
  Extremes paired;
  visit_samples(picture, samples, limits, 1, [&](double value, double left, double above) {
    all = {std::min(all.low, value), std::max(all.high, value)};
    for (const double other : {left, above}) {
      if (std::isnan(other)) continue;
      paired = {std::min(paired.low, std::max(value, other)), std::max(paired.high, std::min(value, other))};
    }
  });
  std::int64_t lone = 0;
  visit_samples(picture, samples, limits, 1, [&](double value, double /*left*/, double /*above*/) {
    lone += value < paired.low || value > paired.high ? 1 : 0;
  });
  return lone <= picture.pixels() / 200 && paired.low < paired.high ? paired : all;
}

// The values of some of the pixels, in order.
struct Distribution {
  std::vector<double> values;
  double grain = 0;  // The median difference between neighbours.

  [[nodiscard]] std::size_t rank(double share) const {
    return static_cast<std::size_t>(share * values.size());
  }
  [[nodiscard]] Extremes less(double share) const {
    return {values[rank(share)], values[values.size() - 1 - rank(share)]};
  }
  // In pure noise, the grain is 0.7 of the distance between the quartiles. Without noise, the far tails of
  // stars are smooth, but they are flat too if they would all be shown as one grey.
  [[nodiscard]] bool is_mostly_flat() const {
    return less(0.25).span() <= std::max(2 * grain, less(0.01).span() / 256);
  }
  // Noise alone spans about ten grains.
  [[nodiscard]] bool shows_something(Extremes part) const {
    return !is_mostly_flat() || part.span() > 32 * grain;
  }
};

template <class T>
Distribution distribution_of(const PictureSamples& picture, const T* samples, Extremes limits) {
  // A stride with a factor of the width would keep to some columns.
  std::int64_t stride = picture.pixels() / (1 << 17) + 1;
  while (std::gcd(stride, std::int64_t{picture.width}) > 1) ++stride;
  Distribution found;
  std::vector<double> differences;
  visit_samples(picture, samples, limits, stride, [&](double value, double left, double /*above*/) {
    found.values.push_back(value);
    if (!std::isnan(left)) differences.push_back(std::abs(value - left));
  });
  std::ranges::sort(found.values);
  const auto middle = differences.begin() + std::ssize(differences) / 2;
  std::ranges::nth_element(differences, middle);
  if (!differences.empty()) found.grain = *middle;
  return found;
}

// A mark for missing data may fill much of the picture, but it is one value, far from many others. Returns
// limits that leave out such a value at either end.
Extremes limits_without_marks(const Distribution& found) {
  constexpr std::size_t many = 32;
  std::vector<double> distinct;
  std::ranges::unique_copy(found.values, std::back_inserter(distinct));
  if (distinct.size() < many) return any_value;
  const Extremes inner{distinct[1], distinct[distinct.size() - 2]};
  const double reach =
      2 * (distinct[distinct.size() - 2 - distinct.size() / 100] - distinct[1 + distinct.size() / 100]);
  return {distinct.front() < inner.low - reach ? inner.low - reach : -HUGE_VAL,
          distinct.back() > inner.high + reach ? inner.high + reach : HUGE_VAL};
}

// Real highlights and shadows trail off from the bulk. Returns limits at the first wide gap on either side of
// it.
Extremes limits_at_gaps(const Distribution& found) {
  // As a share of the span so far. The few pixels of a star rise in large steps.
  const double widest_gap = found.is_mostly_flat() ? 4 : 0.75;
  Extremes body = found.less(0.01);
  if (body.span() == 0) return any_value;
  for (const double value : found.values) {
    if (value > body.high && value - body.high <= widest_gap * body.span()) body.high = value;
  }
  for (std::size_t k = found.rank(0.01); k > 0; --k) {
    if (body.low - found.values[k - 1] <= widest_gap * body.span()) body.low = found.values[k - 1];
  }
  if (!found.shows_something(body)) return any_value;
  return {body.low - widest_gap * body.span(), body.high + widest_gap * body.span()};
}

template <class T>
UsualSamples usual_samples_of(const PictureSamples& picture, const T* samples) {
  Distribution found = distribution_of(picture, samples, any_value);
  if (found.values.empty()) return {.all = extremes_of(picture, samples, any_value)};
  Extremes unmarked = limits_without_marks(found);
  if (std::isfinite(unmarked.low) || std::isfinite(unmarked.high)) {
    if (Distribution rest = distribution_of(picture, samples, unmarked); rest.shows_something(rest.less(0))) {
      found = std::move(rest);
    } else {
      unmarked = any_value;
    }
  }
  const Extremes near = limits_at_gaps(found);
  UsualSamples usual{.all =
                         extremes_of(picture, samples,
                                     {std::max(near.low, unmarked.low), std::min(near.high, unmarked.high)})};
  if (!found.is_mostly_flat()) usual.bulk = found.less(0.01);
  return usual;
}

}  // namespace

UsualSamples find_usual_samples(const PictureSamples& picture) {
  return with_voxel_type(picture.type, [&]<class T>(T) {
    return usual_samples_of(picture, static_cast<const T*>(picture.data));
  });
}

}  // namespace reprise
