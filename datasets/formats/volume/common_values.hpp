// Programs that shrink files give each slice the fewest bits and a palette of its own. A stored value then
// means one thing in one slice and another in the next, and only the colours are common to them.
#pragma once

#include <span>

#include "datasets/formats/volume/slice_file.hpp"

namespace reprise {

/// Gives the slices of a volume values that mean the same in all of them.
class CommonValues {
 public:
  void add(const Raster& page);
  /// Decides, once every page is added. If palettes in colour disagree, it reads the slices to see which
  /// colours they use. Throws InputError if those cannot be numbered.
  void settle(std::span<const SliceFile> files, const Path& source);

  /// What the values are, for the user. It is empty if they are the stored ones and no labels.
  [[nodiscard]] std::string note() const;
  /// Turns a page's values into the volume's, in place. There must be room for those.
  void convert(const Raster& page, std::byte* values) const;

 private:
  using Colour = std::uint32_t;  // As 0xRRGGBB.
  enum class Meaning : char { Stored, Shades, Colours };

  void settle_by_use(std::span<const SliceFile> files);

  Meaning meaning_ = Meaning::Stored;
  std::array<std::optional<Colour>, 256> shown_;  // For each stored value.
  std::vector<Colour> labels_{0};                 // The colour of each label, if the meaning is Colours.
  bool coloured_ = false;
  bool differ_ = false;
  bool relabelled_ = false;
  bool has_bytes_ = false;
  bool has_deeper_ = false;
};

}  // namespace reprise
