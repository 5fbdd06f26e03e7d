// SIGPROC's files: a header of keys and values, then spectra in order of time. Only its key tells the size of
// a value, so an unknown key cannot be skipped.
#include <fcntl.h>
#include <fmt/format.h>

#include <omp.h>
#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstring>
#include <fstream>
#include <map>
#include <set>
#include <span>

#include "datasets/formats/observation_file.hpp"
#include "datasets/transpose.hpp"
#include "reprise/errors.hpp"
#include "support/file_transfer.hpp"
#include "support/host_device.hpp"
#include "support/staged_file.hpp"

namespace reprise {
namespace {

constexpr int longest_string = 4096;
constexpr int longest_header = 4 << 20;

class Header {
 public:
  Header(std::istream& file, std::string name) : file_(file), name_(std::move(name)) {
    std::string start(16, '\0');
    file_.read(start.data(), std::ssize(start));
    if (start != std::string("\x0c\0\0\0HEADER_START", 16))
      fail(start.ends_with("HEADER_START") ? "is big-endian, which is not read" : "has no SIGPROC header");
    for (std::string key = read_string(); key != "HEADER_END"; key = read_string()) {
      read_value(key);
      if (file_.tellg() > longest_header) fail("its header has no end");
    }
  }

  [[nodiscard]] double get(const std::string& key, double otherwise) const {
    return numbers_.contains(key) ? numbers_.at(key) : otherwise;
  }
  [[nodiscard]] double get(const std::string& key) const {
    if (!numbers_.contains(key)) fail("its header lacks " + key);
    return numbers_.at(key);
  }

  [[nodiscard]] std::vector<double> channel_mhz(int channels) const {
    std::vector<double> mhz = listed_mhz_;
    for (int channel = 0; channel < channels && listed_mhz_.empty(); ++channel)
      mhz.push_back(get("fch1") + channel * get("foff"));
    if (std::ssize(mhz) != channels)
      fail(fmt::format("lists {} frequencies for {} channels", mhz.size(), channels));
    require_channel_frequencies(mhz, name_);
    return mhz;
  }

  [[noreturn]] void fail(const std::string& cause) const { throw InputError(name_ + ": " + cause); }

 private:
  template <class T>
  T read() {
    T value{};
    if (!file_.read(reinterpret_cast<char*>(&value), sizeof value)) fail("is truncated within its header");
    return value;
  }

  std::string read_string() {
    const auto length = read<std::int32_t>();
    if (length < 0 || length > longest_string)
      fail("its header is damaged: a string has an impossible length");
    std::string text(length, '\0');
    for (char& letter : text) letter = read<char>();
    return text;
  }

  void read_value(std::string key) {
    static const std::set<std::string> integers{"telescope_id", "machine_id",  "data_type",     "nchans",
                                                "nbits",        "nifs",        "nbeams",        "ibeam",
                                                "nsamples",     "barycentric", "pulsarcentric", "nbins"};
    static const std::set<std::string> reals{"tstart", "tsamp",   "fch1",    "foff",     "refdm",   "refrf",
                                             "period", "src_raj", "src_dej", "az_start", "za_start"};
    if (integers.contains(key)) {
      numbers_[key] = read<std::int32_t>();
    } else if (reals.contains(key)) {
      numbers_[key] = read<double>();
    } else if (key == "signed") {
      numbers_[key] = read<std::int8_t>();
    } else if (key == "fchannel") {
      listed_mhz_.push_back(read<double>());
    } else if (key == "source_name" || key == "rawdatafile") {
      read_string();
    } else if (key != "FREQUENCY_START" && key != "FREQUENCY_END") {
      std::ranges::replace_if(key, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
      fail(fmt::format("its header has the unknown key '{:.40}', whose value cannot be skipped safely", key));
    }
  }

  std::istream& file_;
  std::string name_;
  std::map<std::string, double> numbers_;
  std::vector<double> listed_mhz_;
};

// Value number `index` of those at `raw`. The first value has a byte's lowest bits.
template <int Bits>
auto stored_at(const std::uint8_t* raw, std::size_t index) {
  if constexpr (Bits <= 8) {
    return (raw[index / (8 / Bits)] >> (index % (8 / Bits) * Bits)) & ((1U << Bits) - 1);
  } else {
    std::conditional_t<Bits == 16, std::uint16_t, float> value = 0;
    std::memcpy(&value, raw + index * sizeof value, sizeof value);
    return value;
  }
}

// Calls `work` with the number of bits of an integer as a constant, which lets its loops be vectorised.
template <class Work>
void with_integer_bits(int bits, Work work) {
  if (bits == 1) work(std::integral_constant<int, 1>());
  if (bits == 2) work(std::integral_constant<int, 2>());
  if (bits == 4) work(std::integral_constant<int, 4>());
  if (bits == 8) work(std::integral_constant<int, 8>());
  if (bits == 16) work(std::integral_constant<int, 16>());
}

// How the values of one sample in time are stored: each polarisation's channels in turn.
struct SpectrumLayout {
  int bits = 0;
  std::size_t channels = 0;
  std::size_t polarisations = 1;

