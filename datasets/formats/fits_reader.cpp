#include <fmt/format.h>
#include <fmt/ranges.h>
#include <omp.h>
#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <regex>
#include <set>

#include "datasets/formats/fits.hpp"
#include "datasets/formats/fits_pixels.hpp"
#include "datasets/volume.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

constexpr std::size_t card_length = 80;

std::string key_of(const std::string& card) {
  constexpr std::string_view long_key = "HIERARCH ";
  if (const auto equals = card.find('='); card.starts_with(long_key) && equals != std::string::npos)
    return fmt::to_string(fmt::join(split(card.substr(long_key.size(), equals - long_key.size()), " "), " "));
  return card.substr(0, std::min<std::size_t>(8, card.find_first_of(" =")));
}

bool describes_storage(std::string card) {
  const int kind = fits_get_keyclass(card.data());
  return kind == TYP_STRUC_KEY || kind == TYP_CMPRS_KEY || kind == TYP_SCAL_KEY || kind == TYP_NULL_KEY ||
         kind == TYP_RANG_KEY || kind == TYP_HDUID_KEY || kind == TYP_CKSUM_KEY || key_of(card) == "END" ||
         key_of(card) == "INHERIT";
}

bool is_compressed(const FitsHandle& file) {
  int status = 0;
  return fits_is_compressed_image(file.file, &status) != 0;
}

template <class Real>
void read_pixels(const FitsHandle& file, int type, std::span<Real> pixels, std::int64_t first) {
  int bitpix = 0;
  file.call(fits_get_img_type, &bitpix);
  Real undefined = std::numeric_limits<Real>::quiet_NaN();
  // Plain floats carry their own NaNs, and are read much faster when CFITSIO need not look for them.
  Real* const substitute = bitpix < 0 && !is_compressed(file) ? nullptr : &undefined;
  int any_undefined = 0;
  const int status = file.attempt(fits_read_img, type, first + 1, std::ssize(pixels), substitute,
                                  pixels.data(), &any_undefined);
  if (status == NUM_OVERFLOW) file.fail("has pixels too large for single precision");
  file.check(status);
}

}  // namespace

void open_for_reading(FitsHandle& file, const Path& path) {
  require_readable(path);
  if (std::filesystem::is_empty(path)) file.fail("the file is empty");
  // The "diskfile" call takes the name literally, where the usual one would read brackets and URLs into it.
  int status = 0;
  fits_open_diskfile(&file.file, std::filesystem::absolute(path).c_str(), READONLY, &status);
  if (status == END_OF_FILE || status == READ_ERROR) file.fail("not a FITS file, or truncated");
  file.check(status);
}

std::vector<std::string> read_cards(const FitsHandle& file) {
  char* text = nullptr;
  int count = 0;
  file.call(fits_convert_hdr2str, 0, nullptr, 0, &text, &count);
  const std::unique_ptr<char, void (*)(void*)> owner(text, std::free);
  const std::string_view all(text);
  std::vector<std::string> cards;
  for (std::size_t start = 0; start < all.size(); start += card_length) {
    std::string card(all.substr(start, card_length));
    if (card.find_first_not_of(' ') != std::string::npos && !describes_storage(card))
      cards.push_back(std::move(card));
  }
  return cards;
}

bool starts_as_fits(const Path& file) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> source(gzopen(file.c_str(), "rb"), gzclose);
  std::string start(6, '\0');
  return gzread(source.get(), start.data(), start.size()) > 0 && start == "SIMPLE";
}

std::optional<std::string> FitsHeader::text(const std::string& key) const {
  const auto found =
      std::ranges::find(cards, lower_case(key), [](const auto& card) { return lower_case(key_of(card)); });
  if (found == cards.end()) return std::nullopt;
  std::string card = *found;
  std::array<char, FLEN_CARD> value{};
  int status = 0;
  if (fits_parse_value(card.data(), value.data(), nullptr, &status) != 0) return std::nullopt;
  const std::string quoted = value.data();
  const auto first = quoted.find_first_not_of("' ");
  return first == std::string::npos ? "" : quoted.substr(first, quoted.find_last_not_of("' ") + 1 - first);
}

std::optional<double> FitsHeader::number(const std::string& key) const {
  std::string value = lower_case(text(key).value_or(""));
  std::ranges::replace(value, 'd', 'e');  // Fortran's exponent, which FITS allows.
  return parse_number(value);
}

std::vector<std::string> FitsHeader::keys_like(const std::string& pattern) const {
  const std::regex form(pattern, std::regex::icase);
  std::vector<std::string> keys;
  for (const std::string& card : cards) {
    const std::string key = key_of(card);
    if (std::regex_match(key, form) && std::ranges::count(keys, key) == 0) keys.push_back(key);
  }
  return keys;
}

