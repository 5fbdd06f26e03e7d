// `reprise subtract`, with no option, on files as telescopes and their pipelines deliver them.
#include <fitsio.h>
#include <fmt/format.h>

#include <numbers>

#include "datasets/formats/fits.hpp"
#include "harness/results/json.hpp"
#include "tests/subtraction/simulated_fields.hpp"
#include "tests/support/program.hpp"
#include "variants/subtraction/model/pixels.hpp"

namespace reprise::test {
namespace {

struct FitsUnit {
  Image<float> image;
  std::vector<std::string> cards;
};

std::string card(const std::string& key, const std::string& value) {
  return fmt::format("{:<8}= {}", key, value);
}

template <class Change>
Image<float> changed(Image<float> image, Change change) {
  for (int k = 0; k < image.width * image.height; ++k)
    image.pixels[k] = change(image.pixels[k], k % image.width, k / image.width);
  return image;
}

Image<float> times(const Image<float>& image, double factor, double offset = 0) {
  return changed(image, [=](float pixel, int, int) { return static_cast<float>((pixel + offset) * factor); });
}

class Delivered : public InFolder {
 protected:
  /// With `is_packed`, the images are quantised and dithered as fpack does by default.
  void save(const std::string& name, std::vector<FitsUnit> units, bool is_packed = false) const {
    fitsfile* out = nullptr;
    int status = 0;
    fits_create_file(&out, ("!" + file(name).string() + (is_packed ? "[compress]" : "")).c_str(), &status);
    for (FitsUnit& unit : units) {
      std::array<long, 2> sides{unit.image.width, unit.image.height};
      fits_create_img(out, FLOAT_IMG, unit.image.pixels.empty() ? 0 : 2, sides.data(), &status);
      for (const std::string& text : unit.cards) fits_write_record(out, text.c_str(), &status);
      if (!unit.image.pixels.empty())
        fits_write_img(out, TFLOAT, 1, std::ssize(unit.image.pixels), unit.image.pixels.data(), &status);
    }
    fits_close_file(out, &status);
    ASSERT_EQ(status, 0);
  }

  void save_both(const Image<float>& science, const Image<float>& old,
                 const std::vector<std::string>& cards = {}) const {
    save("new.fits", {{science, cards}});
    save("old.fits", {{old, cards}});
  }

  [[nodiscard]] Image<float> read(const std::string& name) const { return FitsReader(file(name)).read(); }

  /// The source has its flux, the noise image is true, nothing else stands out, and there is no warning.
  /// `unit` is one electron on the science image's scale.
  void expect_right(double unit = 1, const std::string& line = "new.fits old.fits --out d.fits") {
    const Outcome outcome = reprise("subtract " + line + " --noise-out n.fits --mask-out m.fits --json");
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(outcome.err, "");
    report_ = Json::parse(outcome.out);
    const Image<float> difference = read(line.substr(line.rfind(' ') + 1));
    const Image<float> noise = read("n.fits");
    const Image<float> mask = read("m.fits");
    EXPECT_NEAR(field_.new_flux_in(difference) / unit / field_.recipe.new_flux, 1, 0.08);
    double squares = 0;
    double usable = 0;
    std::string false_pixels;
    for (int k = 0; k < mask.width * mask.height; ++k) {
      const int row = k / mask.width;
      if (mask.pixels[k] >= subtraction::bits::unusable ||
          std::hypot(k % mask.width - field_.middle(), row - field_.middle()) < 1.3 * field_.aperture())
        continue;
      const double sigmas = difference.pixels[k] / noise.pixels[k];
      squares += sigmas * sigmas;
      ++usable;
      if (std::abs(sigmas) > 6) false_pixels += fmt::format("{:.1f} at {} {}; ", sigmas, k % mask.width, row);
    }
    EXPECT_GT(usable, 0.6 * mask.width * mask.height);
    EXPECT_NEAR(std::sqrt(squares / usable), 1, 0.1);
    EXPECT_EQ(false_pixels, "") << report_;
  }