  [[nodiscard]] std::size_t values() const { return channels * polarisations; }
  [[nodiscard]] std::size_t bytes_of(std::size_t spectra) const {
    return pieces<std::size_t>(spectra * values() * bits, 8);
  }
  [[nodiscard]] bool fits_in_bytes() const { return channels > 1 && bits <= (polarisations == 1 ? 8 : 4); }
};

// SIGPROC's own programs and PRESTO read the key `signed` in opposite ways, and other programs leave it out.
// Read wrongly, values jump between the ends of their range, so the reading that changes less in time is the
// right one.
bool holds_signed_values(std::istream& file, const SpectrumLayout& layout, std::size_t samples, double key) {
  if (layout.bits == 1 || layout.bits == 32) return false;
  const unsigned sign = 1U << (layout.bits - 1);
  const std::streampos start = file.tellg();
  const std::size_t length = std::min(samples / 8, 8 + (1U << 16U) / layout.values());
  std::vector<std::uint8_t> raw(length * layout.values() * layout.bits / 8);
  std::array<double, 2> changes{};  // Unsigned, and signed.
  for (std::size_t eighth = 0; eighth < 8; ++eighth) {
    file.seekg(start + static_cast<std::streamoff>(samples / 64 * eighth * layout.values() * layout.bits));
    file.read(reinterpret_cast<char*>(raw.data()), std::ssize(raw));
    with_integer_bits(layout.bits, [&](auto bits) {
      for (std::size_t k = layout.values(); k < raw.size() * 8 / bits; ++k) {
        const unsigned now = stored_at<bits>(raw.data(), k);
        const unsigned before = stored_at<bits>(raw.data(), k - layout.values());
        changes[0] += std::abs(1.0 * now - before);
        changes[1] += std::abs(1.0 * (now ^ sign) - (before ^ sign));
      }
    });
  }
  file.seekg(start);
  if (std::abs(changes[1] - changes[0]) > 0.1 * (changes[0] + changes[1])) return changes[1] < changes[0];
  return key > 0;
}

// Gives each of `count` stored spectra one value for each channel. `sign` is the bit to turn over.
template <class T>
void decode_spectra(const SpectrumLayout& layout, unsigned sign, const std::uint8_t* raw, std::size_t count,
                    T* spectra) {
  const auto decode_with = [&, channels = layout.channels](auto value_at) {
    if (layout.polarisations == 1) {
      for (std::size_t k = 0, end = count * channels; k < end; ++k) spectra[k] = static_cast<T>(value_at(k));
      return;
    }
    for (std::size_t time = 0; time < count; ++time) {
      const std::size_t first = time * layout.values();
      for (std::size_t k = 0; k < channels; ++k)
        spectra[time * channels + k] = static_cast<T>(value_at(first + k) + value_at(first + channels + k));
    }
  };
  if (layout.bits == 32) decode_with([raw](std::size_t index) { return stored_at<32>(raw, index); });
  with_integer_bits(layout.bits, [&](auto bits) {
    decode_with(
        [raw, sign](std::size_t index) { return stored_at<decltype(bits)::value>(raw, index) ^ sign; });
  });
}

// The spectra of a file. Each thread reads a piece that stays in its cache while it is decoded and
// transposed.
struct StoredSpectra {
  FileDescriptor file;
  std::size_t start = 0;
  SpectrumLayout layout;
  unsigned sign = 0;

