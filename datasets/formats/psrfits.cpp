// PSRFITS in search mode: a table whose rows each hold a block of spectra, with a scale, an offset and a
// weight for every channel. A sample is ((stored - ZERO_OFF) * scale + offset) * weight.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "datasets/formats/fits_handle.hpp"
#include "datasets/formats/observation_file.hpp"

namespace reprise {
namespace {

class PsrfitsReader {
 public:
  explicit PsrfitsReader(const Path& path) : file_(path, "cannot be read as PSRFITS") {
    int status = 0;
    fits_open_diskfile(&file_.file, std::filesystem::absolute(path).c_str(), READONLY, &status);
    file_.check(status);
    if (text("FITSTYPE") != "PSRFITS") file_.fail("is FITS, but not PSRFITS");
    if (const std::string mode = text("OBS_MODE"); mode != "SEARCH" && mode != "SRCH")
      file_.fail(
          fmt::format("has OBS_MODE '{}'; only search mode has a time series, and folded data do not", mode));
    // This one backend put the first channel in a byte's lowest bit.
    low_bits_first_ = text("BACKEND") == "FB_1BIT";
    std::string table = "SUBINT";
    if (file_.attempt(fits_movnam_hdu, BINARY_TBL, table.data(), 0) != 0) file_.fail("has no table SUBINT");
    read_layout();
  }

  Observation read(const PlaceSamples& place) {
    Observation observation{.kind = Observation::Kind::Filterbank};
    observation.channel_mhz = cell("DAT_FREQ", 0, channels_, NAN);
    require_channel_frequencies(observation.channel_mhz, file_.name());
    const std::vector<double> starts = row_starts();
    // The last row may be only partly filled.
    const double unfilled = rows_ * 1.0 * row_samples_ - number("NSTOT").value_or(INFINITY);
    const double samples =
        starts.back() + row_samples_ - (unfilled > 0 && unfilled < row_samples_ ? unfilled : 0);
    set_sampling(observation, samples, required("TBIN"), file_.name());
    const bool has_gaps = starts.back() > (rows_ - 1.0) * row_samples_;
    const bool fits_bytes = channels_ > 1 && bits_ <= 8 && summed_ == 1 && !has_gaps && has_steady_scales();
    if (summed_ == 2) observation.notes.emplace_back("the first two polarisations are added");
    if (channels_ == 1) {
      observation.kind = Observation::Kind::Series;
      observation.channel_mhz.clear();
    }
    load_samples(observation, fits_bytes, file_.name(), place, [&](const TimeSlab& slab) {
      if (has_gaps) std::fill_n(slab.values, slab.length() * channels_, NAN);
      for (auto start = std::ranges::upper_bound(starts, slab.first) - 1;
           start != starts.end() && *start < slab.end; ++start)
        read_row(static_cast<int>(start - starts.begin()), static_cast<int>(*start), slab);
    });
    return observation;
  }

 private:
  [[nodiscard]] std::string text(const char* key) const {
    std::array<char, FLEN_VALUE> value{};
    file_.attempt(fits_read_key, TSTRING, key, value.data(), nullptr);
    return value.data();
  }

  // The standard's template leaves a '*' in keys that are not used.
  [[nodiscard]] std::optional<double> number(const char* key) const {
    double value = 0;
    return file_.attempt(fits_read_key, TDOUBLE, key, &value, nullptr) == 0 ? std::optional(value)
                                                                            : std::nullopt;
  }

  [[nodiscard]] double required(const char* key) const {
    const std::optional<double> value = number(key);
    if (!value) file_.fail(fmt::format("its table SUBINT lacks {}", key));
    return *value;
  }

  [[nodiscard]] int count(const char* key, int most) const {
    const double value = required(key);
    if (value < 1 || value > most)
      file_.fail(fmt::format("has {} = {}; a search takes from 1 to {}", key, value, most));
    return static_cast<int>(value);
  }

  struct Column {
    int number = 0;  // 0 if the table lacks it.
    int type = 0;
    LONGLONG length = 0;
  };

