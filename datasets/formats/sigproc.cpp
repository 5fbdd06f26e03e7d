// SIGPROC's files: a header of keys and values, then spectra in order of time. Only its key tells the size of
// a value, so an unknown key cannot be skipped.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <fstream>
#include <map>
#include <set>
#include <span>

#include "datasets/formats/observation_file.hpp"
#include "reprise/errors.hpp"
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

template <class T>
T stored_at(const std::vector<std::uint8_t>& raw, std::size_t index) {
  T value;
  std::memcpy(&value, &raw[index * sizeof value], sizeof value);
  return value;
}

// How the values of one sample in time are stored: each polarisation's channels in turn.
struct SpectrumLayout {
  int bits = 0;
  std::size_t channels = 0;
  std::size_t polarisations = 1;

  [[nodiscard]] std::size_t values() const { return channels * polarisations; }
  // The first value has a byte's lowest bits.
  [[nodiscard]] unsigned integer(const std::vector<std::uint8_t>& raw, std::size_t index) const {
    return bits == 16 ? stored_at<std::uint16_t>(raw, index)
                      : (raw[index * bits / 8] >> (index * bits % 8)) & ((1U << bits) - 1);
  }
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
    for (std::size_t k = layout.values(); k < raw.size() * 8 / layout.bits; ++k) {
      const unsigned now = layout.integer(raw, k);
      const unsigned before = layout.integer(raw, k - layout.values());
      changes[0] += std::abs(1.0 * now - before);
      changes[1] += std::abs(1.0 * (now ^ sign) - (before ^ sign));
    }
  }
  file.seekg(start);
  if (std::abs(changes[1] - changes[0]) > 0.1 * (changes[0] + changes[1])) return changes[1] < changes[0];
  return key > 0;
}

// Reads all the spectra, and lays each channel out on its own. `decode(raw, index)` gives one value.
template <class T, class Decode>
void read_channels(std::istream& file, const SpectrumLayout& layout, std::size_t samples,
                   HostArray<T>& channels, Decode decode) {
  const std::size_t count = layout.channels;
  constexpr std::size_t tile = 64;  // Spectra. It also keeps every piece to whole bytes.
  const std::size_t piece = round_up(pieces(std::size_t{4} << 20U, layout.values()), tile);
  channels.resize(count * samples);
  std::vector<std::uint8_t> raw;
  for (std::size_t first = 0; first < samples && file; first += piece) {
    const std::size_t length = std::min(piece, samples - first);
    raw.resize(pieces<std::size_t>(length * layout.values() * layout.bits, 8));
    file.read(reinterpret_cast<char*>(raw.data()), std::ssize(raw));
#pragma omp parallel for if (count > 1)
    for (std::size_t start = 0; start < length; start += tile) {
      const std::size_t end = std::min(start + tile, length);
      for (std::size_t channel = 0; channel < count; ++channel) {
        T* const row = &channels[channel * samples + first];
        for (std::size_t time = start; time < end; ++time) {
          const std::size_t index = time * layout.values() + channel;
          row[time] =
              static_cast<T>(layout.polarisations == 1 ? decode(raw, index)
                                                       : decode(raw, index) + decode(raw, index + count));
        }
      }
    }
  }
}

bool fits_in_bytes(const SpectrumLayout& layout) {
  return layout.channels > 1 && layout.bits <= (layout.polarisations == 1 ? 8 : 4);
}

void read_values(std::istream& file, const SpectrumLayout& layout, double signed_key,
                 Observation& observation) {
  const std::size_t samples = observation.samples;
  if (layout.bits == 32) {
    read_channels(file, layout, samples, observation.values,
                  [](const auto& raw, std::size_t index) { return stored_at<float>(raw, index); });
    return;
  }
  // Turning the sign bit over adds a constant, which no search sees.
  const unsigned sign = holds_signed_values(file, layout, samples, signed_key) ? 1U << (layout.bits - 1) : 0;
  const auto decode = [layout, sign](const std::vector<std::uint8_t>& raw, std::size_t index) {
    return layout.integer(raw, index) ^ sign;
  };
  if (fits_in_bytes(layout)) {
    read_channels(file, layout, samples, observation.bytes, decode);
  } else {
    read_channels(file, layout, samples, observation.values, decode);
  }
}

// Puts the delays back into channels from which they were taken, so that trial DMs are true ones.
void restore_dispersion(Observation& filterbank, double dm) {
  const double top_mhz = std::ranges::max(filterbank.channel_mhz);
  for (std::size_t channel = 0; channel < filterbank.channel_mhz.size(); ++channel) {
    const double delay =
        std::rint(dm * dispersion_delay(filterbank.channel_mhz[channel], top_mhz) / filterbank.sample_s);
    const auto rotate = [&](auto& values) {
      if (values.empty()) return;
      const std::span row(&values[channel * filterbank.samples], filterbank.samples);
      std::ranges::rotate(row, row.end() - static_cast<int>(std::fmod(delay, filterbank.samples)));
    };
    rotate(filterbank.bytes);
    rotate(filterbank.values);
  }
  filterbank.notes.push_back(fmt::format(
      "the header says that the channels are aligned for DM {:g} (refdm), so the DMs here include that", dm));
}

}  // namespace

Observation read_sigproc(const Path& path) {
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
  require_memory(samples * channels * (fits_in_bytes(layout) ? 1 : 4), "split " + path.string() + " in time");
  read_values(file, layout, header.get("signed", 0), observation);
  if (!file) header.fail("cannot be read");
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