  // Returns 0, or the cause of the failure.
  template <class T>
  int read(const TimeSlab& slab, T* rows) const {
    constexpr std::size_t piece_bytes = 512 << 10;
    const auto piece = round_up<std::size_t>(
        pieces(piece_bytes, std::max(layout.bytes_of(1), layout.channels * sizeof(T))), square_side);
    const bool needs_decoding = layout.bits != 8 * sizeof(T) || layout.polarisations > 1 || sign != 0;
    const auto threads =
        static_cast<int>(std::min<std::size_t>(omp_get_max_threads(), pieces(slab.length(), piece)));
    const std::size_t raw_room = round_up<std::size_t>(layout.bytes_of(piece), 64) / sizeof(T);
    const std::size_t room = raw_room + (needs_decoding ? piece * layout.channels : 0);
    HostArray<T> buffers(threads * room);
    std::atomic<int> cause = 0;
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (std::size_t done = 0; done < slab.length(); done += piece) {
      if (cause != 0) continue;
      const std::size_t count = std::min(piece, slab.length() - done);
      T* const own = &buffers[omp_get_thread_num() * room];
      const std::span raw(reinterpret_cast<std::uint8_t*>(own), layout.bytes_of(count));
      if (const int failure =
              transfer_all(pread, file, raw, static_cast<off_t>(start + layout.bytes_of(slab.first + done))))
        cause = failure;
      if (needs_decoding) decode_spectra(layout, sign, raw.data(), count, own + raw_room);
      spread_spectra(needs_decoding ? own + raw_room : own, count, layout.channels, rows + done,
                     slab.length());
    }
    return cause;
  }
};

// Puts the delays back into channels from which they were taken, so that trial DMs are true ones.
void restore_dispersion(Observation& filterbank, double dm) {
  const double top_mhz = std::ranges::max(filterbank.channel_mhz);
  filterbank.edit_windows([&](const EditableWindow& window) {
#pragma omp parallel for
    for (int channel = window.first; channel < window.end; ++channel) {
      const double delay =
          std::rint(dm * dispersion_delay(filterbank.channel_mhz[channel], top_mhz) / filterbank.sample_s);
      window.with_channel(channel, [&](auto* row) {
        std::rotate(row, row + window.samples - static_cast<int>(std::fmod(delay, window.samples)),
                    row + window.samples);
      });
    }
  });
  filterbank.notes.push_back(fmt::format(
      "the header says that the channels are aligned for DM {:g} (refdm), so the DMs here include that", dm));
}

}  // namespace

Observation read_sigproc(const Path& path, const PlaceSamples& place) {
  std::ifstream file(path, std::ios::binary);
  const Header header(file, path);
  const double type = header.get("data_type", 1);
  const double channels = type == 2 ? 1 : header.get("nchans");
  const auto bits = static_cast<int>(header.get("nbits"));
  if (type < 0 || type > 2)
    header.fail(fmt::format("has data_type {}, which is no filterbank or series", type));
  if (channels < 1 || channels > most_channels)
    header.fail(fmt::format("has {} channels; a search takes from 1 to {}", channels, most_channels));
  if (bits < 1 || bits > 32 || (bits & (bits - 1)) != 0)
    header.fail(fmt::format("has {} bits a sample, not 1, 2, 4, 8, 16 or 32", bits));
  const double polarisations = std::max(header.get("nifs", 1), 1.0);
  if (polarisations > 4)
    header.fail(fmt::format("has {} polarisations (nifs), and not 1 to 4", polarisations));
  const SpectrumLayout layout{bits, static_cast<std::size_t>(channels),
                              static_cast<std::size_t>(polarisations)};

  Observation observation;
  if (channels > 1) {
    observation.kind = Observation::Kind::Filterbank;
    observation.channel_mhz = header.channel_mhz(static_cast<int>(channels));
  }
  const double data_bits = 8 * static_cast<double>(std::filesystem::file_size(path) - file.tellg());
  const double sample_bits = channels * polarisations * bits;
  const double samples = std::floor(data_bits / sample_bits);
  set_sampling(observation, samples, header.get("tsamp"), path);
  if (const double spare = std::floor((data_bits - samples * sample_bits) / 8); spare > 0)
    observation.notes.push_back(
        fmt::format("the file ends within a sample, whose {} bytes are left out", spare));
  if (samples < header.get("nsamples", 0))
    observation.notes.push_back(
        fmt::format("the file is truncated: it has {} of its {} samples", samples, header.get("nsamples")));
  if (polarisations > 1) observation.notes.emplace_back("the first two polarisations are added");
  StoredSpectra stored{.file = FileDescriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC)),
                       .start = static_cast<std::size_t>(file.tellg()),
                       .layout = layout};
  // Turning the sign bit over adds a constant, which no search sees.
  if (holds_signed_values(file, layout, observation.samples, header.get("signed", 0)))
    stored.sign = 1U << (bits - 1);
  if (!file || !stored.file.is_open()) header.fail("cannot be read");
  load_samples(observation, layout.fits_in_bytes(), path, place, [&](const TimeSlab& slab) {
    if (const int cause =
            slab.bytes != nullptr ? stored.read(slab, slab.bytes) : stored.read(slab, slab.values))
      throw_file_error(path, "be read", {cause, std::generic_category()});
  });
  const double dm = header.get("refdm", 0);
  if (channels == 1 && std::isfinite(dm)) observation.dm = dm;
  if (channels > 1 && dm > 0 && dm < 1e5) restore_dispersion(observation, dm);
  return observation;
}

