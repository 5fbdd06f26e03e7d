// TIFF and BigTIFF, through libtiff.
#include <fmt/format.h>
#include <tiffio.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <fstream>

#include "datasets/formats/other_formats.hpp"
#include "datasets/formats/raster/decoders.hpp"

namespace reprise {
namespace {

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

// Pages of one kind that follow each other in a file, with nothing between them.
class RawPages final : public Decoder {
 public:
  RawPages(const Path& path, const Raster& page, std::uint64_t offset, std::int64_t count)
      : Decoder(path), file_(path, std::ios::binary), offset_(offset), left_(count) {
    page_ = page;
  }

  bool skip_page() override {
    offset_ += page_bytes();
    page_.description.clear();
    return --left_ > 0;
  }

 private:
  [[nodiscard]] std::int64_t page_bytes() const {
    return page_.pixels() * page_.channels.count * page_.stored.bytes;
  }

  void decode(std::byte* samples) override {
    if (!file_.seekg(offset_).read(reinterpret_cast<char*>(samples), page_bytes()))
      fail("the file is truncated");
  }

  std::ifstream file_;
  std::int64_t offset_;
  std::int64_t left_;
};

class TiffDecoder final : public Decoder {
 public:
  explicit TiffDecoder(const Path& path) : Decoder(path), size_(std::filesystem::file_size(path)) {
    const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(TIFFOpenOptionsAlloc(),
                                                                               TIFFOpenOptionsFree);
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), keep_message, &library_error_);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), keep_damage, &library_error_);
    // With "m" the file is not mapped, so that pages leave memory once they are read.
    file_.reset(TIFFOpenExt(path.c_str(), "rm", options.get()));
    if (!file_) fail_as_damaged();
    name_makers_stack();
    if (is_thumbnail() && !skip_page()) fail("holds only a thumbnail");
    describe_page();
  }

  bool skip_page() override {
    while (TIFFLastDirectory(file_.get()) == 0) {
      if (TIFFReadDirectory(file_.get()) == 0) fail_as_damaged();
      if (!is_thumbnail()) return true;
    }
    return false;
  }

  [[nodiscard]] std::unique_ptr<Decoder> as_raw_pages(double count) const override {
    const std::uint64_t offset = TIFFGetStrileOffset(file_.get(), 0);
    const double bytes = count * page_.pixels() * page_.channels.count * page_.stored.bytes;
    if (field<std::uint16_t>(TIFFTAG_COMPRESSION) != COMPRESSION_NONE || is_tiled() || planes() > 1 ||
        rendered_ || inked_ || page_.bits != 8 * page_.stored.bytes || offset + bytes > size_)
      return nullptr;
    Raster page = page_;
    page.stored.big_endian = TIFFIsBigEndian(file_.get()) != 0;
    return std::make_unique<RawPages>(path_, page, offset, static_cast<std::int64_t>(count));
  }

 private:
  template <class T>
  [[nodiscard]] T field(std::uint32_t tag) const {
    T value{};
    TIFFGetFieldDefaulted(file_.get(), tag, &value);
    return value;
  }

  [[noreturn]] void fail_as_damaged() const {
    fail("cannot be read as TIFF; it may be truncated or damaged" +
         (library_error_.empty() ? "" : " (" + library_error_ + ")"));
  }

  [[nodiscard]] bool is_tiled() const { return TIFFIsTiled(file_.get()) != 0; }
  [[nodiscard]] bool is_thumbnail() const {
    return (field<std::uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0;
  }
  [[nodiscard]] std::size_t planes() const {
    return field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? samples_in_pixel() : 1;
  }
  [[nodiscard]] std::size_t samples_in_pixel() const { return field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL); }

  // How many values a tag has that libtiff does not know.
  [[nodiscard]] std::uint32_t private_count(std::uint32_t tag) const {
    const TIFFField* const known = TIFFFindField(file_.get(), tag, TIFF_ANY);
    std::uint32_t count = 0;
    const void* values = nullptr;
    if (known != nullptr && TIFFFieldReadCount(known) == TIFF_VARIABLE2)
      TIFFGetField(file_.get(), tag, &count, &values);
    return count;
  }

  // These keep their planes, axes and voxel size in private tags. MetaMorph's has an entry for each plane.
  void name_makers_stack() {
    constexpr std::uint32_t metamorph_planes = 33629;
    constexpr std::uint32_t zeiss_information = 34412;
    if (private_count(metamorph_planes) > 1) {
      note("has several planes; only the first is used");
      why_no_volume = std::string("is MetaMorph's STK, which is not read as a volume; ") + with_bio_formats;
    } else if (private_count(zeiss_information) > 0) {
      why_no_volume = std::string("is Zeiss's LSM, which is not read as a volume; ") + with_bio_formats;
    }
  }

  [[nodiscard]] Channels::Alpha first_extra() const {
    std::uint16_t extras = 0;
    const std::uint16_t* kinds = nullptr;
    TIFFGetField(file_.get(), TIFFTAG_EXTRASAMPLES, &extras, &kinds);
    if (extras == 0 || kinds[0] == EXTRASAMPLE_UNSPECIFIED) return Channels::Alpha::None;
    return kinds[0] == EXTRASAMPLE_ASSOCALPHA ? Channels::Alpha::Premultiplied : Channels::Alpha::Straight;
  }

  void describe_page() override {
    page_ = {.width = field<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
             .height = field<std::uint32_t>(TIFFTAG_IMAGELENGTH),
             .orientation = std::clamp<int>(field<std::uint16_t>(TIFFTAG_ORIENTATION), 1, 8)};
    const auto unit = field<std::uint16_t>(TIFFTAG_RESOLUTIONUNIT);
    page_.resolution = {field<float>(TIFFTAG_XRESOLUTION), field<float>(TIFFTAG_YRESOLUTION),
                        unit == RESUNIT_INCH ? "inch" : (unit == RESUNIT_CENTIMETER ? "cm" : "")};
    if (const char* text = field<const char*>(TIFFTAG_IMAGEDESCRIPTION)) page_.description = text;
    std::uint16_t photometric = PHOTOMETRIC_MINISBLACK;
    TIFFGetField(file_.get(), TIFFTAG_PHOTOMETRIC, &photometric);
    inked_ = photometric == PHOTOMETRIC_SEPARATED && samples_in_pixel() == 5 &&
             first_extra() != Channels::Alpha::None;
    rendered_ = !inked_ && photometric > PHOTOMETRIC_MASK && samples_in_pixel() > 1;
    if (inked_) {
      describe_samples();
      if (page_.stored.kind != 'u' || page_.bits > 16)
        fail("is CMYK of a kind that is not read; save 8 or 16 bits");
      page_.channels = {4, true, first_extra(), true};
    } else if (rendered_) {
      page_.channels = {4, true, Channels::Alpha::Premultiplied, true};
    } else {
      describe_samples();
      describe_channels(photometric);
    }
    require_page_limits();
    require_whole();
  }

  void describe_samples() {
    const int bits = field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
    const auto format = field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
    page_.set_bits(bits);
    page_.stored.kind = format == SAMPLEFORMAT_IEEEFP ? 'f' : (format == SAMPLEFORMAT_INT ? 'i' : 'u');
    const bool packed = bits != 8 * page_.stored.bytes;
    if (format > SAMPLEFORMAT_VOID || bits == 0 || !page_.stored.is_supported() ||
        (packed && (bits > 32 || page_.stored.kind == 'f')))
      fail(fmt::format(
          "has {}-bit samples of a kind that is not read; save integers, or 16, 32 or 64-bit reals", bits));
  }

  void describe_channels(int photometric) {
    page_.channels = {.count = field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL),
                      .rgb = photometric == PHOTOMETRIC_RGB,
                      .lossy = field<std::uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_JPEG};
    if (page_.channels.rgb && page_.channels.count < 3)
      fail("is marked as RGB, but has fewer than three channels");
    if (page_.channels.count > page_.channels.colours()) page_.channels.alpha = first_extra();
    page_.zero_is_white = photometric == PHOTOMETRIC_MINISWHITE;
    if (photometric == PHOTOMETRIC_PALETTE && page_.stored.kind == 'u' && page_.bits <= 16) take_palette();
  }

  void take_palette() {
    std::array<const std::uint16_t*, 3> colours{};
    if (TIFFGetField(file_.get(), TIFFTAG_COLORMAP, colours.data(), &colours[1], &colours[2]) == 0) return;
    const std::size_t count = std::size_t{1} << page_.bits;
    // The standard has 16 bits for each colour, but some programs write 8.
    const bool deep = std::ranges::any_of(colours, [&](const std::uint16_t* values) {
      return *std::max_element(values, values + count) > 255;
    });
    page_.palette.assign(count, {0, 0, 0, 255});
    for (std::size_t k = 0; k < 3 * count; ++k)
      page_.palette[k / 3][k % 3] = colours[k % 3][k / 3] / (deep ? 256 : 1);
  }

  void require_whole() const {
    if (field<std::uint32_t>(TIFFTAG_IMAGEDEPTH) > 1)
      fail("has pages that are themselves volumes; save a page for each slice");
    if (TIFFIsCODECConfigured(field<std::uint16_t>(TIFFTAG_COMPRESSION)) == 0)
      fail("has a compression that libtiff cannot undo; save it with LZW or Deflate");
    if (is_tiled() && TIFFTileSize64(file_.get()) > std::uint64_t{1} << 33U)
      fail("has a tile over the limit of 8 GiB");
    const std::uint32_t parts = is_tiled() ? TIFFNumberOfTiles(file_.get()) : TIFFNumberOfStrips(file_.get());
    for (std::uint32_t part = 0; part < parts; ++part) {
      const std::uint64_t bytes = TIFFGetStrileByteCount(file_.get(), part);
      if (bytes == 0 || bytes > size_ || TIFFGetStrileOffset(file_.get(), part) > size_ - bytes)
        fail("the file is truncated");
    }
  }

  // Writes `count` samples of a row, `step` bytes apart.
  void unpack(const std::byte* from, std::size_t count, std::byte* to, std::size_t step) const {
    const std::size_t bits = page_.bits;
    const std::size_t bytes = page_.stored.bytes;
    if (bits == 8 * step) {
      std::memcpy(to, from, count * step);
      return;
    }
    const std::uint64_t sign = page_.stored.kind == 'i' ? std::uint64_t{1} << (bits - 1) : 0;
    for (std::size_t k = 0; k < count; ++k, to += step) {
      std::uint64_t value = 0;
      if (bits % 8 == 0) {
        std::memcpy(&value, from + k * bits / 8, bits / 8);  // libtiff has put these in our byte order.
      } else {
        value = packed_sample(from, k, bits);
      }
      value = (value ^ sign) - sign;
      std::memcpy(to, &value, bytes);
    }
  }

  void decode(std::byte* samples) override {
    library_error_.clear();
    if (inked_) {
      with_voxel_type(page_.stored.voxel_type(),
                      [&]<class T>(T) { decode_inks(reinterpret_cast<T*>(samples)); });
      return;
    }
    if (!rendered_) {
      decode_tiles(samples);
      return;
    }
    // Asking for the file's own orientation leaves the rows as they are stored.
    if (TIFFReadRGBAImageOriented(file_.get(), page_.width, page_.height,
                                  reinterpret_cast<std::uint32_t*>(samples), page_.orientation,
                                  /*stop_on_error=*/1) == 0 ||
        !library_error_.empty())
      fail_as_damaged();
  }

  template <class T>
  void decode_inks(T* rgba) {
    HostArray<T> inks(5 * page_.pixels());
    decode_tiles(reinterpret_cast<std::byte*>(inks.data()));
    for (std::int64_t k = 0; k < page_.pixels(); ++k, rgba += 4) {
      const T* const ink = &inks[5 * k];
      const double paper = page_.channels.alpha == Channels::Alpha::Premultiplied ? ink[4] : page_.white;
      const double unblackened = paper > ink[3] ? 1 - ink[3] / paper : 0;
      for (int colour = 0; colour < 3; ++colour)
        rgba[colour] = static_cast<T>(std::round(std::max(paper - ink[colour], 0.0) * unblackened));
      rgba[3] = ink[4];
    }
  }

  // A strip is a tile as wide as the page.
  void decode_tiles(std::byte* samples) {
    const std::size_t width = page_.width;
    const std::size_t height = page_.height;
    const std::size_t bytes = page_.stored.bytes;
    const std::size_t count = samples_in_pixel();
    const std::size_t together = count / planes();
    const std::size_t across = is_tiled() ? field<std::uint32_t>(TIFFTAG_TILEWIDTH) : width;
    const std::size_t down = is_tiled()
                                 ? field<std::uint32_t>(TIFFTAG_TILELENGTH)
                                 : std::min<std::size_t>(field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP), height);
    const std::size_t pitch = (across * together * page_.bits + 7) / 8;
    const std::size_t step = planes() * bytes;
    const auto read_tile = is_tiled() ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
    HostArray<std::byte> tile(pitch * down);
    std::uint32_t number = 0;
    for (std::size_t plane = 0; plane < planes(); ++plane) {
      for (std::size_t top = 0; top < height; top += down) {
        for (std::size_t left = 0; left < width; left += across) {
          const std::size_t rows = std::min(down, height - top);
          if (read_tile(file_.get(), number++, tile.data(), std::ssize(tile)) <
                  static_cast<tmsize_t>(rows * pitch) ||
              !library_error_.empty())
            fail_as_damaged();
          for (std::size_t y = 0; y < rows; ++y)
            unpack(&tile[y * pitch], std::min(across, width - left) * together,
                   samples + (((top + y) * width + left) * count + plane) * bytes, step);
        }
      }
    }
  }

  std::uint64_t size_;
  std::string library_error_;
  std::unique_ptr<TIFF, void (*)(TIFF*)> file_{nullptr, TIFFClose};
  bool rendered_ = false;  // The page is in YCbCr, CMYK or Lab, which libtiff turns into RGBA.
  bool inked_ = false;     // It is in CMYK with alpha, which libtiff would drop.
};

}  // namespace

std::unique_ptr<Decoder> tiff_decoder(const Path& path) { return std::make_unique<TiffDecoder>(path); }

}  // namespace reprise
