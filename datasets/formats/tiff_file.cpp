#include "datasets/formats/tiff_file.hpp"

#include <fmt/format.h>
#include <tiffio.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>

#include "reprise/errors.hpp"

namespace reprise {
namespace {

constexpr double largest_page_bytes = 0x1p33;

int keep_message(TIFF* /*file*/, void* text, const char* /*module*/, const char* format, va_list arguments) {
  std::array<char, 200> message{};
  if (std::vsnprintf(message.data(), message.size(), format, arguments) > 0)
    *static_cast<std::string*>(text) = message.data();
  return 1;
}

// Most warnings are harmless, as microscopes add private tags. These come from decoders that then invent
// pixels.
int keep_damage(TIFF* file, void* text, const char* module, const char* format, va_list arguments) {
  std::string message;
  keep_message(file, &message, module, format, arguments);
  for (const char* sign : {"Corrupt", "Premature", "Discarding", "Line length mismatch"}) {
    if (message.find(sign) != std::string::npos) *static_cast<std::string*>(text) = message;
  }
  return 1;
}

// The highest bit comes first.
std::uint16_t packed_sample(const std::byte* row, std::size_t index, std::size_t bits) {
  unsigned value = 0;
  for (std::size_t bit = index * bits; bit < (index + 1) * bits; ++bit)
    value = 2 * value + (std::to_integer<unsigned>(row[bit / 8] >> (7 - bit % 8)) & 1U);
  return value;
}

std::uint64_t size_of_readable(const Path& path) {
  require_readable(path);
  return std::filesystem::file_size(path);
}

}  // namespace

TiffFile::TiffFile(const Path& path) : path_(path), size_(size_of_readable(path)), file_(nullptr, TIFFClose) {
  const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(TIFFOpenOptionsAlloc(),
                                                                             TIFFOpenOptionsFree);
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), keep_message, &library_error_);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), keep_damage, &library_error_);
  file_.reset(
      TIFFOpenExt(path.c_str(), "rm", options.get()));  // "m": not mapped, so read pages leave memory.
  if (!file_) fail_as_damaged();
  if (is_thumbnail() && !next_page()) fail("holds only a thumbnail");
}

TiffFile::~TiffFile() = default;

void TiffFile::fail(const std::string& cause) const { throw InputError(path_.string() + ": " + cause); }

void TiffFile::fail_as_damaged() const {
  fail("cannot be read as TIFF; it may be truncated or damaged" +
       (library_error_.empty() ? "" : " (" + library_error_ + ")"));
}

template <class T>
T TiffFile::field(std::uint32_t tag) const {
  T value{};
  TIFFGetFieldDefaulted(file_.get(), tag, &value);
  return value;
}

bool TiffFile::is_thumbnail() const {
  return (field<std::uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0;
}

bool TiffFile::next_page() {
  while (TIFFLastDirectory(file_.get()) == 0) {
    if (TIFFReadDirectory(file_.get()) == 0) fail_as_damaged();
    if (!is_thumbnail()) return true;
  }
  return false;
}

bool TiffFile::is_grey() const {
  if (field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL) != 1) return false;
  if (field<std::uint16_t>(TIFFTAG_PHOTOMETRIC) != PHOTOMETRIC_PALETTE) return true;
  std::uint16_t* red = nullptr;
  std::uint16_t* green = nullptr;
  std::uint16_t* blue = nullptr;
  const unsigned bits = field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
  return bits <= 16 && TIFFGetField(file_.get(), TIFFTAG_COLORMAP, &red, &green, &blue) != 0 &&
         std::equal(red, red + (1U << bits), green) && std::equal(red, red + (1U << bits), blue);
}

TiffFile::Page TiffFile::page() const {
  if (!is_grey()) fail("is in colour, or has several channels; save one grey channel");
  const int bits = field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
  const auto format = field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
  const Page page{
      field<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
      field<std::uint32_t>(TIFFTAG_IMAGELENGTH),
      bits,
      {format == SAMPLEFORMAT_IEEEFP ? 'f' : (format == SAMPLEFORMAT_INT ? 'i' : 'u'), pieces(bits, 8)}};
  if (format > SAMPLEFORMAT_VOID || (bits != 1 && bits % 8 != 0) || !page.stored.is_supported())
    fail(fmt::format(
        "has {}-bit samples of a kind that is not read; save 8, 16 or 32-bit integers, or 32 or 64-bit reals",
        bits));
  require_whole(1.0 * page.width * page.height * page.stored.bytes);
  return page;
}

TiffFile::Colours TiffFile::colours() const {
  const auto photometric = field<std::uint16_t>(TIFFTAG_PHOTOMETRIC);
  Colours page{field<std::uint32_t>(TIFFTAG_IMAGEWIDTH), field<std::uint32_t>(TIFFTAG_IMAGELENGTH),
               field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE), field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL),
               photometric == PHOTOMETRIC_RGB};
  const auto format = field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
  if (page.bits > 16 || (format != SAMPLEFORMAT_UINT && format != SAMPLEFORMAT_VOID))
    fail("has samples with no fixed value for white; save unsigned integers of 8 or 16 bits");
  if (page.bits < 1) fail_as_damaged();
  if (page.rgb && page.channels < 3) fail("is marked as RGB, but has fewer than three channels");
  page.plain = photometric <= PHOTOMETRIC_RGB;
  require_whole(1.0 * page.width * page.height * page.channels * pieces(page.bits, 8));
  return page;
}

