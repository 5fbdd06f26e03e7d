// NRRD: lines of "field: value", with the voxels after an empty line or in a file that the header names. The
// reference library, Teem, is not in conda-forge.
#include <cmath>
#include <limits>

#include "datasets/formats/volume/array.hpp"
#include "datasets/formats/volume/readers.hpp"
#include "datasets/formats/volume/text_header.hpp"
#include "reprise/errors.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

struct NrrdAxis {
  double size = 1;
  std::string kind;
  double spacing = 0;
  double min = NAN;
  double max = NAN;
  std::string centring;
  std::string unit;
  std::optional<std::vector<double>> direction;  // Empty for "none".

  // The ends of an axis are the outer faces of its cells, or its first and last nodes.
  [[nodiscard]] double step() const {
    return std::isfinite(spacing) && spacing != 0 ? spacing
                                                  : (max - min) / (centring == "node" ? size - 1 : size);
  }

  [[nodiscard]] bool is_spatial() const {
    if (direction) return !direction->empty();
    return kind.empty() || kind == "domain" || kind == "space" || kind == "none" || kind == "???";
  }
};

// Units are in quotes, and may be empty.
std::vector<std::string> quoted_words(const std::string& text) {
  if (text.find('"') == std::string::npos) return split(text, " \t");
  std::vector<std::string> words;
  bool inside = false;
  for (const char letter : text) {
    if (letter == '"') {
      inside = !inside;
      if (inside) words.emplace_back();
    } else if (inside) {
      words.back() += letter;
    }
  }
  return words;
}

class NrrdHeader : TextHeader {
 public:
  explicit NrrdHeader(const Path& path) : TextHeader(path), array_{.file = path, .start = read(':', "")} {
    take_data();
    take_axes(path);
  }

  [[nodiscard]] const StoredArray& array() const { return array_; }

  void give_voxel_size(VolumeReader& reader, const Path& path) const {
    std::array<double, 3> sides{};
    std::array<std::array<double, 3>, 3> steps{};
    std::array<std::string, 3> units;
    const std::vector<std::string> space_units = quoted_words(text("spaceunits"));
    for (std::size_t k = 0; k < 3; ++k) {
      sides[k] = axes_[k].step();
      const std::vector<double> direction = axes_[k].direction.value_or(std::vector<double>());
      std::copy_n(direction.begin(), std::min<std::size_t>(direction.size(), 3), steps[k].begin());
      units[k] = k < space_units.size() ? space_units[k] : axes_[k].unit;
    }
    reader.voxel_size = VoxelSize::of_steps(steps, units);
    if (!reader.voxel_size) reader.voxel_size = VoxelSize::of_sides(sides, units);
    if (const std::string note = unused_sides_note(sides, units); !reader.voxel_size && !note.empty())
      reader.notes.push_back(path.string() + ": " + note);
  }

 private:
  void take_data() {
    const std::map<std::string, Encoding> encodings{{"raw", Encoding::Raw},    {"gzip", Encoding::Deflate},
                                                    {"gz", Encoding::Deflate}, {"bzip2", Encoding::Bzip2},
                                                    {"bz2", Encoding::Bzip2},  {"ascii", Encoding::Text},
                                                    {"text", Encoding::Text},  {"txt", Encoding::Text}};
    const auto encoding = encodings.find(lower_case(text("encoding")));
    if (encoding == encodings.end()) reject("encoding", "must be raw, gzip, bzip2 or ascii");
    array_.encoding = encoding->second;
    array_.stored = array_.encoding == Encoding::Text ? StoredType{'f', 8} : stored();
    if (has("datafile")) {
      array_.file = data_file("datafile");
      array_.start = 0;
    }
    skip_lines();
    array_.skipped = std::floor(number("byteskip", 0));
    if (array_.encoding == Encoding::Text && array_.skipped != 0) reject("byteskip", "must be 0 before text");
  }

  void skip_lines() {
    std::ifstream file(array_.file, std::ios::binary);
    file.seekg(static_cast<std::streamoff>(array_.start));
    const auto lines = static_cast<std::int64_t>(std::clamp(number("lineskip", 0), 0.0, 1e18));
    for (std::int64_t line = 0; line < lines; ++line) {
      array_.start += file.ignore(std::numeric_limits<std::streamsize>::max(), '\n').gcount();
      if (!file.good()) reject("lineskip", "the file has fewer lines");
    }
  }

