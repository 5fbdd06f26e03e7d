#include <fmt/format.h>
#include <zlib.h>

#include <fstream>

#include "datasets/formats/fits.hpp"
#include "datasets/formats/fits_pixels.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

// CFITSIO compresses only under names that it parses, and a user's name may hold brackets.
bool gzip_in_place(const Path& path) {
  std::ifstream plain(path, std::ios::binary);
  std::filesystem::remove(path);
  std::unique_ptr<gzFile_s, int (*)(gzFile)> packed(gzopen(path.c_str(), "wb1"), gzclose);
  std::vector<char> block(std::size_t{1} << 20U);
  while (packed && (plain.read(block.data(), std::ssize(block)) || plain.gcount() > 0)) {
    if (gzwrite(packed.get(), block.data(), static_cast<unsigned>(plain.gcount())) == 0) return false;
  }
  return packed && plain.eof() && gzclose(packed.release()) == Z_OK;
}

// Real values are shuffled and deflated, not quantised, so that every value and the fill value stay exact.
void tile_compress_in_place(const Path& path, const std::string& name) {
  FitsHandle plain(name, "cannot be written");
  FitsHandle packed(name, "cannot be written");
  const Path aside = path.string() + ".plain";
  std::filesystem::rename(path, aside);
  int status = 0;
  fits_open_diskfile(&plain.file, aside.c_str(), READONLY, &status);
  fits_create_diskfile(&packed.file, path.c_str(), &status);
  packed.check(status);
  for (int unit = 1, kind = 0; plain.attempt(fits_movabs_hdu, unit, &kind) == 0; ++unit) {
    int bitpix = 0;
    int axes = 0;
    if (kind == IMAGE_HDU) plain.call(fits_get_img_param, 0, &bitpix, &axes, nullptr);
    if (axes == 0) {
      plain.call(fits_copy_hdu, packed.file, 0);
      continue;
    }
    packed.call(fits_set_compression_type, bitpix < 0 ? GZIP_2 : RICE_1);
    packed.call(fits_set_quantize_level, 0.0F);
    plain.call(fits_img_compress, packed.file);
  }
  fits_close_file(std::exchange(packed.file, nullptr), &status);
  packed.check(status);
}

// A header holds only printable ASCII, so any other byte, and "%", is written as in a URL.
std::string printable(const std::string& text) {
  std::string encoded;
  for (const unsigned char byte : text)
    encoded += byte < ' ' || byte > '~' || byte == '%' ? fmt::format("%{:02X}", byte)
                                                       : std::string(1, static_cast<char>(byte));
  return encoded;
}

}  // namespace

FitsWriter::FitsWriter(const Path& destination)
    : staged_(destination), file_(std::make_unique<FitsHandle>(destination, "cannot be written")) {
  int status = 0;
  fits_create_diskfile(&file_->file, staged_.path().c_str(), &status);
  file_->check(status);
}

FitsWriter::~FitsWriter() = default;

void FitsWriter::start_image(int bitpix, int width, int height, const FitsHeader& header,
                             const Pixels& pixels) {
  write_pending_pixels();
  std::array<long, 2> shape{width, height};
  file_->call(fits_create_img, bitpix, 2, shape.data());
  // Observatories write cards that the standard forbids, such as keys with odd characters. Those are left
  // out.
  for (const std::string& card : header.cards) {
    const int status = file_->attempt(fits_write_record, card.c_str());
    if (status != BAD_KEYCHAR) file_->check(status);
  }
  pending_ = pixels;
}

void FitsWriter::add_image(const Image<float>& image, const FitsHeader& header,
                           std::optional<ShortScaling> scaling) {
  start_image(scaling ? SHORT_IMG : FLOAT_IMG, image.width, image.height, header,
              {TFLOAT, image.pixels.data(), image.pixels.size(), !scaling});
  if (!scaling) return;
  set("BSCALE", scaling->scale);
  set("BZERO", scaling->zero);
}

void FitsWriter::add_image(const Image<std::uint16_t>& image, const FitsHeader& header) {
  start_image(USHORT_IMG, image.width, image.height, header,
              {TUSHORT, image.pixels.data(), image.pixels.size()});
}

void FitsWriter::add_empty_primary() { file_->call(fits_create_img, BYTE_IMG, 0, nullptr); }

void FitsWriter::add_table(const std::string& name,
                           const std::vector<std::pair<std::string, std::vector<double>>>& columns) {
  write_pending_pixels();
  file_->call(fits_create_tbl, BINARY_TBL, 0, 0, nullptr, nullptr, nullptr, name.c_str());
  std::string format = "1D";
  int number = 0;
  for (auto [title, values] : columns) {
    file_->call(fits_insert_col, ++number, title.data(), format.data());
    file_->call(fits_write_col, TDOUBLE, number, 1, 1, std::ssize(values), values.data());
  }
}

void FitsWriter::set(const std::string& key, const std::string& value, const std::string& comment) {
  file_->call(fits_update_key_longstr, key.c_str(), printable(value).c_str(), comment.c_str());
}

void FitsWriter::set(const std::string& key, double value, const std::string& comment) {
  file_->call(fits_update_key, TDOUBLE, key.c_str(), &value, comment.c_str());
}

void FitsWriter::set(const std::string& key, float value, const std::string& comment) {
  file_->call(fits_update_key, TFLOAT, key.c_str(), &value, comment.c_str());
}

void FitsWriter::set(const std::string& key, int value, const std::string& comment) {
  file_->call(fits_update_key, TINT, key.c_str(), &value, comment.c_str());
}

void FitsWriter::set_flag(const std::string& key, bool value, const std::string& comment) {
  file_->call(fits_update_key_log, key.c_str(), value ? 1 : 0, comment.c_str());
}

void FitsWriter::write_pending_pixels() {
  const Pixels pixels = std::exchange(pending_, {});
  if (pixels.data == nullptr) return;
  file_->call(fits_set_hdustruc);
  const int status = file_->attempt(fits_write_img, pixels.type, 1, static_cast<LONGLONG>(pixels.count),
                                    const_cast<void*>(pixels.data));
  clipped_ = clipped_ || status == NUM_OVERFLOW;
  if (status != NUM_OVERFLOW) file_->check(status);
}

void FitsWriter::close(Pace pace) {
  if (pace == Pace::Quick && pending_.are_plain_floats) {
    close_with_plain_pixels(*file_, staged_.path(),
                            {static_cast<const float*>(pending_.data), pending_.count});
  } else {
    write_pending_pixels();
    int status = 0;
    fits_close_file(std::exchange(file_->file, nullptr), &status);
    file_->check(status);
  }
  const std::string ending = lower_case(staged_.destination().extension());
  if (ending == ".fz") tile_compress_in_place(staged_.path(), file_->name());
  if (ending == ".gz" && !gzip_in_place(staged_.path())) file_->check(WRITE_ERROR);
}

}  // namespace reprise