void FitsHeader::remove(const std::string& pattern) {
  const std::regex form(pattern, std::regex::icase);
  std::erase_if(cards, [&](const std::string& card) { return std::regex_match(key_of(card), form); });
}

void FitsHeader::set_number(const std::string& key, double value) {
  for (std::string& card : cards) {
    if (key_of(card) != key) continue;
    std::array<char, FLEN_CARD> old_value{};
    std::array<char, FLEN_CARD> comment{};
    int status = 0;
    fits_parse_value(card.data(), old_value.data(), comment.data(), &status);
    card = fmt::format(
        "{:.80}", fmt::format("{}= {:>20.9E} / {}", card.substr(0, card.find('=')), value, comment.data()));
  }
}

FitsReader::FitsReader(const Path& name, Kind kind)
    : name_(name), file_(std::make_unique<FitsHandle>(name, "cannot be read as FITS")), kind_(kind) {
  auto [path, part] = split_file_part(name);
  open_for_reading(*file_, path);
  if (part.empty()) {
    find_image();
  } else {
    const auto number = parse_number(part);
    const auto words = split(part, ",");
    const auto version = words.size() == 2 ? parse_number(words[1]) : std::nullopt;
    std::string extension = version ? words[0] : part;
    const int status = number ? file_->attempt(fits_movabs_hdu,
                                               static_cast<int>(std::clamp(*number, -1.0, 1e6)) + 1, nullptr)
                              : file_->attempt(fits_movnam_hdu, ANY_HDU, extension.data(),
                                               static_cast<int>(std::clamp(version.value_or(0), 0.0, 1e6)));
    if (status != 0)
      file_->fail("has no extension " + part + " (image sections and filters are not supported)");
    if (!take_shape()) file_->fail("that extension holds no image");
  }
  require_whole();
}

FitsReader::~FitsReader() = default;

bool FitsReader::take_shape() {
  int kind = 0;
  file_->call(fits_get_hdu_type, &kind);
  if (kind != IMAGE_HDU) return false;
  int axes = 0;
  file_->call(fits_get_img_dim, &axes);
  std::vector<LONGLONG> lengths(axes);
  file_->call(fits_get_img_sizell, axes, lengths.data());
  if (axes == 0 || std::ranges::count(lengths, 0) > 0) return false;
  std::string shape;
  for (const LONGLONG length : lengths) shape += fmt::format("{}{}", shape.empty() ? "" : " x ", length);
  if (kind_ == Kind::Cube) {
    if (lengths.size() > 3) std::erase(lengths, 1);
    if (axes < 2 || lengths.size() > 3) file_->fail("holds an array of " + shape + ", not a cube");
    std::vector<double> sides(lengths.begin(), lengths.end());
    sides.resize(3, 1);
    const Extent extent = checked_extent(sides[0], sides[1], sides[2], file_->name());
    std::tie(width_, height_, depth_) = std::tuple(extent.x, extent.y, extent.z);
    return true;
  }
  std::erase(lengths, 1);
  if (lengths.size() != 2) file_->fail("holds an array of " + shape + ", not a two-dimensional image");
  if (std::ranges::max(lengths) > largest_side) {
    file_->fail(fmt::format("is {} pixels, over the limit of {} a side", shape, largest_side));
  }
  width_ = static_cast<int>(lengths[0]);
  height_ = static_cast<int>(lengths[1]);
  return true;
}

void FitsReader::find_image() {
  if (take_shape()) return;
  int unit = 1;
  for (bool found = false; !found; found = take_shape()) {
    if (file_->attempt(fits_movabs_hdu, ++unit, nullptr) != 0) file_->fail("holds no image, or is truncated");
  }
  int units = 0;
  file_->call(fits_get_num_hdus, &units);
  if (units > unit)
    choice_ = fmt::format("using extension {} of {}; add [N] to the name for another", unit - 1, units - 1);
}

// Reads the last pixel, so that a header which claims more than the file holds costs no memory.
void FitsReader::require_whole() const {
  double last = 0;
  int any_undefined = 0;
  file_->call(fits_read_img, TDOUBLE, LONGLONG{width_} * height_ * depth_, 1, nullptr, &last, &any_undefined);
}

