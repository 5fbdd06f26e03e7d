#include "variants/minkowski/io/scale.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reprise/errors.hpp"

namespace reprise::minkowski {
namespace {

std::string size_in_words(const Spacing& sides, const std::string& unit) {
  return fmt::format("{:.10g}{}{}", fmt::join(sides, " x "), unit.empty() ? "" : " ", unit);
}

Scale scale_from_file(const Path& file, const VoxelSize& stated, const std::string& unit) {
  const auto refuse = [&](const std::string& cause) {
    throw InputError(fmt::format("{}: its voxel size is {}, but {}", file.string(),
                                 size_in_words(stated.sides, stated.unit), cause));
  };
  if (stated.sheared)
    refuse("its axes are not at right angles; resample it, or give a spacing to measure it as if they were");
  if (!stated.other_pixel.empty())
    refuse("a pixel is " + stated.other_pixel + "; resample the slices, or give a spacing for all of them");
  Scale scale{stated.sides, unit.empty() ? stated.unit : unit, Scale::Source::File};
  if (const auto factor = stated.unit.empty() ? 1 : unit_factor(stated.unit, scale.unit); !factor) {
    refuse("that cannot be converted to " + unit);
  } else if (*factor != 1) {
    for (double& side : scale.spacing) side = round_to_digits(side * *factor, 15);
  }
  try {
    static_cast<void>(Measures(scale.spacing));
  } catch (const InputError& error) {
    refuse(error.what());
  }
  if (stated.depth_assumed) {
    const std::string cause =
        stated.unused_depth.empty()
            ? "gives no distance between its slices"
            : "its step of " + stated.unused_depth + " between slices cannot be put in the unit of x";
    scale.notes.push_back(
        fmt::format("{}: {}, so a voxel is taken to be as deep as it is wide", file.string(), cause));
  }
  return scale;
}

}  // namespace

const char* Scale::source_name() const {
  return std::array{"default", "file", "option"}.at(static_cast<std::size_t>(source));
}

std::string Scale::in_words() const {
  return size_in_words(spacing, unit) +
         std::array{", by default", ", from the file", ", as given"}.at(static_cast<std::size_t>(source));
}

Scale choose_scale(const Path& file, const std::optional<VoxelSize>& stated,
                   const std::optional<Spacing>& given, const std::string& unit) {
  const std::string name = unit_name(unit);
  if (given) {
    Scale scale{*given, name, Scale::Source::Option};
    if (stated)
      scale.notes.push_back(fmt::format("{}: its own voxel size, {}, is not used", file.string(),
                                        size_in_words(stated->sides, stated->unit)));
    return scale;
  }
  if (stated) return scale_from_file(file, *stated, name);
  if (!name.empty())
    throw InputError(file.string() + ": gives no voxel size that can be used, so --unit needs --spacing");
  return {};
}

}  // namespace reprise::minkowski
