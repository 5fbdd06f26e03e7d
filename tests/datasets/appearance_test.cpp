// A photograph is read as a viewer shows it: upright, opaque, and in the range that its samples use.
#include "tests/datasets/photographs.hpp"

namespace reprise::test {
namespace {

TEST_F(Photographs, AreTurnedAsAViewerShowsThem) {
  // Where the stored picture "abc/def" has its letters when it is shown.
  const std::array<std::string, 8> shown{"abcdef", "cbafed", "fedcba", "defabc",
                                         "adbecf", "daebfc", "fcebda", "cfbead"};
  const auto letters = [&](bool as_stored) {
    const Photograph photograph = read_photograph(path(), /*stretch=*/false, as_stored);
    std::string text = std::to_string(photograph.width);
    for (const float grey : photograph.pixels) text += static_cast<char>(std::lround(255 * grey));
    return text;
  };
  for (int orientation = 1; orientation <= 8; ++orientation) {
    const std::string exif = exif_block(orientation, orientation % 2 == 0);
    std::string rgba;
    for (const char letter : std::string("abcdef")) rgba += std::string(3, letter) + '\xff';
    const PngPicture png{.columns = 3, .rows = 2, .samples = "abcdef"};
    save_pages(path(), {.columns = 3, .rows = 2, .tags = {{TIFFTAG_ORIENTATION, orientation}}}, "abcdef");
    for (const std::string& bytes :
         {read_text_file(path()), png.bytes(png_chunk("eXIf", exif)), png.bytes("", png_chunk("eXIf", exif)),
          webp_of(rgba, 3, 2, exif), webp_of(rgba, 3, 2, std::string("Exif\0\0", 6) + exif)}) {
      write_text_file(path(), bytes);
      EXPECT_EQ(letters(false), (orientation < 5 ? "3" : "2") + shown.at(orientation - 1))
          << bytes.substr(0, 4);
      EXPECT_EQ(letters(true), "3abcdef");
    }
  }
}

TEST_F(Photographs, InJpegAreTurnedByExifThatFollowsXmp) {
  save_jpeg({3, 8});
  const Photograph stored = read_photograph(path());
  const auto marker = [](const std::string& body) {
    return "\xFF\xE1" + packed<std::uint16_t>({static_cast<std::uint16_t>(body.size() + 2)}, true) + body;
  };
  const std::string plain = read_text_file(path());
  const auto with_exif = [&](const std::string& exif) {
    write_text_file(path(), std::string(plain).insert(2, marker("http://ns.adobe.com/xap/1.0/") +
                                                             marker(std::string("Exif\0\0", 6) + exif)));
    return read_photograph(path());
  };
  const Photograph shown = with_exif(exif_block(6, true));
  ASSERT_EQ(shown.width, height);
  for (int k = 0; k < width * height; ++k)
    ASSERT_EQ(shown.at(height - 1 - k / width, k % width), stored.pixels[k]);
  for (const std::string& damaged : {exif_block(9, true), exif_block(6, true).substr(0, 13)})
    EXPECT_EQ(with_exif(damaged).pixels, stored.pixels);
  for (const char* xmp : {"<a><tiff:Orientation>6</tiff:Orientation></a>", "<a tiff:Orientation='6'/>"}) {
    write_text_file(path(), std::string(plain).insert(
                                2, marker(std::string("http://ns.adobe.com/xap/1.0/") + '\0' + xmp)));
    EXPECT_EQ(read_photograph(path()).pixels, shown.pixels);
  }
}

TEST_F(Photographs, AreLaidOverWhite) {
  const auto expect_shown = [&](const char* kind) {
    EXPECT_THAT(read_photograph(path()).pixels,
                ::testing::Pointwise(::testing::FloatNear(1e-6), {0.2F, 1.0F, 0.8F}))
        << kind;
  };
  const std::string straight{51, '\xff', 77, 0, 0, 51};
  const PngPicture labels{.columns = 3, .rows = 1, .type = 3, .samples = {0, 1, 2}};
  for (const auto& [kind, bytes] :
       {std::pair{"alpha", PngPicture{.columns = 3, .rows = 1, .type = 4, .samples = straight}.bytes()},
        {"palette", labels.bytes(png_chunk("PLTE", {51, 51, 51, 9, 8, 7, 0, 0, 0}) +
                                 png_chunk("tRNS", {'\xff', 0, 51}))},
        {"key",
         PngPicture{.columns = 3, .rows = 1, .samples = {51, 77, '\xcc'}}.bytes(png_chunk("tRNS", {0, 77}))},
        {"WebP", webp_of({51, 51, 51, '\xff', 9, 8, 7, 0, 0, 0, 0, 51}, 3, 1)}}) {
    write_text_file(path(), bytes);
    expect_shown(kind);
  }
  save_pages(path(), {.columns = 3, .rows = 1, .channels = 2, .alpha = EXTRASAMPLE_UNASSALPHA}, straight);
  expect_shown("straight");
  EXPECT_FLOAT_EQ(read_photograph(path(), /*stretch=*/false, /*as_stored=*/true).at(1, 0), 77.0F / 255);
  save_pages(path(), {.columns = 3, .rows = 1, .channels = 2, .alpha = EXTRASAMPLE_ASSOCALPHA},
             {51, '\xff', 0, 0, 51, 102});
  expect_shown("premultiplied");
}

TEST_F(Photographs, InCmykKeepTheirAlpha) {
  for (const auto& [alpha, inks] :
       {std::pair<std::uint16_t, std::string>{EXTRASAMPLE_UNASSALPHA, {0, 0, 0, -1, 51, -1, 0, 0, 0, -1}},
        {EXTRASAMPLE_ASSOCALPHA, {0, 0, 0, 51, 51, -1, 0, 0, 0, -1}}}) {
    save_pages(path(),
               {.columns = 2,
                .rows = 1,
                .channels = 5,
                .alpha = alpha,
                .tags = {{TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_SEPARATED}}},
               inks);
    EXPECT_THAT(read_photograph(path()).pixels,
                ::testing::Pointwise(::testing::FloatNear(1e-6), {0.8F, 0.701F}));
  }
}

TEST_F(Photographs, ThatAreBlankOverWhiteAreLaidOverBlack) {
  write_text_file(path(),
                  PngPicture{.columns = 3, .rows = 1, .type = 4, .samples = {-1, 0, -1, 51, -1, -1}}.bytes());
  EXPECT_THAT(read_photograph(path()).pixels, ::testing::ElementsAre(0, 0.2F, 1));
  EXPECT_THAT(read_photograph(path()).notes, ::testing::ElementsAre(HasSubstr("over black")));
}

TEST_F(Photographs, ThatAreDarkButForAHotPixelGetANoteOrAStretch) {
  std::string text = "P2 100 50 65535 65535";
  for (int k = 1; k < 5000; ++k) text += fmt::format(" {}", 100 + k % 5 * 1000);
  write_text_file(path(), text);
  EXPECT_THAT(read_photograph(path(), /*stretch=*/false, /*as_stored=*/true).notes,
              ::testing::ElementsAre(HasSubstr("span 6.1%")));
  EXPECT_THAT(read_photograph(path()).notes,
              ::testing::ElementsAre(HasSubstr("5 is taken as black and 4100 as white")));
  const Photograph stretched = read_photograph(path(), /*stretch=*/true, /*as_stored=*/true);
  EXPECT_TRUE(stretched.notes.empty());
  for (const auto& [x, grey] : {std::pair{0, 1.0}, {2, 0.5}, {4, 1.0}, {5, 0.0}})
    EXPECT_NEAR(stretched.at(x, 0), grey, 1e-6);
}

TEST_F(Photographs, AreScaledToTheRangeThatTheirSamplesUse) {
  const auto expect_ramp = [&]<class T>(T black, T white, int format) {
    std::vector<T> values(400);
    for (int k = 0; k < 400; ++k) values[k] = static_cast<T>(black + (1.0 * white - black) * (k % 4) / 3);
    save_pages(path(), {.columns = 20, .rows = 20, .bits = 8 * sizeof(T), .format = format}, packed(values));
    const Photograph photograph = read_photograph(path());
    for (int x = 0; x < 4; ++x) EXPECT_NEAR(photograph.at(x, 7), x / 3.0, 1e-3) << black << " to " << white;
  };
  for (const std::uint16_t white : {255, 1023, 4095, 16383, 65535})
    expect_ramp(std::uint16_t{0}, white, SAMPLEFORMAT_UINT);
  expect_ramp(std::uint16_t{31768}, std::uint16_t{33868}, SAMPLEFORMAT_UINT);
  expect_ramp(std::int16_t{-1000}, std::int16_t{2000}, SAMPLEFORMAT_INT);
  expect_ramp(0U, 3000000U, SAMPLEFORMAT_UINT);
  for (const float white : {1e-9F, 1.0F, 6.0F, 255.0F, 4095.0F})
    expect_ramp(0.0F, white, SAMPLEFORMAT_IEEEFP);
  expect_ramp(-1.0, 1.0, SAMPLEFORMAT_IEEEFP);

  // A picture need not reach its white, and NaN is black.
  save_pages(path(), {.columns = 3, .rows = 1, .bits = 32, .format = SAMPLEFORMAT_IEEEFP},
             packed<float>({0.25, NAN, 0.75}));
  EXPECT_THAT(read_photograph(path()).pixels, ::testing::ElementsAre(0.25, 0, 0.75));
  save_pages(path(), {.columns = 2, .rows = 1, .bits = 16}, packed<std::uint16_t>({819, 3276}));
  EXPECT_THAT(read_photograph(path()).pixels, ::testing::ElementsAre(0.2F, 0.8F));
}

class DeepPhotographs : public Photographs {
 protected:
  static constexpr int side = 200;

