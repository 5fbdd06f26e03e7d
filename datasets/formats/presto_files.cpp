// PRESTO's .dat and .fft are bare single-precision values. A text file beside them, the .inf, describes them.
#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <fstream>

#include "datasets/formats/observation_file.hpp"
#include "reprise/errors.hpp"
#include "support/text.hpp"
#include "support/text_lines.hpp"

namespace reprise {
namespace {

class Description {
 public:
  explicit Description(const Path& path) : name_(path) {
    for (const TextLine& line : read_lines(path)) {
      if (line.text.find("additional notes") != std::string::npos) break;  // Free text follows.
      // The last, since old labels hold "(1=yes, 0=no)".
      if (const auto equals = line.text.rfind('='); equals != std::string::npos)
        lines_.push_back({line.text.substr(0, equals), boost::trim_copy(line.text.substr(equals + 1))});
    }
  }

  // Labels vary between writers, so a line that lacks the usual one is found by its place. Files of made-up
  // data leave out the seven lines on the observation.
  [[nodiscard]] double required(const std::string& label, std::size_t place) const {
    if (const auto value = labelled(label)) return *value;
    if (lines_.size() > 1 && lines_[1].value.starts_with("none")) place -= 7;
    const auto value = place < lines_.size() ? parse_number(lines_[place].value) : std::nullopt;
    if (!value || is_known(lines_[place].label))
      throw InputError(fmt::format("{}: has no line for the {}", name_, label));
    return *value;
  }

  [[nodiscard]] double dm() const {
    if (const auto value = labelled("dispersion")) return *value;
    const auto band = std::ranges::find_if(lines_, [](const Line& line) { return line.value == "radio"; });
    return lines_.end() - band > 2 ? parse_number(band[2].value).value_or(0) : 0;
  }

  static constexpr const char* length_label = "number of bins";
  static constexpr const char* sampling_label = "width of each";

 private:
  struct Line {
    std::string label;
    std::string value;
  };

  static bool is_known(const std::string& label) {
    return std::ranges::any_of(std::array{length_label, sampling_label, "breaks", "barycent", "epoch"},
                               [&](const char* known) { return label.find(known) != std::string::npos; });
  }

  [[nodiscard]] std::optional<double> labelled(const std::string& label) const {
    for (const Line& line : lines_) {
      if (line.label.find(label) == std::string::npos) continue;
      if (const auto value = parse_number(line.value)) return value;
      throw InputError(fmt::format("{}: the line '{}' holds '{}', which is not a number", name_,
                                   boost::trim_copy(line.label), line.value));
    }
    return std::nullopt;
  }

  std::string name_;
  std::vector<Line> lines_;
};

Path description_beside(Path path) {
  const std::string data = path;
  for (const char* ending : {".INF", ".inf"}) {
    if (std::filesystem::exists(path.replace_extension(ending))) return path;
  }
  throw InputError(
      fmt::format("{}: needs {} beside it, for its length and sampling time", data, path.string()));
}

}  // namespace

Observation read_presto(const Path& path, Observation::Kind kind) {
  const Path described_in = description_beside(path);
  const Description description(described_in);
  Observation observation{.kind = kind, .dm = description.dm()};
  const double samples = description.required(Description::length_label, 9);
  set_sampling(observation, samples, description.required(Description::sampling_label, 10), described_in);
  if (kind == Observation::Kind::Spectrum && observation.samples % 2 != 0)
    throw InputError(
        fmt::format("{}: gives an odd number of samples, which no .fft has", described_in.string()));
  const std::uintmax_t size = std::filesystem::file_size(path);
  const std::uintmax_t expected = sizeof(float) * observation.samples;
  if (size != expected)
    throw InputError(fmt::format("{}: is {}: it has {} bytes, and the {} samples that {} gives take {}",
                                 path.string(), size < expected ? "truncated" : "too long", size,
                                 observation.samples, described_in.filename().string(), expected));
  require_memory(static_cast<double>(size), "split " + path.string());
  observation.values.resize(observation.samples);
  if (!std::ifstream(path, std::ios::binary)
           .read(reinterpret_cast<char*>(observation.values.data()), static_cast<std::streamsize>(size)))
    throw InputError(path.string() + ": cannot be read");
  return observation;
}

void write_presto(const Path& path, const Observation& observation) {
  write_text_file(path, {reinterpret_cast<const char*>(observation.values.data()),
                         observation.values.size() * sizeof(float)});
  std::string text;
  const auto line = [&](const char* label, const auto& value) {
    text += fmt::format(" {:<39}=  {}\n", label, value);
  };
  line("Data file name without suffix", path.stem().string());
  line("Telescope used", "None (Artificial Data Set)");
  line("Number of bins in the time series", observation.samples);
  line("Width of each time series bin (sec)", observation.sample_s);
  line("Any breaks in the data? (1 yes, 0 no)", 0);
  line("Data analyzed by", "reprise");
  write_text_file(Path(path).replace_extension(".inf"), text + " Any additional notes:\n    Generated.\n");
}

}  // namespace reprise