  SimulatedPair field_{{}};
  Json report_;
};

TEST_F(Delivered, ACleanPair) {
  save_both(field_.science, field_.template_image);
  expect_right();
  EXPECT_NEAR(report_["kernel_sum"], 1, 0.003);
  EXPECT_NEAR(report_["science_seeing"], 4.7, 0.2);
}

TEST_F(Delivered, TheHeaderDescribesThePixelsInEitherScale) {
  save("new.fits", {{field_.science, {card("MAGZP", "26.0"), card("GAIN", "1.0"), card("BUNIT", "'ADU'")}}});
  save("old.fits", {{times(field_.template_image, 40), {card("MAGZP", "30.005"), card("GAIN", "0.025")}}});
  expect_right();
  EXPECT_EQ(FitsReader(file("d.fits")).header().number("MAGZP"), 26);
  expect_right(40, "new.fits old.fits --units template --out d.fits");
  const FitsHeader header = FitsReader(file("d.fits")).header();
  EXPECT_NEAR(header.number("MAGZP").value_or(0), 30.005, 0.005);
  EXPECT_NEAR(header.number("GAIN").value_or(0), 0.025, 1e-4);
}

TEST_F(Delivered, ValuesOfAnyScaleWithOrWithoutTheirSky) {
  for (const double unit : {1e-20, 1e-4, 1.0, 1e12}) {
    for (const double offset : {0.0, -simulated_sky}) {
      SCOPED_TRACE(fmt::format("{} {}", unit, offset));
      save_both(times(field_.science, unit, offset), times(field_.template_image, unit, offset));
      expect_right(unit);
      EXPECT_NEAR(report_["difference_sigma"].get<double>() / unit, 21, 1);
    }
  }
}

TEST_F(Delivered, GainsFollowTheUnits) {
  for (const auto& [unit, cards] : std::vector<std::pair<double, std::vector<std::string>>>{
           {1, {card("BUNIT", "'ELECTRONS'"), card("CCDGAIN", "2.0")}},
           {0.01, {card("BUNIT", "'e-/s'"), card("EXPTIME", "100"), card("CCDGAIN", "2.0")}},
           {0.005, {card("BUNIT", "'adu / s'"), card("EXPTIME", "100"), card("GAIN", "2.0")}},
           {0.25, {card("GAINA", "3.9"), card("GAINB", "4.1")}},
           {0.25, {"HIERARCH CELL.GAIN = 4.0"}}}) {
    SCOPED_TRACE(cards[0]);
    save_both(times(field_.science, unit), times(field_.template_image, unit), cards);
    expect_right(unit);
    EXPECT_THAT(report_["notes"].dump(), ::testing::Not(HasSubstr("noise")));  // The header sufficed.
  }
}

TEST_F(Delivered, AStackThatKeepsTheGainOfOneFrame) {
  save_both(times(field_.science, 0.1), times(field_.template_image, 0.1), {card("GAIN", "1.0")});
  expect_right(0.1);
}

TEST_F(Delivered, FramesThatStillHaveTheirBias) {
  for (const std::vector<std::string>& cards : {std::vector{card("GAIN", "1.0")}, {}}) {
    save_both(times(field_.science, 1, 20000), times(field_.template_image, 1, 20000), cards);
    expect_right();
  }
}

TEST_F(Delivered, ASatelliteTrailLeavesTheNoiseElsewhereAsItIs) {
  save_both(changed(field_.science,
                    [](float pixel, int x, int y) {
                      const int rows_from_trail = y - 60 - x / 9;
                      return pixel +
                             5000 * std::exp(-std::pow(0.2F * static_cast<float>(rows_from_trail), 2.0F));
                    }),
            field_.template_image);
  ASSERT_EQ(reprise("subtract new.fits old.fits --out d.fits --noise-out n.fits").status, 0);
  EXPECT_NEAR(read("n.fits").at(field_.middle() + 12, field_.middle()), 21, 2);
}

TEST_F(Delivered, SkiesThatDifferByACurve) {
  field_ = SimulatedPair({.stars = 140});
  save_both(changed(field_.science,
                    [](float pixel, int x, int y) {
                      return pixel +
                             0.003F * static_cast<float>((x - 170) * (x - 170) + (y - 170) * (y - 170));
                    }),
            field_.template_image, {card("GAIN", "1.0")});
  expect_right();
}

TEST_F(Delivered, AFlatNebulaIsNoCeiling) {
  const auto with_disc = [](const Image<float>& image) {
    return changed(image, [](float pixel, int x, int y) {
      return pixel +
             3000 / (1 + std::exp(std::hypot(static_cast<float>(x - 70), static_cast<float>(y - 70)) - 40));
    });
  };
  save_both(with_disc(field_.science), with_disc(field_.template_image));
  EXPECT_THAT(reprise("subtract new.fits old.fits --out d.fits").err, ::testing::Not(HasSubstr("cut off")));
}

TEST_F(Delivered, AChangeOfByFarTheBrightestStarIsNotFittedAway) {
  const auto with_star = [&](const Image<float>& image, double flux, double seeing) {
    const double variance = std::pow(seeing / 2.3548, 2);
    return changed(image, [&](float pixel, int x, int y) {
      const double squared = std::pow(x - field_.middle(), 2) + std::pow(y - field_.middle(), 2);
      return pixel + static_cast<float>(flux / (2 * std::numbers::pi * variance) *
                                        std::exp(-squared / (2 * variance)));
    });
  };
  field_ = SimulatedPair({.new_flux = 5e5});
  save_both(with_star(field_.science, 5e6, 4.7), with_star(field_.template_image, 5e6, 3.3));
  const Outcome outcome = reprise("subtract new.fits old.fits --out d.fits");
  ASSERT_EQ(outcome.status, 0);
  SCOPED_TRACE(outcome.err);
  EXPECT_NEAR(field_.new_flux_in(read("d.fits")), 5e5,
              0.01 * 5.5e6);  // The fainter stars give the scale to 1%.
}

TEST_F(Delivered, PanStarrsMagnitudes) {
  const auto encoded = [](const Image<float>& image) {
    return changed(image, [](float pixel, int, int) {
      return 2.5F / std::numbers::ln10_v<float> * std::asinh((pixel - 402) / 190);
    });
  };
  save_both(encoded(field_.science), encoded(field_.template_image),
            {card("BSOFTEN", "95.0"), card("BOFFSET", "2.0")});
  expect_right();
  EXPECT_FALSE(FitsReader(file("d.fits")).header().text("BSOFTEN"));
}

TEST_F(Delivered, SaturationThatNoKeyStates) {
  field_ = SimulatedPair({.stars = 100, .brightest = 5e6});
  for (const float ripple : {0.0F, 0.02F}) {  // A flat field spreads the ceiling.
    const auto clipped = [&](const Image<float>& image) {
      return changed(image, [&](float pixel, int x, int y) {
        return std::min(pixel, 60000 * (1 + ripple * std::sin(static_cast<float>(x * 7 + y * y))));
      });
    };
    SCOPED_TRACE(ripple);
    save_both(clipped(field_.science), clipped(field_.template_image), {card("SATURATE", "65535")});
    expect_right();
  }
}

TEST_F(Delivered, UnsaturatedStarsShowNoCeiling) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    const SimulatedPair field(
        {.seed = seed, .stars = 25 << (seed % 6), .science_seeing = 2.0 + seed, .new_flux = 3e6});
    save_both(field.science, field.template_image);
    EXPECT_THAT(reprise("subtract new.fits old.fits --out d.fits").err,
                ::testing::Not(::testing::ContainsRegex("cut off|padding|cosmic")))
        << seed;
  }
}

