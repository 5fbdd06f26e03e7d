#include "tests/pulsar/helpers.hpp"
#include "variants/pulsar/engine/lists.hpp"

namespace reprise::test {
namespace {

template <class T>
std::string bytes_of_value(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::string word(const std::string& text) { return bytes_of_value(static_cast<int>(text.size())) + text; }

template <class T>
std::string entry(const std::string& key, T value) {
  return word(key) + bytes_of_value(value);
}

class PulsarFiles : public InFolder {
 protected:
  static constexpr int samples = 300;
  static constexpr int channels = 6;

  static unsigned value_at(int time, int channel, int bits) {
    return (time * 7919U + channel * 31U + time / 3) % (1U << std::min(bits, 16));
  }

  static std::string spectra(int bits, int width = channels, int length = samples) {
    std::string data(pieces(length * width * bits, 8), '\0');
    for (int index = 0; index < length * width; ++index) {
      const unsigned value = value_at(index / width, index % width, bits);
      const unsigned stored = bits == 32 ? std::bit_cast<unsigned>(static_cast<float>(value)) : value;
      for (int bit = 0; bit < bits; ++bit) {
        char& byte = data[(index * bits + bit) / 8];
        byte = static_cast<char>(static_cast<unsigned char>(byte) | (stored >> bit & 1U)
                                                                        << ((index * bits + bit) % 8));
      }
    }
    return data;
  }

  [[nodiscard]] Path filterbank(int bits, const std::string& more = "", const std::string& data = "") const {
    write_text_file(file("a.fil"), word("HEADER_START") + word("source_name") + word("two words") +
                                       entry("nbits", bits) + entry("foff", 2.0) + entry("nchans", channels) +
                                       entry("tsamp", 1e-3) + entry("fch1", 400.0) + more +
                                       word("HEADER_END") + (data.empty() ? spectra(bits) : data));
    return file("a.fil");
  }

  [[nodiscard]] Path series(const std::string& description) const {
    write_presto(file("a.dat"), make_observation({.samples = samples}));
    write_text_file(file("a.inf"), description);
    return file("a.dat");
  }

  // NOLINTNEXTLINE(modernize-use-nodiscard)
  std::vector<IgnoredLine> ignored(const std::string& text) const {
    write_text_file(file("birds"), text);
    return parse_ignored(file("birds"));
  }
};

TEST_F(PulsarFiles, EveryDepthOfFilterbankIsRead) {
  for (const int bits : {1, 2, 4, 8, 16, 32}) {
    const Observation read = read_sigproc(filterbank(bits));
    ASSERT_EQ(read.samples, samples);
    EXPECT_EQ(read.channel_mhz.back(), 410);
    for (int index = 0; index < samples * channels; ++index) {
      const double value = bits <= 8 ? 1.0 * read.bytes[index] : read.values[index];
      ASSERT_EQ(value, value_at(index % samples, index / samples, bits)) << bits;
    }
  }
}

// The sizes give several pieces, whole squares, and some left over in both directions.
TEST_F(PulsarFiles, AWideFilterbankIsReadInPiecesIntoMemoryOrAScratchFile) {
  constexpr int width = 53;
  constexpr int length = 10600;
  for (const int bits : {1, 2, 4, 8, 16, 32}) {
    std::vector<float> expected(std::size_t{width} * length);
    for (int index = 0; index < width * length; ++index)
      expected[index] = static_cast<float>(value_at(index % length, index / length, bits));
    const Path path = filterbank(bits, entry("nchans", width), spectra(bits, width, length));
    EXPECT_TRUE(samples_of(read_sigproc(path)) == expected) << bits;
    const Observation streamed = read_sigproc(path, in_scratch_file());
    EXPECT_TRUE(streamed.bytes.empty() && streamed.values.empty());
    EXPECT_TRUE(samples_of(streamed) == expected) << bits;
  }
}

TEST_F(PulsarFiles, AScratchFileIsAlignedCentredAndRefusedAsMemoryIs) {
  for (const int bits : {8, 32}) {
    const Path path = filterbank(bits, entry("refdm", 50.0));
    EXPECT_EQ(samples_of(read_observation(path, in_scratch_file())), samples_of(read_observation(path)));
    std::string data(samples * channels * bits / 8, 'a');
    EXPECT_INPUT_ERROR(read_observation(filterbank(bits, "", data), in_scratch_file()), "constant in time");
    data.back() = 'b';
    EXPECT_NO_THROW(read_observation(
        filterbank(8, "", data.substr(data.size() - std::size_t{samples} * channels)), in_scratch_file()));
  }
}

TEST_F(PulsarFiles, TheDataAndNotTheKeyTellWhetherValuesAreSigned) {
  for (const int level : {0, 96, 128}) {
    std::string data;
    for (int index = 0; index < samples * channels; ++index)
      data +=
          static_cast<char>(level + static_cast<int>(value_at(index / channels, index % channels, 6)) - 20);
    for (const std::string& key : {std::string(), entry("signed", '\1'), entry("signed", '\xff')}) {
      const Observation read = read_sigproc(filterbank(8, key, data));
      for (int time = 0; time < samples; ++time)
        ASSERT_EQ(read.bytes[time] - read.bytes[0], static_cast<int>(value_at(time, 0, 6))) << level;
    }
  }
}

TEST_F(PulsarFiles, PolarisationsAreAddedAndACutFileIsReadAsFarAsItGoes) {
  for (const int bits : {4, 8, 32}) {
    const Observation read =
        read_sigproc(filterbank(bits, entry("nifs", 2), spectra(bits) + spectra(bits) + "x"));
    ASSERT_EQ(read.samples, samples);
    EXPECT_EQ(bits == 4 ? 1.0F * read.bytes[samples + 5] : read.values[samples + 5],
              value_at(10, 1, bits) + value_at(11, 1, bits));
    EXPECT_THAT(read.notes, ::testing::Contains(HasSubstr("whose 1 bytes are left out")));
  }
  EXPECT_THAT(read_sigproc(filterbank(8, entry("nsamples", 2000000000))).notes,
              ::testing::Contains(HasSubstr("300 of its 2000000000 samples")));
}

TEST_F(PulsarFiles, ChannelsThatWereAlignedGetTheirDelaysBack) {
  const Observation read = read_sigproc(filterbank(8, entry("refdm", 50.0)));
  const int delay = 62;  // 4149 s * 50 * (400^-2 - 410^-2), in milliseconds.
  for (int time = 0; time < samples; ++time)
    ASSERT_EQ(read.bytes[(time + delay) % samples], value_at(time, 0, 8));
}

TEST_F(PulsarFiles, AFaultyFilterbankIsRefusedByItsCause) {
  EXPECT_INPUT_ERROR(read_observation(filterbank(8, entry("colour", 1))), "unknown key 'colour'");
  EXPECT_INPUT_ERROR(read_observation(filterbank(8, entry("nifs", 5))), "5 polarisations");
  EXPECT_INPUT_ERROR(read_observation(filterbank(8, entry("nbits", 3))), "3 bits");
  EXPECT_INPUT_ERROR(read_observation(filterbank(8, entry("nchans", 0))), "0 channels");
  EXPECT_INPUT_ERROR(read_observation(filterbank(8, entry("foff", 0.0))), "a frequency of its own");
  EXPECT_INPUT_ERROR(read_observation(filterbank(8, entry("tsamp", std::nan("")))), "sampling time");
  EXPECT_INPUT_ERROR(read_observation(filterbank(8, "", std::string(6000, 'x'))), "constant");
  EXPECT_THAT(read_observation(filterbank(32, "", spectra(32).replace(56, 4, bytes_of_value(NAN)))).notes,
              ::testing::Contains(HasSubstr("1 samples are missing")));
  const std::string whole = read_text_file(filterbank(8));
  for (std::size_t length = 0; length < 160; ++length) {
    write_text_file(file("cut.fil"), whole.substr(0, length));
    EXPECT_INPUT_ERROR(read_observation(file("cut.fil")), "cut.fil: ");
  }
}

TEST_F(PulsarFiles, AnInfIsReadAsItIsSaved) {
  const std::string head =
      " Name = a\n Telescope = GBT\n Instrument = x\n Object = y\n RA = 1\n Dec = 2\n By = z\n MJD = 5\n "
      "Moved (1=yes, 0=no) = 0\n";
  for (const std::string& text :
       {head + " Number of bins in the time series = 300\n Width of each time series bin (sec) = 0.002\n Any "
               "breaks = 1\n"
               " On/Off bin pair #  1 = 0 , 99\n Type of observation = X-ray\n Any additional notes:\n "
               "Dispersion = none\n",
        head + "Length=300\nStep=2e-3\n",
        std::string("\xEF\xBB\xBFMy series\r\n\r\nNUMBER OF BINS\t=\t300\r\nWIDTH OF EACH BIN = 0.002 \r\n"),
        std::string("Name = a\nTelescope = None (Artificial Data Set)\nN = 300\ndt = 0.002")}) {
    const Observation read = read_observation(series(text));
    EXPECT_EQ(read.samples, samples);
    EXPECT_EQ(read.sample_s, 0.002);
    EXPECT_EQ(read.dm, 0);
  }
  EXPECT_EQ(read_observation(series(head + "N=300\ndt=1\nGaps=0\nBand=Radio\nBeam=5\nDM=12.5\n")).dm, 12.5);
  EXPECT_INPUT_ERROR(read_observation(series("Number of bins = 300\nWidth of each bin = 0,002")),
                     "'0,002', which is not a number");
  EXPECT_INPUT_ERROR(read_observation(series("Number of bins = 300\n")), "no line for the width");
  EXPECT_INPUT_ERROR(read_observation(series("Number of bins = 400\nWidth of each bin = 1")), "truncated");
  EXPECT_INPUT_ERROR(read_observation(series("Number of bins = 1e15\nWidth of each bin = 1")),
                     "a search takes from");
  std::filesystem::remove(file("a.inf"));
  EXPECT_INPUT_ERROR(read_observation(file("a.dat")), "a.inf beside it");
}

TEST_F(PulsarFiles, InterferenceListsAreReadAsTheyAreSaved) {
  for (const std::string text :
       {"50.5 0.25 3 1 0\n", "# mains\r\n\r\n50.5,0.25,3,1\r\n", "\uFEFFFreq;Width\n50,5;0,25;3;1",
        R"("50.5","0.25","3","1")", "50.5, 0.25, 3, 1  # wanders", "B\t50.5\t0.25\t3\t1\n,,,\n"}) {
    const auto lines = ignored(text);
    ASSERT_EQ(lines.size(), 1) << text;
    EXPECT_EQ(std::tuple(lines[0].hz, lines[0].width_hz, lines[0].harmonics, lines[0].widens),
              std::tuple(50.5, 0.25, 3, true));
  }
  EXPECT_EQ(ignored("50\n60\n").at(1).harmonics, 32);
  EXPECT_EQ(parse_ignored("50,1.25:0.01").at(1).width_hz, 0.01);
  EXPECT_EQ(ignored("0.05 0.1\n59.94:0.2").at(1).width_hz, 0.2);
  for (const std::string text : {"60,50", "60 50", "~59.94 0.2\n50", "mains 59.94 0.2\n50", ",0.1"})
    EXPECT_INPUT_ERROR(ignored(text), "line 1");
  EXPECT_INPUT_ERROR(ignored("50\nsixty\n"), "line 2");
  EXPECT_INPUT_ERROR(ignored("# none\n"), "no frequencies");
  EXPECT_INPUT_ERROR(parse_ignored("49:51"), "HZ:WIDTH");
  EXPECT_INPUT_ERROR(parse_ignored("missing.txt"), "neither a file");
}

}  // namespace
}  // namespace reprise::test
