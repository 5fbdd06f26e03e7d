// FITS images, through CFITSIO. Every failure is an InputError that names the file.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "datasets/image.hpp"
#include "support/files.hpp"
#include "support/staged_file.hpp"

namespace reprise {

/// The cards that describe an observation, less those that describe how its pixels were stored.
struct FitsHeader {
  std::vector<std::string> cards;

  /// The value of `key`, without quotes.
  [[nodiscard]] std::optional<std::string> text(const std::string& key) const;
  /// Also reads a number that is written as a string.
  [[nodiscard]] std::optional<double> number(const std::string& key) const;
  /// The keys that match a regular expression as a whole. A long key is given without its "HIERARCH".
  [[nodiscard]] std::vector<std::string> keys_like(const std::string& pattern) const;

  /// Removes the cards of those keys.
  void remove(const std::string& pattern);
  /// Replaces the value of a key that is there, and keeps its comment.
  void set_number(const std::string& key, double value);
};

/// Whether a file, gzipped or not, opens with FITS's first key.
bool starts_as_fits(const Path& file);

/// A two-dimensional image in a file.
struct FitsExtension {
  int number = 0;  ///< The primary image is 0.
  std::string name;
  std::optional<long> version;
  long width = 0;
  long height = 0;
};

class FitsHandle;

/// The first two-dimensional image in a file, or the one that "name[2]", "name[SCI]" or "name[SCI,2]" picks.
/// It may have any BITPIX, scaling or compression, and further axes of length 1.
class FitsReader {
 public:
  /// A cube has up to three axes.
  enum class Kind : char { Image, Cube };

  explicit FitsReader(const Path& name, Kind kind = Kind::Image);
  FitsReader(const FitsReader&) = delete;
  FitsReader& operator=(const FitsReader&) = delete;
  ~FitsReader();

  [[nodiscard]] int width() const { return width_; }
  [[nodiscard]] int height() const { return height_; }
  [[nodiscard]] int depth() const { return depth_; }
  /// An extension's own cards, then those that it inherits from the primary header. It inherits if INHERIT is
  /// true, or if that key is absent and the primary header has no image of its own to describe.
  [[nodiscard]] FitsHeader header() const;
  /// The largest value that an image of integers can hold.
  [[nodiscard]] std::optional<double> largest_storable() const;
  /// Whether single precision holds every value that the file can store.
  [[nodiscard]] bool is_exact_in_float() const;
  /// Whether real values were rounded, and perhaps dithered, by tile compression.
  [[nodiscard]] bool is_quantised() const;
  /// The number of the extension that is read, and all the images in the file.
  [[nodiscard]] int extension() const;
  [[nodiscard]] std::vector<FitsExtension> images() const;
  /// Says which extension was taken, if there was a choice.
  [[nodiscard]] const std::string& choice() const { return choice_; }

  /// Fills `pixels` from pixel number `first` on, through CFITSIO on one thread. Undefined pixels become NaN.
  void read(std::span<float> pixels, std::int64_t first = 0) const;
  void read(std::span<double> pixels, std::int64_t first = 0) const;
  /// These give the same values for the whole image, sooner, on all threads.
  void read_whole(std::span<float> pixels) const;
  [[nodiscard]] Image<float> read() const;

 private:
  bool take_shape();
  void find_image();
  void require_whole() const;
  void decode_tiles(std::span<float> pixels) const;

  Path name_;
  std::unique_ptr<FitsHandle> file_;
  int width_ = 0;
  int height_ = 0;
  int depth_ = 1;
  Kind kind_;
  std::string choice_;
};

/// Real values stored as 16-bit integers: value = zero + scale * stored.
struct ShortScaling {
  double scale = 1;
  double zero = 0;
};

/// A FITS file that appears under its name only once it is whole. It is gzipped if that name ends in ".gz",
/// and tile-compressed without loss if it ends in ".fz".
class FitsWriter {
 public:
  explicit FitsWriter(const Path& destination);
  FitsWriter(const FitsWriter&) = delete;
  FitsWriter& operator=(const FitsWriter&) = delete;
  ~FitsWriter();

  /// Each of these starts a header and data unit. The pixels must stay alive until the next one, or close().
  void add_image(const Image<float>& image, const FitsHeader& header = {},
                 std::optional<ShortScaling> scaling = {});
  void add_image(const Image<std::uint16_t>& image, const FitsHeader& header = {});
  void add_empty_primary();
  void add_table(const std::string& name,
                 const std::vector<std::pair<std::string, std::vector<double>>>& columns);

  /// These replace any card of that key in the current header.
  void set(const std::string& key, const std::string& value, const std::string& comment = "");
  void set(const std::string& key, double value, const std::string& comment = "");
  void set(const std::string& key, float value, const std::string& comment = "");
  void set(const std::string& key, int value, const std::string& comment = "");
  void set_flag(const std::string& key, bool value, const std::string& comment = "");

  /// Both give the same bytes. Serial takes the pixels through CFITSIO, as HOTPANTS does.
  enum class Pace : char { Quick, Serial };

  /// Close all the files of a job before committing any, so that a full disk leaves none of them.
  void close(Pace pace = Pace::Quick);
  /// Whether a value beyond 16 bits was stored as the nearest limit. Ask after close().
  [[nodiscard]] bool clipped() const { return clipped_; }
  void commit() const { staged_.commit(); }

 private:
  struct Pixels {
    int type = 0;
    const void* data = nullptr;
    std::size_t count = 0;
    bool are_plain_floats = false;
  };

  void start_image(int bitpix, int width, int height, const FitsHeader& header, const Pixels& pixels);
  void write_pending_pixels();

  StagedFile staged_;
  std::unique_ptr<FitsHandle> file_;
  Pixels pending_;
  bool clipped_ = false;  // Written after the header, as a header that grew later would move them.
};

}  // namespace reprise
