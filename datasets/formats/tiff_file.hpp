#pragma once

#include <memory>
#include <string>

#include "datasets/formats/volume_file.hpp"

struct tiff;

namespace reprise {

/// The pages of one TIFF or BigTIFF file, through libtiff. Every failure is an InputError that names it.
class TiffFile {
 public:
  struct Page {
    std::uint32_t width = 0;
    std::uint32_t height = 0;
    int bits = 0;
    StoredType stored;  ///< The type that read() gives. A page of single bits gives bytes.
    bool operator==(const Page&) const = default;
  };

  /// A page taken as a picture.
  struct Colours {
    std::uint32_t width = 0;
    std::uint32_t height = 0;
    int bits = 0;
    int channels = 0;
    bool rgb = false;
    bool plain = false;  ///< Grey or RGB, with no palette or other colour space to undo.
  };

  /// Starts at the first page.
  explicit TiffFile(const Path& path);
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;
  ~TiffFile();

  /// Moves to the next page that is not a thumbnail; false if there is none.
  bool next_page();
  /// Refuses a page that is in colour, or that the file does not hold whole.
  [[nodiscard]] Page page() const;
  void read(std::byte* pixels);

  /// Refuses samples that are signed, real or of more than 16 bits.
  [[nodiscard]] Colours colours() const;
  /// A plain page, with each pixel's channels together, and a sample in one byte or two.
  void read_channels(std::byte* pixels);
  /// Any page, as bytes of red, green, blue and alpha.
  void read_as_shown(std::uint32_t* pixels);

  [[nodiscard]] std::string description() const;
  [[nodiscard]] bool shows_zero_as_white() const;
  /// The page's pixels as raw bytes in the file; empty if they are compressed or tiled.
  [[nodiscard]] std::optional<RawFormat> raw_format() const;

  [[noreturn]] void fail(const std::string& cause) const;

 private:
  template <class T>
  [[nodiscard]] T field(std::uint32_t tag) const;
  void require_whole(double page_bytes) const;
  [[nodiscard]] bool is_grey() const;
  [[nodiscard]] bool is_thumbnail() const;
  [[noreturn]] void fail_as_damaged() const;

  Path path_;
  std::uint64_t size_;
  std::string library_error_;
  std::unique_ptr<tiff, void (*)(tiff*)> file_;
};

}  // namespace reprise
