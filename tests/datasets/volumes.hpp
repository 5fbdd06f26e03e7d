// What the tests of volumes share. Most of their files hold 3 x 2 x 2 voxels that count from 1 to 12.
#pragma once

#include <bzlib.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <numeric>

#include "datasets/formats/volume_file.hpp"
#include "support/text.hpp"
#include "tests/datasets/picture_files.hpp"
#include "tests/support/program.hpp"

namespace reprise::test {

using ::testing::ElementsAre;

template <class T = double>
std::vector<T> counting(int first = 1, int step = 1, int count = 12) {
  std::vector<T> values(count);
  for (int k = 0; k < count; ++k) values[k] = static_cast<T>(first + step * k);
  return values;
}

inline const std::string counting_bytes = packed(counting<char>());

inline std::string repeated(const std::string& samples, int times, const std::string& after_each = "") {
  std::string all;
  for (const char sample : samples) all += std::string(times, sample) + after_each;
  return all;
}

class Volumes : public InFolder {
 protected:
  struct Loaded {
    std::vector<double> values;
    Extent extent;
    std::string size;  // As in "1 2 3 mm".
    std::string notes;
  };

  Loaded load(const std::string& name, VolumeChoice choice = {}) const {  // NOLINT(modernize-use-nodiscard)
    const auto reader = open_volume(file(name), choice);
    const Volume volume = read_volume(*reader);
    Loaded loaded{.extent = volume.extent, .notes = fmt::to_string(fmt::join(reader->notes, "\n"))};
    with_voxel_type(volume.type, [&]<class T>(T) {
      loaded.values.assign(volume.as<T>(), volume.as<T>() + volume.extent.voxels());
    });
    if (const auto size = reader->voxel_size)
      loaded.size = fmt::format("{:.9g} {}{}", fmt::join(size->sides, " "), size->unit,
                                size->sheared ? " sheared" : "");
    return loaded;
  }

  Loaded load_bytes(const std::string& bytes,
                    VolumeChoice choice = {}) const {  // NOLINT(modernize-use-nodiscard)
    write_text_file(file("volume"), bytes);
    return load("volume", choice);
  }

  // NOLINTNEXTLINE(modernize-use-nodiscard)
  Loaded load_tiff(const TiffPages& form, const std::string& samples = counting_bytes,
                   VolumeChoice choice = {}) const {
    save_pages(file("volume"), form, samples);
    return load("volume", choice);
  }

  void put(const std::string& name, const std::string& bytes) const {
    make_folder(file(name).parent_path());
    write_text_file(file(name), bytes);
  }
};

}  // namespace reprise::test
