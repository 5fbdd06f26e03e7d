#include "datasets/formats/fits_pixels.hpp"

#include <fcntl.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <boost/endian/conversion.hpp>
#include <cmath>

#include "support/file_transfer.hpp"
#include "support/host_device.hpp"
#include "support/prefetch.hpp"

namespace reprise {
namespace {

constexpr std::size_t piece_pixels = 1 << 16;  // A piece stays in the cache while its bytes are swapped.
constexpr off_t fits_block = 2880;

// Calls `action(first, buffer)` for each piece, on all threads, and returns the first cause of failure.
template <class Stored, class Action>
int for_each_piece(std::size_t pixels, Action action) {
  std::atomic<int> cause = 0;
#pragma omp parallel if (pixels > 4 * piece_pixels)
  {
    std::array<Stored, piece_pixels> buffer;  // NOLINT(cppcoreguidelines-pro-type-member-init)
#pragma omp for schedule(static)
    for (std::size_t first = 0; first < pixels; first += piece_pixels) {
      if (const int own =
              cause == 0 ? action(first, std::span(buffer).first(std::min(piece_pixels, pixels - first))) : 0)
        cause = own;
    }
  }
  return cause;
}

// x86-64 has no vector instruction for a swap of four bytes unless it has SSSE3, but it has these shifts.
std::uint32_t between_orders(std::uint32_t word) {
  if constexpr (std::endian::native == std::endian::big) return word;
  const std::uint32_t halves = std::rotl(word, 16);
  return ((halves >> 8U) & 0x00ff00ffU) + (halves & 0x00ff00ffU) * 256;
}

// Calls `action(first, count)` for short runs of some pixels, and fetches later ones meanwhile.
template <class Action>
void for_runs_of(std::span<const float> pixels, Action action) {
  constexpr std::size_t run = 128;
  constexpr std::size_t ahead = 8 * run;
  for (std::size_t first = 0; first < pixels.size(); first += run) {
    if (first + ahead + run <= pixels.size()) prefetch_lines(&pixels[first + ahead], run);
    action(first, std::min(run, pixels.size() - first));
  }
}

template <class Stored, class Convert>
void read_as(const FitsHandle& file, const Path& path, std::span<float> pixels, Convert convert) {
  LONGLONG start = 0;
  file.call(fits_get_hduaddrll, nullptr, &start, nullptr);
  const FileDescriptor source(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!source.is_open()) throw_file_error(file.name(), "be read");
  const int cause = for_each_piece<Stored>(pixels.size(), [&](std::size_t first, std::span<Stored> stored) {
    const int own = transfer_all(pread, source, stored, start + first * sizeof(Stored));
    for_runs_of(pixels.subspan(first, stored.size()), [&](std::size_t k, std::size_t count) {
      std::ranges::transform(stored.subspan(k, count), &pixels[first + k], convert);
    });
    return own;
  });
  if (cause == ENODATA) file.check(END_OF_FILE);
  if (cause != 0) throw_file_error(file.name(), "be read", {cause, std::generic_category()});
}

}  // namespace

bool is_read_in_place(const FitsHandle& file) {
  std::array<char, FLEN_FILENAME> kind{};
  file.call(fits_url_type, kind.data());
  return std::string_view(kind.data()) == "file://";
}

bool read_plain_pixels(const FitsHandle& file, const Path& path, std::span<float> pixels) {
  int bitpix = 0;
  double scale = 1;
  double zero = 0;
  LONGLONG blank = 1 << 16;
  int status = 0;
  file.call(fits_get_img_type, &bitpix);
  file.attempt(fits_read_key, TDOUBLE, "BSCALE", &scale, nullptr);
  file.attempt(fits_read_key, TDOUBLE, "BZERO", &zero, nullptr);
  const bool has_blank = file.attempt(fits_read_key, TLONGLONG, "BLANK", &blank, nullptr) != KEY_NO_EXIST;
  if (fits_is_compressed_image(file.file, &status) != 0 || !is_read_in_place(file)) return false;
  if (bitpix == FLOAT_IMG && scale == 1 && zero == 0) {
    read_as<std::uint32_t>(file, path, pixels,
                           [](std::uint32_t word) { return std::bit_cast<float>(between_orders(word)); });
    return true;
  }
  if (bitpix != SHORT_IMG || has_blank || std::abs(scale) + std::abs(zero) > 1e30) return false;
  read_as<std::uint16_t>(file, path, pixels, [=](std::uint16_t half) {
    return static_cast<float>(static_cast<std::int16_t>(boost::endian::big_to_native(half)) * scale + zero);
  });
  return true;
}

// CFITSIO would fill an image that it has not written with zeros. So it closes the file with an image of no
// rows, and the true height goes back into the fifth card, where the standard puts it.
void close_with_plain_pixels(FitsHandle& file, const Path& path, std::span<const float> pixels) {
  constexpr off_t card_bytes = 80;
  std::array<char, FLEN_CARD> height{};
  LONGLONG header = 0;
  LONGLONG start = 0;
  file.call(fits_read_card, "NAXIS2", height.data());
  file.call(fits_modify_key_lng, "NAXIS2", 0, "&");
  file.call(fits_set_hdustruc);
  file.call(fits_get_hduaddrll, &header, &start, nullptr);
  int status = 0;
  fits_close_file(std::exchange(file.file, nullptr), &status);
  file.check(status);

  std::string card = height.data();
  card.resize(card_bytes, ' ');
  const FileDescriptor target(open(path.c_str(), O_WRONLY | O_CLOEXEC));
  int cause = target.is_open()
                  ? transfer_all(pwrite, target, std::span<const char>(card), header + 4 * card_bytes)
                  : errno;
  if (cause == 0) {
    cause =
        for_each_piece<std::uint32_t>(pixels.size(), [&](std::size_t first, std::span<std::uint32_t> stored) {
          for_runs_of(pixels.subspan(first, stored.size()), [&](std::size_t k, std::size_t count) {
            std::ranges::transform(pixels.subspan(first + k, count), &stored[k], [](float pixel) {
              return between_orders(std::bit_cast<std::uint32_t>(pixel));
            });
          });
          return transfer_all(pwrite, target, std::span<const std::uint32_t>(stored),
                              start + first * sizeof(float));
        });
  }
  // NFS may report a full disk only when a descriptor is closed.
  if (cause == 0 &&
      (ftruncate(target.number(), round_up<off_t>(start + pixels.size_bytes(), fits_block)) != 0 ||
       close(dup(target.number())) != 0))
    cause = errno;
  if (cause != 0) throw_file_error(file.name(), "be written", {cause, std::generic_category()});
}

}  // namespace reprise
