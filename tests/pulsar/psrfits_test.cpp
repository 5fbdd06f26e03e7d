#include <fitsio.h>

#include "tests/pulsar/helpers.hpp"

namespace reprise::test {
namespace {

struct PsrfitsRecipe {
  int bits = 8;
  std::string polarisations = "AA+BB";
  int count = 1;
  bool has_steady_scales = false;
  int dropped_row = -1;
  std::string mode = "SEARCH";
};

class Psrfits : public InFolder {
 protected:
  static constexpr int rows = 3;
  static constexpr int row_samples = 128;
  static constexpr int channels = 8;
  static constexpr int dead_channel = 6;

  static unsigned stored(int time, int plane, int bits) {
    return (time * 7919U + plane * 31U + time / 3) % (1U << std::min(bits, 8));
  }
  static float scale(int row, int plane) { return 0.5F + 0.25F * static_cast<float>(row + plane); }
  static float offset(int row, int plane) { return static_cast<float>(100 * row - plane); }

  [[nodiscard]] Path write(PsrfitsRecipe recipe) const {
    fitsfile* out = nullptr;
    int status = 0;
    const auto text = [&](const char* key, const std::string& value) {
      fits_write_key_str(out, key, value.c_str(), "", &status);
    };
    const auto number = [&](const char* key, double value) {
      fits_write_key_dbl(out, key, value, -10, "", &status);
    };
    fits_create_file(&out, ("!" + file("a.sf").string()).c_str(), &status);
    fits_create_img(out, BYTE_IMG, 0, nullptr, &status);
    text("FITSTYPE", "PSRFITS");
    text("OBS_MODE", recipe.mode);
    fits_create_tbl(out, BINARY_TBL, 0, 0, nullptr, nullptr, nullptr, "SUBINT", &status);
    const int planes = channels * recipe.count;
    const int elements = row_samples * planes * std::min(recipe.bits, 8) / 8;
    int column = 0;
    for (auto [name, format] : std::vector<std::pair<std::string, std::string>>{
             {"OFFS_SUB", "1D"},
             {"DAT_FREQ", "8D"},
             {"DAT_WTS", "8E"},
             {"DAT_OFFS", std::to_string(planes) + "E"},
             {"DAT_SCL", std::to_string(planes) + "E"},
             {"DATA",
              std::to_string(elements) + (recipe.bits == 32 ? "E" : (recipe.bits == 16 ? "I" : "B"))}})
      fits_insert_col(out, ++column, name.data(), format.data(), &status);
    text("POL_TYPE", recipe.polarisations);
    for (const auto& [key, value] : std::map<std::string, double>{{"NPOL", recipe.count},
                                                                  {"NBITS", recipe.bits},
                                                                  {"NCHAN", channels},
                                                                  {"NSBLK", row_samples},
                                                                  {"TBIN", 1e-3},
                                                                  {"ZERO_OFF", 0.5}})
      number(key.c_str(), value);
    for (int row = 0, written = 1; row < rows; ++row) {
      if (row == recipe.dropped_row) continue;
      std::array<std::vector<double>, 6> cells{{{(row + 0.5) * row_samples * 1e-3}}};
      for (int plane = 0; plane < planes; ++plane) {
        if (plane < channels) cells[1].push_back(1400 - plane);
        if (plane < channels) cells[2].push_back(plane == dead_channel ? 0 : 2);
        cells[3].push_back(offset(recipe.has_steady_scales ? 0 : row, plane));
        cells[4].push_back(scale(recipe.has_steady_scales ? 0 : row, plane));
      }
      // The first value of a byte is in its highest bits.
      cells[5].resize(elements);
      const int in_element = row_samples * planes / elements;
      for (int k = 0; k < row_samples * planes; ++k)
        cells[5][k / in_element] = std::ldexp(cells[5][k / in_element], recipe.bits) +
                                   stored(row * row_samples + k / planes, k % planes, recipe.bits);
      for (int k = 0; k < 6; ++k)
        fits_write_col(out, TDOUBLE, k + 1, written, 1, std::ssize(cells[k]), cells[k].data(), &status);
      ++written;
    }
    fits_close_file(out, &status);
    EXPECT_EQ(status, 0);
    return file("a.sf");
  }
};

TEST_F(Psrfits, AppliesScalesOffsetsAndWeightsAndAddsTheFeeds) {
  for (const int bits : {1, 2, 4, 8, 16, 32}) {
    for (const auto& [type, count, added] :
         {std::tuple("AA+BB", 1, 1), {"AABB", 2, 2}, {"AABBCRCI", 4, 2}, {"IQUV", 4, 1}}) {
      const Observation read = read_psrfits(write({.bits = bits, .polarisations = type, .count = count}));
      ASSERT_EQ(read.samples, rows * row_samples);
      EXPECT_EQ(read.channel_mhz.back(), 1393);
      for (int k = 0; k < read.samples * channels; ++k) {
        const int time = k % read.samples;
        double expected = k / read.samples == dead_channel ? NAN : 0;
        for (int plane = k / read.samples; plane < added * channels; plane += channels)
          expected += 2 * ((stored(time, plane, bits) - 0.5) * scale(time / row_samples, plane) +
                           offset(time / row_samples, plane));
        ASSERT_THAT(read.values[k], ::testing::NanSensitiveFloatEq(static_cast<float>(expected)))
            << bits << type << k;
      }
    }
  }
}

TEST_F(Psrfits, KeepsBytesUnderSteadyScalesAndLeavesRoomForADroppedRow) {
  const Observation steady = read_psrfits(write({.bits = 2, .has_steady_scales = true}));
  for (int time = 0; time < steady.samples; ++time) {
    ASSERT_EQ(steady.bytes[3 * steady.samples + time], stored(time, 3, 2));
    ASSERT_EQ(steady.bytes[dead_channel * steady.samples + time], 0);
  }
  const Observation dropped = read_psrfits(write({.has_steady_scales = true, .dropped_row = 1}));
  ASSERT_EQ(dropped.samples, rows * row_samples);
  EXPECT_TRUE(std::isnan(dropped.values[200]));
  EXPECT_EQ(dropped.values[300], stored(300, 0, 8) - 0.5);
}

// The least window holds half a row.
TEST_F(Psrfits, AScratchFileGetsTheSameSamples) {
  for (const int bits : {1, 4, 8, 16, 32}) {
    for (const PsrfitsRecipe& recipe : {PsrfitsRecipe{.bits = bits, .has_steady_scales = true},
                                        {.bits = bits, .polarisations = "AABB", .count = 2},
                                        {.bits = bits, .dropped_row = 1}}) {
      const Observation streamed = read_observation(write(recipe), in_scratch_file());
      const Observation whole = read_observation(file("a.sf"));
      ASSERT_TRUE(streamed.file);
      EXPECT_EQ(samples_of(streamed), samples_of(whole)) << bits;
      EXPECT_EQ(streamed.notes, whole.notes);
    }
  }
}

TEST_F(Psrfits, RefusesFoldedAndCutFiles) {
  EXPECT_INPUT_ERROR(read_observation(write({.mode = "PSR"})), "only search mode");
  std::filesystem::resize_file(write({.bits = 32}), 12000);
  EXPECT_INPUT_ERROR(read_observation(file("a.sf")), "truncated");
}

}  // namespace
}  // namespace reprise::test