TEST_F(Delivered, PaddingOfAnyValueAndShape) {
  field_ = SimulatedPair({.stars = 140});
  save("new.fits", {{field_.science}});
  for (const float value : {0.0F, 402.0F, 5000.0F}) {
    for (const bool is_packed : {false, true}) {
      SCOPED_TRACE(fmt::format("{} {}", value, is_packed));
      // The edge slants, and its pixels are blends.
      const Image<float> padded = changed(field_.template_image, [&](float pixel, int x, int y) {
        return std::lerp(pixel, value,
                         std::clamp(static_cast<float>(x - 285) - static_cast<float>(y) / 30, 0.0F, 1.0F));
      });
      save("old.fits", {{padded}}, is_packed);
      expect_right();
      EXPECT_GE(read("m.fits").at(310, 100), subtraction::bits::unusable);
    }
  }
}

TEST_F(Delivered, ScatteredBadPixelsAndCosmicRaysInEitherImage) {
  std::mt19937 random(
      5);  // NOLINT(cert-msc32-c,cert-msc51-cpp,bugprone-random-generator-seed): the same spots every time.
  const auto spoiled = [&](const Image<float>& image) {
    return changed(image, [&, track = 0](float pixel, int x, int y) mutable {
      if (std::hypot(x - field_.middle(), y - field_.middle()) < 20) return pixel;
      if (random() % 800 == 0) track = 1 + static_cast<int>(random() % 3);
      if (track-- > 0 && pixel < 5000)
        return pixel + 8000;  // Hits on brighter stars have a test of their own.
      return random() % 200 == 0 ? NAN : pixel;
    });
  };
  save_both(spoiled(field_.science), field_.template_image);
  expect_right();
  save_both(field_.science, spoiled(field_.template_image));
  expect_right();
  EXPECT_NEAR(report_["kernel_sum"], 1, 0.005) << report_;
}