void TiffFile::require_whole(double page_bytes) const {
  if (field<std::uint32_t>(TIFFTAG_IMAGEDEPTH) > 1)
    fail("has pages that are themselves volumes; save a page for each slice");
  if (TIFFIsCODECConfigured(field<std::uint16_t>(TIFFTAG_COMPRESSION)) == 0)
    fail("has a compression that libtiff cannot undo");
  const bool tiled = TIFFIsTiled(file_.get()) != 0;
  if (std::max<double>(page_bytes, tiled ? static_cast<double>(TIFFTileSize64(file_.get())) : 0) >
      largest_page_bytes)
    fail("has a page over the limit of 8 GiB");
  const std::uint32_t parts = tiled ? TIFFNumberOfTiles(file_.get()) : TIFFNumberOfStrips(file_.get());
  for (std::uint32_t part = 0; part < parts; ++part) {
    const std::uint64_t bytes = TIFFGetStrileByteCount(file_.get(), part);
    if (bytes == 0 || bytes > size_ || TIFFGetStrileOffset(file_.get(), part) > size_ - bytes)
      fail("the file is truncated");
  }
}

void TiffFile::read(std::byte* pixels) {
  static_cast<void>(page());
  read_channels(pixels);
}

void TiffFile::read_channels(std::byte* pixels) {
  library_error_.clear();
  const std::size_t width = field<std::uint32_t>(TIFFTAG_IMAGEWIDTH);
  const std::size_t height = field<std::uint32_t>(TIFFTAG_IMAGELENGTH);
  const std::size_t bits = field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
  const std::size_t channels = field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
  const std::size_t planes =
      field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? channels : 1;
  const std::size_t pixel_bytes = channels * pieces<std::size_t>(bits, 8);
  const std::size_t step = pixel_bytes / planes;
  const bool tiled = TIFFIsTiled(file_.get()) != 0;
  // A strip is a tile as wide as the page.
  const std::size_t across = tiled ? field<std::uint32_t>(TIFFTAG_TILEWIDTH) : width;
  const std::size_t down = tiled ? field<std::uint32_t>(TIFFTAG_TILELENGTH)
                                 : std::min<std::size_t>(field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP), height);
  const auto pitch = pieces<std::size_t>(across * bits * channels / planes, 8);
  HostArray<std::byte> tile(pitch * down);
  const auto copy_row = [&](const std::byte* from, std::byte* to, std::size_t columns) {
    if (bits % 8 != 0) {
      const std::size_t together = channels / planes;
      for (std::size_t k = 0; k < columns * together; ++k) {
        const std::uint16_t value = packed_sample(from, k, bits);
        std::memcpy(to + k / together * pixel_bytes + k % together * (step / together), &value,
                    step / together);
      }
    } else if (planes == 1) {
      std::memcpy(to, from, columns * step);
    } else {
      for (std::size_t x = 0; x < columns; ++x) std::memcpy(to + x * pixel_bytes, from + x * step, step);
    }
  };
  std::uint32_t number = 0;
  for (std::size_t plane = 0; plane < planes; ++plane) {
    for (std::size_t top = 0; top < height; top += down) {
      for (std::size_t left = 0; left < width; left += across) {
        const std::size_t rows = std::min(down, height - top);
        const auto decode = tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
        if (decode(file_.get(), number++, tile.data(), std::ssize(tile)) <
                static_cast<tmsize_t>(rows * pitch) ||
            !library_error_.empty())
          fail_as_damaged();
        for (std::size_t y = 0; y < rows; ++y)
          copy_row(&tile[y * pitch], pixels + ((top + y) * width + left) * pixel_bytes + plane * step,
                   std::min(across, width - left));
      }
    }
  }
}

void TiffFile::read_as_shown(std::uint32_t* pixels) {
  library_error_.clear();
  // Asking for the file's own orientation leaves the rows as they are stored.
  if (TIFFReadRGBAImageOriented(file_.get(), field<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
                                field<std::uint32_t>(TIFFTAG_IMAGELENGTH), pixels,
                                field<std::uint16_t>(TIFFTAG_ORIENTATION), /*stop_on_error=*/1) == 0 ||
      !library_error_.empty())
    fail_as_damaged();
}

std::string TiffFile::description() const {
  const char* text = field<const char*>(TIFFTAG_IMAGEDESCRIPTION);
  return text != nullptr ? text : "";
}

bool TiffFile::shows_zero_as_white() const {
  std::uint16_t photometric = PHOTOMETRIC_MINISBLACK;
  TIFFGetField(file_.get(), TIFFTAG_PHOTOMETRIC, &photometric);
  std::array<std::uint16_t*, 3> palette{};
  if (TIFFGetField(file_.get(), TIFFTAG_COLORMAP, palette.data(), &palette[1], &palette[2]) != 0)
    return palette[0][0] > palette[0][1];
  return photometric == PHOTOMETRIC_MINISWHITE;
}

std::optional<RawFormat> TiffFile::raw_format() const {
  Page shape = page();
  if (field<std::uint16_t>(TIFFTAG_COMPRESSION) != COMPRESSION_NONE || TIFFIsTiled(file_.get()) != 0 ||
      shape.bits == 1)
    return std::nullopt;
  shape.stored.big_endian = TIFFIsBigEndian(file_.get()) != 0;
  return RawFormat{checked_extent(shape.width, shape.height, 1, path_), shape.stored,
                   TIFFGetStrileOffset(file_.get(), 0)};
}

}  // namespace reprise
