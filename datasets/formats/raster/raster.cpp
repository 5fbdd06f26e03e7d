#include "datasets/formats/raster/raster.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "datasets/formats/binary_header.hpp"
#include "datasets/formats/other_formats.hpp"
#include "datasets/formats/raster/decoders.hpp"
#include "reprise/errors.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

bool is_shown_with_ending(const Path& path, const char* endings) {
  return std::ranges::count(split(endings, " "), lower_case(path.extension())) > 0 &&
         !path.filename().string().starts_with('.');
}

}  // namespace

void Raster::set_bits(int count) {
  bits = count;
  stored = {'u', static_cast<int>(std::bit_ceil(static_cast<unsigned>(count + 7) / 8))};
  white = std::exp2(count) - 1;
}

PictureSamples Raster::picture_of(const std::byte* samples) const {
  return {.data = samples,
          .type = stored.voxel_type(),
          .kind = stored.kind,
          .width = static_cast<int>(width),
          .height = static_cast<int>(height),
          .channels = channels,
          .white = white,
          .zero_is_white = zero_is_white,
          .palette = palette};
}

void Decoder::read(std::byte* samples) {
  decode(samples);
  page_.stored.convert_in_place(samples, page_.pixels() * page_.channels.count);
}

void Decoder::fail(const std::string& cause) const { throw InputError(path_.string() + ": " + cause); }

void Decoder::require_page_limits() const {
  const double samples = 1.0 * page_.width * page_.height * page_.channels.count;
  if (samples == 0) fail("has no pixels");
  if (samples * page_.stored.bytes > 0x1p33 || std::max(page_.width, page_.height) > largest_volume_side)
    fail("has a page over the limits of 8 GiB and 2^30 pixels a side");
}

std::unique_ptr<Decoder> find_decoder(const Path& path) {
  require_readable(path);
  const BinaryHeader start{read_start(path, 18)};
  if (start.bytes.empty()) throw InputError(path.string() + ": the file is empty");
  // First, as a camera's raw file and DICOM may both start as TIFF does.
  refuse_other_format(path);
  if (start.has(0, "\x89PNG")) return png_decoder(path);
  if (start.has(0, "\xFF\xD8")) return jpeg_decoder(path);
  if (start.has(0, "II") || start.has(0, "MM")) return tiff_decoder(path);
  if (start.has(0, "RIFF") && start.has(8, "WEBP")) return webp_decoder(path);
  if (start.has(0, "BM")) return bmp_decoder(path);
  if (start.has(0, "P") && start.at<char>(1) >= '1' && start.at<char>(1) <= '6') return netpbm_decoder(path);
  return nullptr;
}

std::unique_ptr<Decoder> open_decoder(const Path& path) {
  auto decoder = find_decoder(path);
  if (!decoder) refuse_array_format(path);
  if (!decoder)
    throw InputError(path.string() +
                     ": is not PNG, JPEG, TIFF, WebP, BMP, PBM, PGM or PPM; convert it to one of them");
  return decoder;
}

bool is_named_as_a_picture(const Path& path) {
  return is_shown_with_ending(path,
                              ".png .jpg .jpeg .jpe .jfif .tif .tiff .pgm .ppm .pnm .pbm .bmp .webp "
                              ".gif .heic .heif .avif .jp2 .jxl .dcm .ima");
}

bool is_named_as_a_photograph(const Path& path) {
  return is_named_as_a_picture(path) || is_shown_with_ending(path, camera_raw_endings) ||
         is_shown_with_ending(path, ".fits .fit .fts .pam .pfm .hdr .exr .psd .tga .ras");
}

}  // namespace reprise