  [[nodiscard]] Column column(std::string name) const {
    Column found;
    if (file_.attempt(fits_get_colnum, CASEINSEN, name.data(), &found.number) != 0) return {};
    file_.call(fits_get_coltypell, found.number, &found.type, &found.length, nullptr);
    return found;
  }

  // Some writers give one value for each channel where there should be one for each polarisation too.
  [[nodiscard]] std::vector<double> cell(const char* name, int row, int wanted, double otherwise) const {
    std::vector<double> values(wanted, otherwise);
    const Column found = column(name);
    const LONGLONG given = std::min<LONGLONG>(found.length, wanted);
    if (given == 0) return values;
    if (given != wanted && given != channels_)
      file_.fail(fmt::format("its column {} has {} values for {} channels", name, given, channels_));
    file_.call(fits_read_col, TDOUBLE, found.number, row + 1, 1, given, nullptr, values.data(), nullptr);
    for (LONGLONG k = given; k < wanted; ++k) values[k] = values[k - given];
    return values;
  }

  void read_layout() {
    channels_ = count("NCHAN", most_channels);
    polarisations_ = count("NPOL", 4);
    row_samples_ = count("NSBLK", most_time_samples);
    rows_ = count("NAXIS2", most_time_samples);
    bits_ = count("NBITS", 32);
    if ((bits_ & (bits_ - 1)) != 0)
      file_.fail(fmt::format("has {} bits a sample, not 1, 2, 4, 8, 16 or 32", bits_));
    // Stokes I is the total already. Otherwise the first two are the powers of the two feeds.
    summed_ = polarisations_ > 1 && !text("POL_TYPE").starts_with('I') && text("POL_TYPE") != "STOKE" ? 2 : 1;
    zero_ = std::abs(number("ZERO_OFF").value_or(0));
    sign_bit_ = number("SIGNINT").value_or(0) != 0 && bits_ > 1 && bits_ <= 8 ? 1U << (bits_ - 1) : 0;
    data_ = column("DATA");
    if (data_.number == 0) file_.fail("has no column DATA");
    const double bits_in_element =
        data_.type == TBIT ? 1 : (data_.type == TBYTE ? 8 : (data_.type == TSHORT ? 16 : 32));
    if (static_cast<double>(data_.length) * bits_in_element <
            1.0 * row_samples_ * polarisations_ * channels_ * bits_ ||
        (bits_ != bits_in_element && (bits_in_element > 8 || bits_ == 32)))
      file_.fail("its column DATA does not hold NSBLK x NPOL x NCHAN samples of NBITS");
    // A header that claims more than the file holds must cost no memory.
    double last = 0;
    file_.call(fits_read_col, TDOUBLE, data_.number, rows_,
               data_.type == TBIT ? data_.length / 8 : data_.length, 1, nullptr, &last, nullptr);
  }

  // Each row's first sample. A backend that drops rows shows that in the times of those that it wrote.
  [[nodiscard]] std::vector<double> row_starts() const {
    const double row_s = row_samples_ * required("TBIN");
    std::vector<double> starts{0};
    double before = cell("OFFS_SUB", 0, 1, 0)[0];
    for (int row = 1; row < rows_; ++row) {
      const double now = cell("OFFS_SUB", row, 1, 0)[0];
      const double rows_on = std::round((now - std::exchange(before, now)) / row_s);
      starts.push_back(starts.back() + row_samples_ * (rows_on > 1 ? rows_on : 1));
    }
    if (starts.back() > 10.0 * rows_ * row_samples_)
      file_.fail("its column OFFS_SUB leaves over nine tenths of the time empty");
    return starts;
  }

  // Then they only give each channel a level and a gain of its own, which cleaning takes out again.
  [[nodiscard]] bool has_steady_scales() const {
    for (const char* name : {"DAT_SCL", "DAT_OFFS", "DAT_WTS"}) {
      const std::vector<double> first = cell(name, 0, channels_, 1);
      for (int row = 1; row < rows_; ++row) {
        if (cell(name, row, channels_, 1) != first) return false;
      }
    }
    return std::ranges::min(cell("DAT_SCL", 0, channels_, 1)) >= 0;
  }

