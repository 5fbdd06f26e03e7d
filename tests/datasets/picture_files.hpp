// Makes small files of pictures and volumes, byte by byte where a test needs a particular form.
#pragma once

#include <tiffio.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <memory>
#include <vector>

#include "support/files.hpp"

namespace reprise::test {

template <class T>
std::string packed(const std::vector<T>& values, bool big_endian = false) {
  std::string bytes;
  for (const T value : values) {
    auto own = std::bit_cast<std::array<char, sizeof(T)>>(value);
    if (big_endian) std::ranges::reverse(own);
    bytes.append(own.data(), own.size());
  }
  return bytes;
}

/// In zlib's wrapping.
inline std::string deflated(const std::string& bytes) {
  uLongf size = compressBound(bytes.size());
  std::string small(size, '\0');
  compress(reinterpret_cast<Bytef*>(small.data()), &size, reinterpret_cast<const Bytef*>(bytes.data()),
           bytes.size());
  return small.substr(0, size);
}

inline std::uint32_t crc_of(const std::string& bytes) {
  return crc32(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

inline std::string gzipped(const std::string& bytes) {
  const std::string wrapped = deflated(bytes);
  return "\x1f\x8b\x08" + std::string(7, '\0') + wrapped.substr(2, wrapped.size() - 6) +
         packed<std::uint32_t>({crc_of(bytes), static_cast<std::uint32_t>(bytes.size())});
}

inline std::string png_chunk(const std::string& name, const std::string& body) {
  return packed<int>({static_cast<int>(body.size())}, true) + name + body +
         packed<std::uint32_t>({crc_of(name + body)}, true);
}

struct PngPicture {
  int columns = 3;
  int rows = 2;
  char bits = 8;
  char type =
      0;  ///< PNG's number: 0 for grey, 2 for RGB, 3 for a palette, 4 and 6 for the first two with alpha.
  std::string samples;

  /// With further chunks before the pixels and after them.
  [[nodiscard]] std::string bytes(const std::string& before = "", const std::string& after = "") const {
    std::string lines;
    const std::size_t pitch = samples.size() / rows;
    for (int y = 0; y < rows; ++y) lines += '\0' + samples.substr(y * pitch, pitch);
    return "\x89PNG\r\n\x1a\n" +
           png_chunk("IHDR", packed<int>({columns, rows}, true) + std::string{bits, type, 0, 0, 0}) + before +
           png_chunk("IDAT", deflated(lines)) + after + png_chunk("IEND", "");
  }
};

struct BmpPicture {
  int columns = 3;
  int rows = 2;
  int depth = 8;
  int method = 0;
  int info_bytes = 40;
  std::string tables;  ///< The masks or the palette.
  std::string pixels;

  [[nodiscard]] std::string bytes() const {
    return "BM" +
           packed<int>({0, 0, 54 + static_cast<int>(tables.size()), info_bytes, columns, rows,
                        1 + 65536 * depth, method, 0, 3780, 3780, 0, 0}) +
           tables + pixels;
  }
};

struct TiffPages {
  int columns = 3;
  int rows = 2;
  int bits = 8;
  int format = SAMPLEFORMAT_UINT;
  int channels = 1;
  std::uint16_t alpha = EXTRASAMPLE_UNSPECIFIED;
  std::map<int, int> tags;
  std::string description;
  double resolution = 0;
  std::vector<std::uint16_t> red;  ///< Makes a palette, of reds.
  const char* mode = "w";
};

/// As many pages as `samples` fill.
inline void save_pages(const Path& path, TiffPages form, std::string samples) {
  const std::unique_ptr<TIFF, void (*)(TIFF*)> file(TIFFOpen(path.c_str(), form.mode), TIFFClose);
  form.tags.insert({{TIFFTAG_IMAGEWIDTH, form.columns},
                    {TIFFTAG_IMAGELENGTH, form.rows},
                    {TIFFTAG_BITSPERSAMPLE, form.bits},
                    {TIFFTAG_SAMPLEFORMAT, form.format},
                    {TIFFTAG_SAMPLESPERPIXEL, form.channels},
                    {TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG},
                    {TIFFTAG_PHOTOMETRIC, form.channels >= 3 ? PHOTOMETRIC_RGB
                                                             : (form.red.empty() ? PHOTOMETRIC_MINISBLACK
                                                                                 : PHOTOMETRIC_PALETTE)}});
  const std::size_t page_bytes = (form.columns * form.channels * form.bits + 7) / 8 * form.rows;
  const std::vector<std::uint16_t> none(form.red.size());
  for (std::size_t at = 0; at < samples.size(); at += page_bytes) {
    for (const auto& [tag, value] : form.tags) TIFFSetField(file.get(), tag, value);
    if (form.channels != 1 && form.channels != 3)
      TIFFSetField(file.get(), TIFFTAG_EXTRASAMPLES, 1, &form.alpha);
    if (!form.red.empty())
      TIFFSetField(file.get(), TIFFTAG_COLORMAP, form.red.data(), none.data(), none.data());
    if (at == 0 && !form.description.empty())
      TIFFSetField(file.get(), TIFFTAG_IMAGEDESCRIPTION, form.description.c_str());
    for (const int tag : {TIFFTAG_XRESOLUTION, TIFFTAG_YRESOLUTION}) {
      if (form.resolution > 0) TIFFSetField(file.get(), tag, form.resolution);
    }
    TIFFWriteEncodedStrip(file.get(), 0, &samples[at], static_cast<tmsize_t>(page_bytes));
    TIFFWriteDirectory(file.get());
  }
}

/// `words` sets further ones, which are numbered from 1.
inline std::string mrc_header(std::array<int, 3> sides, int mode, const std::map<int, int>& words = {},
                              bool big_endian = false) {
  std::vector<int> all{sides[0], sides[1], sides[2], mode};
  all.resize(256);
  for (const auto& [number, value] : words) all[number - 1] = value;
  return packed(all, big_endian).replace(208, 4, "MAP ");
}

}  // namespace reprise::test
