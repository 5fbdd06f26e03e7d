// BMP: a header, a palette or masks, and rows that usually run from the bottom up. The libraries for it that
// both Debian and conda-forge have are whole imaging toolkits, which would outweigh the rest of the bundle.
#include <fmt/format.h>

#include <bit>
#include <fstream>

#include "datasets/formats/binary_header.hpp"
#include "datasets/formats/raster/decoders.hpp"

namespace reprise {
namespace {

class BmpDecoder final : public Decoder {
 public:
  explicit BmpDecoder(const Path& path)
      : Decoder(path), header_{read_start(path, 2048)}, file_(path, std::ios::binary) {
    const auto info_bytes = header_.at<std::uint32_t>(14);
    const bool is_os2 = info_bytes == 12;
    if (header_.bytes.size() < 26) fail_as("the file is truncated");
    if (!is_os2 && (info_bytes < 40 || info_bytes > 124)) fail_as("its header is of no known version");
    const std::int64_t width = is_os2 ? header_.at<std::uint16_t>(18) : header_.at<std::int32_t>(18);
    const std::int64_t height = is_os2 ? header_.at<std::uint16_t>(20) : header_.at<std::int32_t>(22);
    page_.width = std::max<std::int64_t>(width, 0);
    page_.height = std::abs(height);
    top_down_ = height < 0;
    depth_ = header_.at<std::uint16_t>(is_os2 ? 24 : 28);
    const std::uint32_t method = is_os2 ? 0 : header_.at<std::uint32_t>(30);
    run_lengths_ = (method == 1 && depth_ == 8) || (method == 2 && depth_ == 4);
    const bool masked = (method == 3 || method == 6) && (depth_ == 16 || depth_ == 32);
    if (method != 0 && !run_lengths_ && !masked) fail_as("its compression is not read; convert it to PNG");
    if (depth_ > 32 || (!std::has_single_bit(depth_) && depth_ != 24)) fail_as("its depth is not valid");
    const auto first_pixel = header_.at<std::uint32_t>(10);
    if (depth_ <= 8) {
      take_palette(14 + info_bytes, first_pixel, is_os2 ? 3 : 4);
    } else {
      take_masks(masked, info_bytes >= 56 || method == 6);
    }
    if (!is_os2)
      page_.resolution = {1.0 * header_.at<std::int32_t>(38), 1.0 * header_.at<std::int32_t>(42), "m"};
    require_page_limits();
    if (!run_lengths_ && first_pixel + pitch() * page_.height > std::filesystem::file_size(path))
      fail_as("the file is truncated");
    if (run_lengths_)
      require_enough_runs(std::max(0.0, 1.0 * std::filesystem::file_size(path) - first_pixel));
    file_.seekg(first_pixel);
  }

 private:
  [[noreturn]] void fail_as(const std::string& cause) const { fail("cannot be read as BMP: " + cause); }

  // Two bytes give at most 255 pixels. Runs may pass over a blank part at no cost, but a header that leaves
  // more than a large picture to that is damaged.
  void require_enough_runs(double bytes) const {
    constexpr double most_passed_over = 4096.0 * 4096;
    if (page_.pixels() > bytes / 2 * 255 + most_passed_over)
      fail_as(fmt::format("its {} bytes of runs cannot fill {} x {} pixels; it is truncated or damaged",
                          bytes, page_.width, page_.height));
  }

  [[nodiscard]] std::size_t pitch() const { return (std::size_t{page_.width} * depth_ + 31) / 32 * 4; }

  [[nodiscard]] std::byte* row_in(std::byte* samples, std::size_t y) const {
    return samples + (top_down_ ? y : page_.height - 1 - y) * page_.width * page_.channels.count;
  }

  void take_palette(std::size_t at, std::size_t end, std::size_t step) {
    page_.set_bits(static_cast<int>(depth_));
    page_.palette.assign(std::size_t{1} << depth_, {0, 0, 0, 255});
    if (at + step > end) fail_as("it has no palette");
    for (std::size_t k = 0; k < page_.palette.size() && at + step <= end; ++k, at += step) {
      for (std::size_t colour = 0; colour < 3; ++colour)
        page_.palette[k][colour] = header_.at<std::uint8_t>(at + 2 - colour);
    }
  }

