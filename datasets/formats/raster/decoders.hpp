// The decoder of each format, and what several of them share.
#pragma once

#include "datasets/formats/raster/raster.hpp"

namespace reprise {

std::unique_ptr<Decoder> bmp_decoder(const Path& path);
std::unique_ptr<Decoder> jpeg_decoder(const Path& path);
std::unique_ptr<Decoder> netpbm_decoder(const Path& path);
std::unique_ptr<Decoder> png_decoder(const Path& path);
std::unique_ptr<Decoder> tiff_decoder(const Path& path);
std::unique_ptr<Decoder> webp_decoder(const Path& path);

/// The note for a photograph, and the cause for which a volume is refused.
constexpr const char* first_frame_note = "is an animation; only the first frame is used";
constexpr const char* animation_cause = "is an animation, whose frames are not read as slices; ";

/// Sample number `index` in a row of samples of up to 32 bits, packed with the highest bit first.
inline std::uint32_t packed_sample(const std::byte* row, std::size_t index, std::size_t bits) {
  const std::size_t end = (index + 1) * bits;
  std::uint64_t window = 0;
  for (std::size_t byte = index * bits / 8; 8 * byte < end; ++byte)
    window = window << 8U | std::to_integer<unsigned>(row[byte]);
  return window >> (-end % 8) & ((std::uint64_t{1} << bits) - 1);
}

}  // namespace reprise