TEST_F(Delivered, ASharpNewSourceIsNoCosmicRay) {
  field_ = SimulatedPair({.science_seeing = 1.6, .template_seeing = 2.5, .new_flux = 3e5});
  save_both(field_.science, field_.template_image);
  ASSERT_EQ(reprise("subtract new.fits old.fits --out d.fits").status, 0);
  EXPECT_NEAR(field_.new_flux_in(read("d.fits")), 3e5, 1e4);
}

TEST_F(Delivered, QualityAndVariancePlanes) {
  // The right of the science image is three times as noisy, and a blob there is flagged.
  std::mt19937 random(
      3);  // NOLINT(cert-msc32-c,cert-msc51-cpp,bugprone-random-generator-seed): the same noise every time.
  const auto is_blob = [](int x, int y) { return std::hypot(x - 260, y - 60) < 3; };
  const auto extra = [](int x) { return x > 230 ? 3200.0F : 0; };
  const Image<float> science = changed(field_.science, [&](float pixel, int x, int y) {
    return pixel + (is_blob(x, y) ? 900.0F : 0) +
           std::sqrt(extra(x)) * std::normal_distribution<float>()(random);
  });
  const auto plane = [&](auto value) { return changed(field_.science, value); };
  const auto named = [](const char* name) { return card("EXTNAME", fmt::format("'{}'", name)); };
  const FitsUnit flags{plane([&](float, int x, int y) { return is_blob(x, y) ? 4.0F : 0; }), {named("DQ")}};
  // Rubin's planes also mark every detection, which must stay.
  const FitsUnit named_bits{plane([&](float pixel, int x, int y) {
                              return (is_blob(x, y) ? 1.0F : 0) + (pixel > 600 ? 32.0F : 0);
                            }),
                            {named("MASK"), card("MP_BAD", "0"), "HIERARCH MP_DETECTED = 5"}};
  save("old.fits", {{field_.template_image}});
  for (const auto& [quality, noise] : std::vector<std::pair<FitsUnit, FitsUnit>>{
           {flags,
            {plane([&](float pixel, int x, int) { return std::sqrt(pixel + extra(x)); }), {named("ERR")}}},
           {named_bits,
            {plane([&](float pixel, int x, int) { return pixel + extra(x); }), {named("VARIANCE")}}},
           {flags, {plane([&](float, int x, int) { return 7 / (400 + extra(x)); }), {named("WHT")}}}}) {
    SCOPED_TRACE(noise.cards[0]);
    save("new.fits", {{}, {science, {named("SCI"), card("GAIN", "1.0")}}, noise, quality});
    expect_right();
  }
}

TEST_F(Delivered, AnExtensionInheritsOnlyWhereItShould) {
  const std::vector primary{card("PC1_2", "-1.0"), card("OBSERVER", "'someone'")};
  const auto header_with = [&](const Image<float>& primary_image, std::vector<std::string> own) {
    own.push_back(card("CD1_1", "1E-4"));
    save("new.fits", {{primary_image, primary}, {field_.science, own}});
    return FitsReader(file("new.fits[1]")).header();
  };
  EXPECT_TRUE(header_with({}, {}).text("OBSERVER"));
  EXPECT_FALSE(header_with({}, {}).text("PC1_2"));
  EXPECT_FALSE(header_with({}, {card("INHERIT", "F")}).text("OBSERVER"));
  EXPECT_FALSE(header_with(field_.template_image, {}).text("OBSERVER"));
  EXPECT_TRUE(header_with(field_.template_image, {card("INHERIT", "T")}).text("OBSERVER"));
}

TEST_F(Delivered, ATileCompressedOutputLosesNothing) {
  save_both(field_.science, field_.template_image, {card("CRPIX1", "170.5")});
  expect_right();
  expect_right(1, "new.fits old.fits --out d.fits.fz");
  EXPECT_THAT(read_text_file(file("d.fits.fz")), HasSubstr("ZCMPTYPE"));
  EXPECT_TRUE(read("d.fits.fz").pixels == read("d.fits").pixels);
  EXPECT_EQ(FitsReader(file("d.fits.fz")).header().number("CRPIX1"), 170.5);
}

TEST_F(Delivered, WideSeeingAndFewStars) {
  for (const FieldRecipe& recipe :
       {FieldRecipe{.brightest = 2e6, .science_seeing = 14, .new_flux = 8e4}, FieldRecipe{.stars = 25}}) {
    field_ = SimulatedPair(recipe);
    save_both(field_.science, field_.template_image);
    expect_right();
    EXPECT_NEAR(report_["kernel_sum"], 1, 0.01);
  }
}

}  // namespace
}  // namespace reprise::test