  void take_masks(bool stated, bool with_alpha) {
    masks_ = depth_ == 16 ? Masks{0x7c00, 0x3e0, 0x1f, 0} : Masks{0xff0000, 0xff00, 0xff, 0};
    for (std::size_t k = 0; stated && k < (with_alpha ? 4 : 3); ++k)
      masks_[k] = header_.at<std::uint32_t>(54 + 4 * k);
    if (masks_[0] == 0 || masks_[1] == 0 || masks_[2] == 0) fail_as("a colour has no bits");
    page_.channels = {3, true};
    if (masks_[3] != 0) page_.channels = {4, true, Channels::Alpha::Straight};
    page_.channels.lossy = depth_ == 16;
  }

  void decode(std::byte* samples) override {
    if (run_lengths_) {
      decode_runs(samples);
      return;
    }
    std::vector<std::byte> stored(pitch());
    for (std::size_t y = 0; y < page_.height; ++y) {
      take(stored.data(), stored.size());
      std::byte* next = row_in(samples, y);
      for (std::size_t x = 0; x < page_.width; ++x) {
        if (depth_ <= 8) {
          *next++ = static_cast<std::byte>(packed_sample(stored.data(), x, depth_));
          continue;
        }
        std::uint64_t pixel = 0;
        for (std::size_t k = 0; k < depth_ / 8; ++k)
          pixel |= std::to_integer<std::uint64_t>(stored[x * depth_ / 8 + k]) << 8 * k;
        for (int k = 0; k < page_.channels.count; ++k)
          *next++ = static_cast<std::byte>(((pixel & masks_[k]) * 255 + masks_[k] / 2) / masks_[k]);
      }
    }
    if (page_.channels.count == 4) mend_alpha(samples);
  }

  // Some programs declare alpha and leave it 0 throughout, which viewers show as opaque.
  void mend_alpha(std::byte* samples) const {
    for (std::int64_t k = 0; k < page_.pixels(); ++k) {
      if (samples[4 * k + 3] != std::byte{}) return;
    }
    for (std::int64_t k = 0; k < page_.pixels(); ++k) samples[4 * k + 3] = std::byte{255};
  }

  // Pairs of bytes: a count and the labels to repeat, or 0 and a command. Pixels that are passed over are 0.
  void decode_runs(std::byte* samples) {
    std::fill_n(samples, page_.bytes(), std::byte{});
    std::size_t x = 0;
    std::size_t y = 0;
    const auto put = [&](std::uint32_t label) {
      if (x < page_.width) row_in(samples, y)[x] = static_cast<std::byte>(label);
      ++x;
    };
    for (std::array<std::byte, 256> bytes{}; y < page_.height;) {
      take(bytes.data(), 2);
      const auto count = std::to_integer<std::size_t>(bytes[0]);
      const auto command = std::to_integer<std::size_t>(bytes[1]);
      if (count > 0) {
        for (std::size_t k = 0; k < count; ++k) put(packed_sample(&bytes[1], k % (8 / depth_), depth_));
      } else if (command == 0) {  // The end of a row.
        x = 0;
        ++y;
      } else if (command == 1) {  // The end of the picture.
        return;
      } else if (command == 2) {  // A jump.
        take(bytes.data(), 2);
        x += std::to_integer<std::size_t>(bytes[0]);
        y += std::to_integer<std::size_t>(bytes[1]);
      } else {  // That many labels, padded to an even number of bytes.
        take(bytes.data(), (command * depth_ + 15) / 16 * 2);
        for (std::size_t k = 0; k < command; ++k) put(packed_sample(bytes.data(), k, depth_));
      }
    }
  }

  void take(std::byte* bytes, std::size_t count) {
    if (!file_.read(reinterpret_cast<char*>(bytes), static_cast<std::streamsize>(count)))
      fail_as("the file is truncated");
  }

  using Masks = std::array<std::uint32_t, 4>;  // The bits of red, green, blue and alpha in a pixel.

  BinaryHeader header_;
  std::ifstream file_;
  std::size_t depth_ = 0;  // Bits for each pixel.
  Masks masks_{};
  bool top_down_ = false;
  bool run_lengths_ = false;
};

}  // namespace

std::unique_ptr<Decoder> bmp_decoder(const Path& path) { return std::make_unique<BmpDecoder>(path); }

}  // namespace reprise
