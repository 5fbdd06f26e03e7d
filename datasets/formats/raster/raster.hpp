// The samples of a picture, as its file stores them. Photographs and the slices of volumes are both made from
// these. Every failure is an InputError that names the file.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "datasets/formats/stored_type.hpp"
#include "datasets/picture_samples.hpp"
#include "support/files.hpp"

namespace reprise {

/// Pixels for each unit of length.
struct Resolution {
  double x = 0;  ///< 0 if the file does not say.
  double y = 0;
  std::string unit;
  bool operator==(const Resolution&) const = default;
};

/// One page of a file.
struct Raster {
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  int bits = 8;       ///< Of a sample in the file.
  StoredType stored;  ///< Of a sample once it is unpacked to whole bytes.
  Channels channels;
  double white = 255;  ///< The largest value that unsigned samples may have.
  bool zero_is_white = false;
  /// Red, green, blue and alpha for every label. If there are any, the first channel holds labels.
  std::vector<std::array<std::uint8_t, 4>> palette;
  int orientation = 1;  ///< EXIF's and TIFF's number, from 1 to 8.
  Resolution resolution;
  std::string description;  ///< TIFF's ImageDescription.

  /// Sets the depth of unsigned samples, and the type and the white that follow from it.
  void set_bits(int count);
  [[nodiscard]] std::int64_t pixels() const { return std::int64_t{width} * height; }
  /// The room that Decoder::read() needs.
  [[nodiscard]] std::size_t bytes() const { return pixels() * channels.count * size_of(stored.voxel_type()); }
  /// `samples` are what Decoder::read() wrote.
  [[nodiscard]] PictureSamples picture_of(const std::byte* samples) const;
};

/// An open file, at one of its pages. Only the header is read at first.
class Decoder {
 public:
  explicit Decoder(Path path) : path_(std::move(path)) {}
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  virtual ~Decoder() = default;

  [[nodiscard]] const Raster& page() const { return page_; }
  /// Moves to the next page that is not a thumbnail; false if there is none.
  bool next_page() {
    if (!skip_page()) return false;
    describe_page();
    return true;
  }
  /// The same, but that page is neither described nor checked, and cannot be read.
  virtual bool skip_page() { return false; }
  /// Says that only brightness is wanted. A format that stores it apart from colour then has a grey page.
  virtual void prefer_grey() {}

  /// Throws InputError if the length of the file shows that the page is not all there.
  virtual void require_room_for_page() const {}
  /// ImageJ and tifffile may describe one page of a stack, and store the others raw behind it. Returns a
  /// decoder of `count` such pages, or null if the file does not hold them.
  [[nodiscard]] virtual std::unique_ptr<Decoder> as_raw_pages(double /*count*/) const { return nullptr; }

  /// Writes the page's samples, pixel by pixel, in the type `page().stored.voxel_type()`. Call it once for a
  /// page. The orientation may be known only afterwards.
  void read(std::byte* samples);

  [[noreturn]] void fail(const std::string& cause) const;

  std::vector<std::string> notes;  ///< What was assumed, for the user to see.
  /// If the pages are only a part of the volume that the file holds, the cause and a way to convert it.
  std::string why_no_volume;

 protected:
  virtual void describe_page() {}
  /// The same as read(), but in the type `page().stored`.
  virtual void decode(std::byte* samples) = 0;
  /// Refuses a page that is empty or over the limit, so that its sizes cannot overflow.
  void require_page_limits() const;
  void note(const std::string& text) { notes.push_back(path_.string() + ": " + text); }

  Path path_;
  Raster page_;
};

/// A decoder for PNG, JPEG, TIFF, WebP, BMP or Netpbm, known by its first bytes. Null for any other file.
std::unique_ptr<Decoder> find_decoder(const Path& path);
/// The same, but it refuses any other file, by the name of its format where that is known.
std::unique_ptr<Decoder> open_decoder(const Path& path);

/// Whether a file in a folder is meant as a picture. Formats that are not read count too, so that such a file
/// is named and not passed over.
bool is_named_as_a_picture(const Path& path);
/// The same, and also for raw files and other formats that hold photographs but may lie beside slices.
bool is_named_as_a_photograph(const Path& path);

}  // namespace reprise