FitsHeader FitsReader::header() const {
  FitsHeader header{read_cards(*file_)};
  const int own = extension();
  int inherits = 0;
  const bool says = file_->attempt(fits_read_key, TLOGICAL, "INHERIT", &inherits, nullptr) == 0;
  if (own == 0 || (says && inherits == 0)) return header;
  file_->call(fits_movabs_hdu, 1, nullptr);
  int primary_axes = 0;
  file_->call(fits_get_img_dim, &primary_axes);
  FitsHeader primary{says || primary_axes == 0 ? read_cards(*file_) : std::vector<std::string>()};
  file_->call(fits_movabs_hdu, own + 1, nullptr);

  // Keys of two coordinate systems, such as the PC of one and the CD of the other, make a third that is
  // wrong.
  const std::string coordinates =
      "(CTYPE|CUNIT|CRVAL|CRPIX|CDELT|CROTA)[0-9]|(CD|PC|PV|A|B|AP|BP)_?[0-9]+_[0-9]+";
  if (!header.keys_like(coordinates).empty()) primary.remove(coordinates);
  std::set<std::string> own_keys;
  for (const std::string& card : header.cards) own_keys.insert(key_of(card));
  for (const char* repeatable : {"COMMENT", "HISTORY"}) own_keys.erase(repeatable);
  bool inherited = false;
  for (std::string& card : primary.cards) {
    if (key_of(card) != "CONTINUE") inherited = !own_keys.contains(key_of(card));
    if (inherited) header.cards.push_back(std::move(card));
  }
  return header;
}

int FitsReader::extension() const {
  int unit = 0;
  return fits_get_hdu_num(file_->file, &unit) - 1;
}

std::vector<FitsExtension> FitsReader::images() const {
  const int own = extension();
  std::vector<FitsExtension> found;
  for (int number = 0, kind = 0; file_->attempt(fits_movabs_hdu, number + 1, &kind) == 0; ++number) {
    int axes = 0;
    std::array<long, 2> sides{};
    if (kind != IMAGE_HDU || file_->attempt(fits_get_img_param, 2, nullptr, &axes, sides.data()) != 0 ||
        axes < 2)
      continue;
    std::array<char, FLEN_VALUE> name{};
    long version = 0;
    file_->attempt(fits_read_key, TSTRING, "EXTNAME", name.data(), nullptr);
    const bool has_version = file_->attempt(fits_read_key, TLONG, "EXTVER", &version, nullptr) == 0;
    found.push_back(
        {number, name.data(), has_version ? std::optional(version) : std::nullopt, sides[0], sides[1]});
  }
  file_->call(fits_movabs_hdu, own + 1, nullptr);
  return found;
}

bool FitsReader::is_quantised() const {
  int bitpix = 0;
  file_->call(fits_get_img_type, &bitpix);
  return bitpix < 0 && is_compressed(*file_);
}

std::optional<double> FitsReader::largest_storable() const {
  int bitpix = 0;
  file_->call(fits_get_img_type, &bitpix);
  if (bitpix < 0) return std::nullopt;
  double scale = 1;
  double zero = 0;
  file_->attempt(fits_read_key, TDOUBLE, "BSCALE", &scale, nullptr);
  file_->attempt(fits_read_key, TDOUBLE, "BZERO", &zero, nullptr);
  const double lowest = bitpix == BYTE_IMG ? 0 : -std::ldexp(1.0, bitpix - 1);
  return zero + std::max(scale * lowest, scale * (lowest + std::ldexp(1.0, bitpix) - 1));
}

bool FitsReader::is_exact_in_float() const {
  int stored = 0;
  int scaled = 0;
  file_->call(fits_get_img_type, &stored);
  file_->call(fits_get_img_equivtype, &scaled);
  return stored == FLOAT_IMG || (scaled > 0 && scaled <= USHORT_IMG);
}

void FitsReader::read(std::span<float> pixels, std::int64_t first) const {
  read_pixels(*file_, TFLOAT, pixels, first);
}
void FitsReader::read(std::span<double> pixels, std::int64_t first) const {
  read_pixels(*file_, TDOUBLE, pixels, first);
}

void FitsReader::read_whole(std::span<float> pixels) const {
  if (is_compressed(*file_) && is_read_in_place(*file_) && depth_ == 1 && fits_is_reentrant() != 0) {
    decode_tiles(pixels);
  } else if (!read_plain_pixels(*file_, split_file_part(name_).file, pixels)) {
    read(pixels);
  }
}

// CFITSIO lets threads read one file if each opens it for itself. Each takes whole rows of tiles.
void FitsReader::decode_tiles(std::span<float> pixels) const {
  int tile_rows = 1;
  file_->attempt(fits_read_key, TINT, "ZTILE2", &tile_rows, nullptr);
  const int band =
      round_up(std::max(pieces(height_, omp_get_max_threads()), 64), std::clamp(tile_rows, 1, height_));
  std::exception_ptr failure;
#pragma omp parallel for if (band < height_)
  for (int row = 0; row < height_; row += band) {
    const std::int64_t first = std::int64_t{row} * width_;
    const auto part = pixels.subspan(first, static_cast<std::size_t>(std::min(band, height_ - row)) * width_);
    try {
      row == 0 ? read(part) : FitsReader(name_, kind_).read(part, first);
    } catch (...) {
#pragma omp critical(fits_failure)
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

Image<float> FitsReader::read() const {
  Image<float> image(width_, height_);
  read_whole(image.pixels);
  return image;
}

}  // namespace reprise
