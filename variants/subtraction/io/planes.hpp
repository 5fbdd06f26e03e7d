// The planes that go with an image: which of its pixels are bad, and how noisy each is.
#pragma once

#include <optional>

#include "datasets/formats/fits.hpp"

namespace reprise::subtraction {

/// What the values of a plane are.
enum class PlaneKind : char { Quality, Deviation, Variance, InverseVariance, Weight };

struct CompanionPlane {
  Path name;  ///< Such as "new.fits[2]".
  std::string title;
  PlaneKind kind = PlaneKind::Quality;
};

struct CompanionPlanes {
  std::optional<CompanionPlane> quality;
  std::optional<CompanionPlane> noise;
};

/// The extensions of the image's own file that belong to it, by their usual names.
CompanionPlanes find_companion_planes(const Path& name, const FitsReader& image);

/// A mask that the user gave. Any pixel that is not 0 is bad, and keeps its own low bits.
HostArray<std::uint16_t> read_mask(const FitsReader& file);

/// A quality plane, in which some observatories also set bits that are only remarks.
HostArray<std::uint16_t> read_quality(const FitsReader& file);

/// The standard deviations that a plane of this kind gives. They are only relative for a weight, and NaN
/// where there is no data.
HostArray<float> read_deviations(const FitsReader& file, PlaneKind kind);

}  // namespace reprise::subtraction