  [[nodiscard]] bool is_packed() const { return data_.type == TBYTE || data_.type == TBIT; }

  // Reads `count` of a row's spectra from number `first` on, and returns the index of their first value in
  // the buffer. That is not 0 if they start within a byte.
  std::size_t fetch(int row, std::size_t first, std::size_t count) {
    const std::size_t width = std::size_t{1} * polarisations_ * channels_;
    const std::size_t skipped = first * width % 8;
    const auto start = static_cast<LONGLONG>(first * width - skipped);
    if (is_packed()) {
      packed_.resize(((skipped + count * width) * bits_ + 7) / 8);
      file_.call(fits_read_col, TBYTE, data_.number, row + 1, 1 + start / 8 * bits_, std::ssize(packed_),
                 nullptr, packed_.data(), nullptr);
    } else {
      wide_.resize(skipped + count * width);
      file_.call(fits_read_col, TFLOAT, data_.number, row + 1, 1 + start, std::ssize(wide_), nullptr,
                 wide_.data(), nullptr);
    }
    return skipped;
  }

  // Reads the part of a row that lies in the slab. A row may be as long as the file, so it is taken in
  // pieces.
  void read_row(int row, int start, const TimeSlab& slab) {
    const std::vector<double> scales = cell("DAT_SCL", row, summed_ * channels_, 1);
    const std::vector<double> offsets = cell("DAT_OFFS", row, summed_ * channels_, 0);
    const std::vector<double> weights = cell("DAT_WTS", row, channels_, 1);
    const int piece = (1 << 21) / (polarisations_ * channels_);
    const int end = start + std::min(row_samples_, slab.end - start);
    for (int from = std::max(start, slab.first); from < end; from += piece) {
      const int length = std::min(piece, end - from);
      const std::size_t skipped = fetch(row, from - start, length);
#pragma omp parallel for
      for (int channel = 0; channel < channels_; ++channel) {
        const std::size_t first = channel * slab.length() + (from - slab.first);
        const bool is_used = weights[channel] > 0 && scales[channel] != 0;
        for (int time = 0; time < length; ++time) {
          const std::size_t index = skipped + std::size_t{1} * time * polarisations_ * channels_ + channel;
          if (slab.bytes != nullptr) {
            slab.bytes[first + time] = static_cast<std::uint8_t>(is_used ? unpacked(index) : 0);
            continue;
          }
          double total = 0;
          for (int k = 0; k < summed_ * channels_; k += channels_) {
            const double value = is_packed() ? 1.0 * unpacked(index + k) - sign_bit_ : wide_[index + k];
            total += (value - zero_) * scales[k + channel] + offsets[k + channel];
          }
          slab.values[first + time] =
              weights[channel] > 0 ? static_cast<float>(total * weights[channel]) : NAN;
        }
      }
    }
  }

  // With its sign bit turned over, so that signed values are in order too.
  [[nodiscard]] int unpacked(std::size_t index) const {
    if (bits_ == 16) return static_cast<std::int16_t>(packed_[2 * index] | packed_[2 * index + 1] << 8U);
    const std::size_t bit = index * bits_;
    const auto shift = static_cast<unsigned>(low_bits_first_ ? bit % 8 : 8 - bits_ - bit % 8);
    return static_cast<int>(((packed_[bit / 8] >> shift) & ((1U << bits_) - 1)) ^ sign_bit_);
  }

  FitsHandle file_;
  int channels_ = 0;
  int polarisations_ = 0;
  int summed_ = 1;
  int row_samples_ = 0;
  int rows_ = 0;
  int bits_ = 0;
  unsigned sign_bit_ = 0;
  bool low_bits_first_ = false;
  double zero_ = 0;
  Column data_;
  std::vector<std::uint8_t> packed_;
  std::vector<float> wide_;
};

}  // namespace

Observation read_psrfits(const Path& path, const PlaceSamples& place) {
  return PsrfitsReader(path).read(place);
}

}  // namespace reprise
