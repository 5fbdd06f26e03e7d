#include "variants/subtraction/io/planes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "support/text.hpp"
#include "variants/subtraction/engine/exposure.hpp"

namespace reprise::subtraction {
namespace {

std::optional<PlaneKind> kind_of_plane(const std::string& title) {
  static const std::vector<std::pair<std::regex, PlaneKind>> kinds{
      {std::regex("(.*[_.])?(dq|dqmask|mask|msk|bpm|badpix|flags?|qual|quality)"), PlaneKind::Quality},
      {std::regex("(.*[_.])?(err|error|uncert|uncertainty|sigma|rms|noise|stddev)"), PlaneKind::Deviation},
      {std::regex("(.*[_.])?(var|variance)"), PlaneKind::Variance},
      {std::regex("(.*[_.])?(ivar|invvar)"), PlaneKind::InverseVariance},
      {std::regex("(.*[_.])?(wht|wgt|weight|wtmap)"), PlaneKind::Weight}};
  for (const auto& [pattern, kind] : kinds) {
    if (std::regex_match(lower_case(title), pattern)) return kind;
  }
  return std::nullopt;
}

// Calls `flag(value)` for each pixel, and returns what it gives. Only a band is held as doubles.
template <class Flag>
HostArray<std::uint16_t> map_flags(const FitsReader& file, Flag flag) {
  HostArray<std::uint16_t> mask(static_cast<std::size_t>(file.width()) * file.height());
  std::vector<double> values;
  for (std::size_t first = 0; first < mask.size(); first += values.size()) {
    values.resize(std::min<std::size_t>(mask.size() - first, 256 * file.width()));
    file.read(values, static_cast<std::int64_t>(first));
    std::ranges::transform(values, &mask[first],
                           [&](double value) { return static_cast<std::uint16_t>(flag(value)); });
  }
  return mask;
}

// The bits that mean a bad pixel, where not all do. Rubin's software names its bits in the header, and among
// them marks every detected source. JWST sums up its flags in the lowest bit.
std::optional<std::uint64_t> bad_bits_in(const FitsHeader& header) {
  if (header.text("TELESCOP") == "JWST") return 1;
  if (header.keys_like("MP_.*").empty()) return std::nullopt;
  std::uint64_t bad = 0;
  for (const std::string& key : header.keys_like("MP_(BAD|SAT|INTRP|CR|EDGE|NO_DATA)"))
    bad |= std::uint64_t{1} << static_cast<unsigned>(std::clamp(header.number(key).value_or(63), 0.0, 63.0));
  return bad;
}

}  // namespace

CompanionPlanes find_companion_planes(const Path& name, const FitsReader& image) {
  const std::vector<FitsExtension> extensions = image.images();
  const auto own = std::ranges::find(extensions, image.extension(), &FitsExtension::number);
  CompanionPlanes planes;
  if (own == extensions.end() || kind_of_plane(own->name)) return planes;
  // A mosaic ties planes to their image by EXTVER, or else by putting them straight after it.
  bool follows_it = true;
  for (auto other = own + 1; other != extensions.end(); ++other) {
    const std::optional<PlaneKind> kind = kind_of_plane(other->name);
    follows_it = follows_it && kind.has_value();
    const bool belongs = own->version && other->version ? own->version == other->version : follows_it;
    if (!kind || !belongs || other->width != image.width() || other->height != image.height()) continue;
    std::optional<CompanionPlane>& plane = kind == PlaneKind::Quality ? planes.quality : planes.noise;
    if (!plane)
      plane = {fmt::format("{}[{}]", split_file_part(name).file.string(), other->number), other->name, *kind};
  }
  return planes;
}

HostArray<std::uint16_t> read_mask(const FitsReader& file) { return map_flags(file, user_mask_flags); }

HostArray<std::uint16_t> read_quality(const FitsReader& file) {
  const std::optional<std::uint64_t> bad = bad_bits_in(file.header());
  std::size_t ones = 0;
  HostArray<std::uint16_t> mask = map_flags(file, [&](double value) {
    ones += value == 1 ? 1 : 0;
    return (bad ? (bits_of_flag(value) & *bad) != 0 : value != 0) ? bits::input_mask : 0;
  });
  // No usable image is nine tenths bad, so such a plane marks the good pixels with 1.
  if (!bad && 10 * ones > 9 * mask.size()) {
    for (std::uint16_t& flag : mask) flag ^= bits::input_mask;
  }
  return mask;
}

HostArray<float> read_deviations(const FitsReader& file, PlaneKind kind) {
  // Astropy's CCDData calls every kind of plane UNCERT.
  const std::string type = file.header().text("UTYPE").value_or("");
  if (type == "VarianceUncertainty") kind = PlaneKind::Variance;
  if (type == "InverseVariance") kind = PlaneKind::InverseVariance;
  HostArray<float> values = file.read().pixels;
  for (float& value : values) {
    if (kind == PlaneKind::Variance) value = std::sqrt(value);
    if (kind == PlaneKind::InverseVariance || kind == PlaneKind::Weight)
      value = value > 0 ? 1 / std::sqrt(value) : NAN;
  }
  return values;
}

}  // namespace reprise::subtraction