void write_sigproc(const Path& path, const Observation& observation) {
  const StagedFile staged(path);
  std::ofstream file(staged.path(), std::ios::binary);
  const auto put = [&](auto value) { file.write(reinterpret_cast<const char*>(&value), sizeof value); };
  const auto entry = [&](const std::string& key, auto... value) {
    put(static_cast<std::int32_t>(key.size()));
    file << key;
    (put(value), ...);
  };
  const int channels = observation.channels();
  entry("HEADER_START");
  entry("data_type", channels > 1 ? 1 : 2);
  entry("nchans", channels);
  entry("nbits", channels > 1 ? 8 : 32);
  entry("nifs", 1);
  entry("tsamp", observation.sample_s);
  if (channels > 1) {
    entry("fch1", observation.channel_mhz[0]);
    entry("foff", observation.channel_mhz[1] - observation.channel_mhz[0]);
  } else {
    entry("refdm", observation.dm);
  }
  entry("HEADER_END");
  file.write(reinterpret_cast<const char*>(observation.values.data()),
             static_cast<std::streamsize>(observation.values.size() * sizeof(float)));
  std::string spectrum(channels, '\0');
  for (std::size_t time = 0; time < observation.bytes.size() / channels; ++time) {
    for (std::size_t channel = 0; channel < spectrum.size(); ++channel)
      spectrum[channel] = static_cast<char>(observation.bytes[channel * observation.samples + time]);
    file << spectrum;
  }
  if (!file.flush()) throw InputError(path.string() + ": cannot be written; is its disk full?");
  staged.commit();
}

}  // namespace reprise
