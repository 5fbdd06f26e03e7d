// Most vectors have no bright pixel and cost one comparison, so these are bound by memory.
#include "variants/subtraction/survey/simd_screens.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "variants/subtraction/survey/simd_screens.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace reprise::subtraction::simd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

struct AnyPixel {
  template <class Tag, class Mask>
  HWY_INLINE Mask narrow(Tag /*tag*/, const float* /*pixel*/, hn::Vec<Tag> /*level*/, Mask bright) const {
    return bright;
  }
};

struct Summits {
  template <class Tag, class Mask>
  HWY_INLINE Mask narrow(Tag tag, const float* pixel, hn::Vec<Tag> /*level*/, Mask passes) const {
    const auto own = hn::LoadU(tag, pixel);
    for (const std::ptrdiff_t step : {std::ptrdiff_t{1}, pitch - 1, pitch, pitch + 1}) {
      passes = hn::AndNot(hn::Gt(hn::LoadU(tag, pixel + step), own), passes);
      passes = hn::AndNot(hn::Gt(hn::LoadU(tag, pixel - step), own), passes);
    }
    return passes;
  }

  std::ptrdiff_t pitch;
};

struct PossibleHits {
  template <class Tag, class Mask>
  HWY_INLINE Mask narrow(Tag tag, const float* pixel, hn::Vec<Tag> level, Mask bright) const {
    const auto own = hn::LoadU(tag, pixel);
    const auto light = hn::Sub(own, level);
    const auto half = hn::Set(tag, 0.5F);
    const auto rounding = hn::Mul(hn::Set(tag, 2e-6F), hn::Add(hn::Abs(own), hn::Abs(level)));
    const auto margin = hn::Sub(hn::Set(tag, screen.margin), rounding);
    auto is_spike = hn::FirstN(tag, 0);
    for (const auto [offset, least] : {Glance{1, screen.beside}, Glance{pitch, screen.beside},
                                       Glance{pitch - 1, screen.beside * screen.beside},
                                       Glance{pitch + 1, screen.beside * screen.beside}}) {
      const auto sides =
          hn::MulSub(half, hn::Add(hn::LoadU(tag, pixel + offset), hn::LoadU(tag, pixel - offset)), level);
      is_spike = hn::Or(is_spike, hn::Gt(hn::MulSub(hn::Set(tag, least), light, sides), margin));
    }
    const auto is_under_across =
        hn::Or(hn::Lt(own, hn::LoadU(tag, pixel - 1)), hn::Lt(own, hn::LoadU(tag, pixel + 1)));
    const auto is_under_down =
        hn::Or(hn::Lt(own, hn::LoadU(tag, pixel - pitch)), hn::Lt(own, hn::LoadU(tag, pixel + pitch)));
    const auto on_ridge = hn::AndNot(hn::And(is_under_across, is_under_down), bright);
    if (hn::AllFalse(tag, on_ridge)) return hn::And(bright, is_spike);

    const auto noise = hn::Sub(hn::Sqrt(hn::MulAdd(hn::Set(tag, screen.variance_per_light), light,
                                                   hn::Set(tag, screen.sky_variance))),
                               rounding);
    const auto of_mean = hn::Set(tag, (screen.tilt + 1 / screen.tilt) / 2);
    const auto of_gap = hn::Set(tag, (screen.tilt - 1 / screen.tilt) / 4);
    auto lacks_light = hn::FirstN(tag, 0);
    for (const auto [offset, least] : screen.glances) {
      const auto ahead = hn::LoadU(tag, pixel + offset);
      const auto behind = hn::LoadU(tag, pixel - offset);
      const auto sides = hn::MulSub(half, hn::Add(ahead, behind), level);
      const auto tilted = hn::NegMulAdd(of_gap, hn::Abs(hn::Sub(ahead, behind)), hn::Mul(of_mean, sides));
      lacks_light =
          hn::Or(lacks_light, hn::Gt(hn::MulSub(hn::Set(tag, least), light, hn::Min(sides, tilted)), noise));
    }
    return hn::Or(hn::And(bright, is_spike), hn::And(on_ridge, lacks_light));
  }

  std::ptrdiff_t pitch;
  const HitScreen& screen;
};

// Takes the whole vectors from column `x` on, and moves `x` past them.
template <class Tag, class Test>
HWY_INLINE int* list_with(Tag tag, const ScannedRow& row, const Test& test, int& x, int* places) {
  constexpr int lanes = hn::MaxLanes(Tag{});
  const auto height = hn::Set(tag, row.height);
  for (; x + lanes <= row.columns.last; x += lanes) {
    __builtin_prefetch(row.coming + x, 0, 2);
    const auto level = hn::LoadU(tag, row.levels + x);
    const auto bright = hn::Gt(hn::LoadU(tag, row.pixels + x), hn::Add(level, height));
    if (hn::AllFalse(tag, bright)) continue;
    std::uint8_t bytes[8] = {};
    hn::StoreMaskBits(tag, test.narrow(tag, row.pixels + x, level, bright), bytes);
    for (unsigned bits = bytes[0] | unsigned{bytes[1]} << 8U; bits != 0; bits &= bits - 1)
      *places++ = x + static_cast<int>(hwy::Num0BitsBelowLS1Bit_Nonzero32(bits));
  }
  return places;
}

template <class Test>
HWY_INLINE int list_passing(const ScannedRow row, const Test& test, int* places) {
  int x = row.columns.first;
  int* const rest = list_with(hn::CappedTag<float, 16>{}, row, test, x, places);
  return static_cast<int>(list_with(hn::CappedTag<float, 1>{}, row, test, x, rest) - places);
}

int bright_of_row(const ScannedRow& row, int* places) { return list_passing(row, AnyPixel{}, places); }
int summits_of_row(const ScannedRow& row, int* places) {
  return list_passing(row, Summits{row.pitch}, places);
}
int possible_hits_of_row(const ScannedRow& row, const HitScreen& screen, int* places) {
  return list_passing(row, PossibleHits{row.pitch, screen}, places);
}

}  // namespace reprise::subtraction::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reprise::subtraction::simd {

HWY_EXPORT(bright_of_row);
HWY_EXPORT(summits_of_row);
HWY_EXPORT(possible_hits_of_row);

int list_bright(const ScannedRow& row, int* places) {
  return HWY_DYNAMIC_DISPATCH(bright_of_row)(row, places);
}
int list_summits(const ScannedRow& row, int* places) {
  return HWY_DYNAMIC_DISPATCH(summits_of_row)(row, places);
}
int list_possible_hits(const ScannedRow& row, const HitScreen& screen, int* places) {
  return HWY_DYNAMIC_DISPATCH(possible_hits_of_row)(row, screen, places);
}

}  // namespace reprise::subtraction::simd
#endif