  // Each type has several of C's names, such as "unsigned short", "ushort" and "uint16_t".
  [[nodiscard]] StoredType stored() const {
    std::string name = lower_case(text("type"));
    std::erase(name, ' ');
    const auto says = [&](const char* part) { return name.find(part) != std::string::npos; };
    StoredType type{name.starts_with('u') ? 'u' : 'i', 0};
    if (name == "float" || name == "double") {
      type = {'f', name == "float" ? 4 : 8};
    } else if (says("char") || says("int8")) {
      type.bytes = 1;
    } else if (says("short") || says("int16")) {
      type.bytes = 2;
    } else if (says("longlong") || says("int64")) {
      type.bytes = 8;
    } else if (says("int")) {
      type.bytes = 4;
    }
    if (!type.is_supported()) reject("type", "must be an integer, float or double");
    const std::string endian = lower_case(text("endian"));
    if (type.bytes > 1 && endian != "little" && endian != "big") reject("endian", "must be little or big");
    type.big_endian = endian == "big";
    return type;
  }

  template <class Value, class Member>
  void set_on_axes(const char* key, const std::vector<Value>& values, Member member) {
    if (has(key) && values.size() != axes_.size()) reject(key, "must have an entry for each axis");
    for (std::size_t k = 0; k < values.size(); ++k) axes_[k].*member = values[k];
  }

  [[nodiscard]] std::vector<std::vector<double>> directions() const {
    const std::string all = lower_case(text("spacedirections"));
    std::vector<std::vector<double>> found;
    for (auto at = all.find_first_not_of(" \t"); at != std::string::npos;
         at = all.find_first_not_of(" \t", at)) {
      const bool none = all.compare(at, 4, "none") == 0;
      const auto end = none ? at + 3 : all.find(')', at);
      if (end == std::string::npos) reject("spacedirections", "must be vectors in parentheses");
      found.push_back(none ? std::vector<double>() : numbers_in("spacedirections", all.substr(at, end - at)));
      at = end + 1;
    }
    return found;
  }

  // Leaves three axes. One more may come before them, for channels, and one after, for channels or frames.
  void take_axes(const Path& path) {
    const std::vector<double> sizes = counts("sizes");
    if (sizes.size() > 16 || number("dimension", 0) != std::ssize(sizes))
      reject("dimension", "must be the number of sizes");
    axes_.resize(sizes.size());
    set_on_axes("sizes", sizes, &NrrdAxis::size);
    set_on_axes("kinds", split(lower_case(text("kinds")), " \t"), &NrrdAxis::kind);
    set_on_axes("spacings", numbers("spacings"), &NrrdAxis::spacing);
    set_on_axes("axismins", numbers("axismins"), &NrrdAxis::min);
    set_on_axes("axismaxs", numbers("axismaxs"), &NrrdAxis::max);
    for (const char* key : {"centers", "centerings"})
      set_on_axes(key, split(lower_case(text(key)), " \t"), &NrrdAxis::centring);
    set_on_axes("units", quoted_words(text("units")), &NrrdAxis::unit);
    set_on_axes("spacedirections", directions(), &NrrdAxis::direction);
    std::erase_if(axes_, [](const NrrdAxis& axis) { return axis.size == 1 && !axis.is_spatial(); });
    if (axes_.size() > 3 && std::ranges::all_of(axes_, &NrrdAxis::is_spatial))
      std::erase_if(axes_, [](const NrrdAxis& axis) { return axis.size == 1; });
    if (axes_.size() > 2 && !axes_.front().is_spatial()) {
      const NrrdAxis& first = axes_.front();
      if (first.size > 65536) reject("sizes", "a voxel may have at most 65536 channels");
      const bool is_colour =
          (first.kind == "rgb-color" && first.size == 3) || (first.kind == "rgba-color" && first.size == 4);
      array_.channels = is_colour ? colour_channels(first.size) : Channels{static_cast<int>(first.size)};
      axes_.erase(axes_.begin());
    }
    if (axes_.size() == 4 &&
        std::all_of(axes_.begin(), axes_.end() - 1, std::mem_fn(&NrrdAxis::is_spatial))) {
      const NrrdAxis& last = axes_.back();
      const bool is_time =
          last.is_spatial() || last.kind.empty() || last.kind == "time" || last.kind == "list";
      (is_time ? array_.frames : array_.outer_channels) = last.size;
      axes_.pop_back();
    }
    if (axes_.size() < 2 || axes_.size() > 3)
      reject("sizes", "a volume has three axes that follow each other");
    axes_.resize(3);
    array_.extent = checked_extent(axes_[0].size, axes_[1].size, axes_[2].size, path);
  }

  StoredArray array_;
  std::vector<NrrdAxis> axes_;
};

}  // namespace

bool starts_as_nrrd(const BinaryHeader& start) {
  return start.has(0, "NRRD00") || start.has(0, "\xEF\xBB\xBFNRRD00");
}

std::unique_ptr<VolumeReader> open_nrrd_volume(const Path& path, VolumeChoice choice) {
  const NrrdHeader header(path);
  auto reader = open_array(header.array(), choice);
  header.give_voxel_size(*reader, path);
  return reader;
}

}  // namespace reprise