  // Waves from 0 to 1.
  static double wave(int x, int y) { return (1 + std::sin(x / 9.0) * std::cos(y / 7.0)) / 2; }

  template <class T, class Sample>
  [[nodiscard]] Photograph shown(Sample sample_at, int channels = 1) const {
    std::vector<T> values(side * side * channels);
    for (int k = 0; k < std::ssize(values); ++k)
      values[k] = static_cast<T>(sample_at(k / channels % side, k / channels / side, k % channels));
    save_pages(path(),
               {.columns = side,
                .rows = side,
                .bits = 8 * sizeof(T),
                .format = std::is_integral_v<T> ? SAMPLEFORMAT_UINT : SAMPLEFORMAT_IEEEFP,
                .channels = channels,
                .alpha = EXTRASAMPLE_UNASSALPHA},
               packed(values));
    return read_photograph(path());
  }

  static void expect_waves(const Photograph& photograph, const char* kind) {
    for (int x = 100; x < side; ++x) ASSERT_NEAR(photograph.at(x, 154), wave(x, 154), 1e-3) << kind;
  }
};

TEST_F(DeepPhotographs, KeepTheirRangeBesideFaultsAndMarks) {
  const auto with = [&](const char* kind, auto is_faulty, auto fault) {
    expect_waves(shown<std::uint16_t>(
                     [&](int x, int y, int) { return is_faulty(x, y) ? fault(x + y) : 4095 * wave(x, y); }),
                 kind);
  };
  with("a column", [](int x, int) { return x == 77; }, [](int) { return 65535; });
  with("an uneven column", [](int x, int) { return x == 77; }, [](int k) { return 200 * k; });
  with("a pair", [](int x, int y) { return x == 50 && y / 2 == 25; }, [](int) { return 8000; });
  with("a stamp", [](int x, int y) { return x < 4 && y == 0; }, [](int k) { return 65535 - 8000 * k; });
  with("a border", [](int x, int) { return x < 60; }, [](int) { return 65535; });
  expect_waves(shown<float>([](int x, int y, int) { return y < 120 ? -9999 : wave(x, y); }), "no data");
  expect_waves(shown<float>([](int x, int y, int) { return x < 3 && y < 3 ? 40 : wave(x, y); }), "a lamp");
  expect_waves(shown<std::uint16_t>([](int x, int y, int) { return 100.5 + 16383 * wave(x, y); }), "a bias");
  expect_waves(shown<std::uint16_t>(
                   [](int x, int y, int channel) {
                     if (channel == 1) return x < 60 ? 0 : 65535.0;
                     return x < 60 ? 300 * x + 150 * y : 4095 * wave(x, y);
                   },
                   2),
               "hidden pixels");
  expect_waves(shown<std::uint16_t>(
                   [](int x, int y, int channel) { return channel == 1 ? 4095 : 4095 * wave(x, y); }, 2),
               "alpha of 12 bits");
}

TEST_F(DeepPhotographs, OfAStarWithoutNoiseKeepTheirHighlights) {
  for (const double sigma : {3.0, 4.0, 6.0, 8.0}) {
    const auto star = [&](int x, int y, int) {
      return std::exp(-std::pow(std::hypot(x - 90, y - 110) / sigma, 2) / 2);
    };
    for (const Photograph& photograph : {shown<double>(star), shown<float>(star)})
      EXPECT_NEAR(photograph.at(93, 110), star(93, 110, 0), 1e-3) << sigma;
  }
}

TEST_F(DeepPhotographs, OfStarsKeepTheirHighlights) {
  for (const int apart : {200, 50}) {
    Random random(1, 0, 0);
    const Photograph stars = shown<std::uint16_t>([&](int x, int y, int) {
      const double distance = std::hypot(x % apart - 25, y % apart - 25);
      return 1000 + 100 * random.uniform() + 50000 * std::exp(-distance * distance / 8);
    });
    EXPECT_NEAR(stars.at(25, 25), 51050.0 / 65535, 1e-3) << apart;
    EXPECT_NEAR(stars.at(0, 0), 1050.0 / 65535, 1e-3) << apart;
  }
}

}  // namespace
}  // namespace reprise::test
