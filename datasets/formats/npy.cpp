// NumPy's .npy, versions 1 to 3: a Python dictionary that describes the array, then its values.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <numeric>
#include <regex>

#include "datasets/formats/npy.hpp"
#include "datasets/formats/volume/array.hpp"
#include "reprise/errors.hpp"
#include "support/staged_file.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

constexpr std::uint32_t longest_header = 10000;  // NumPy's own limit.

class NpyHeader {
 public:
  explicit NpyHeader(const Path& path) : name_(path) {
    require_readable(path);
    std::ifstream file(path, std::ios::binary);
    std::array<char, 8> start{};
    std::uint32_t length = 0;
    file.read(start.data(), start.size()).read(reinterpret_cast<char*>(&length), start[6] == 1 ? 2 : 4);
    if (file && !std::string_view(start.data(), start.size()).starts_with("\x93NUMPY"))
      fail("is not a .npy file");
    if (file && (start[6] < 1 || start[6] > 3)) fail("is of a .npy version that is not known");
    if (length > longest_header) fail("has a header too long for a plain array");
    text_.resize(length);
    if (!file.read(text_.data(), length)) fail("the file is truncated");
    data_offset = file.tellg();
  }

  [[nodiscard]] StoredType stored() const {
    const std::string name = entry("descr", R"(['"]([^'"]{0,20})['"])");
    std::smatch parts;
    if (std::regex_match(name, parts, std::regex("([<>|=]?)([buif])([1248])"))) {
      const StoredType type{parts[2] == "b" ? 'u' : parts.str(2).front(), std::stoi(parts[3]),
                            parts[1] == ">"};
      if (type.is_supported()) return type;
    }
    fail("holds values of type '" + name + "'; save them as bool, integers, float16, float32 or float64");
  }

  [[nodiscard]] bool is_fortran() const { return entry("fortran_order", "(True|False)") == "True"; }

  [[nodiscard]] std::string listed_shape() const { return entry("shape", R"(\(([0-9, L]{0,400})\))"); }

  // Slowest first: three axes, and perhaps a fourth of colours. Axes of length 1 are dropped or added in
  // front to make it so.
  [[nodiscard]] std::vector<double> shape(bool allows_a_line) const {
    const std::string listed = listed_shape();
    std::vector<double> sides;
    for (const std::string& side : split(listed, ", L")) sides.push_back(parse_number(side).value_or(0));
    for (auto one = std::ranges::find(sides, 1); sides.size() > 3 && one != sides.end();
         one = std::ranges::find(sides, 1))
      sides.erase(one);
    if (sides.size() == 1 && allows_a_line) sides.insert(sides.begin(), 2, 1);
    if (sides.size() == 2) sides.insert(sides.begin(), 1);
    const bool has_colours = sides.size() == 4 && (sides[3] == 3 || sides[3] == 4) && !is_fortran();
    if (sides.size() != 3 && !has_colours)
      fail("holds an array of shape (" + listed + "), not one volume; save one time and one colour of it");
    return sides;
  }

  std::uint64_t data_offset = 0;

 private:
  [[noreturn]] void fail(const std::string& cause) const { throw InputError(name_ + ": " + cause); }

  [[nodiscard]] std::string entry(const std::string& key, const std::string& value) const {
    std::smatch parts;
    if (!std::regex_search(text_, parts, std::regex(R"(['"])" + key + R"(['"] {0,9}: {0,9})" + value)))
      fail("not a plain array of numbers: its header has no usable '" + key + "'");
    return parts[1];
  }

  std::string name_;
  std::string text_;
};

ArrayShape without_ones(ArrayShape sides) {
  std::erase(sides, 1);
  return sides;
}

// Returns the file's sides, if they are the wanted ones. Its size bounds them, so a damaged header costs no
// memory.
ArrayShape required_sides(const Path& path, const NpyHeader& header, ArrayShape wanted) {
  ArrayShape sides;
  double count = 1;
  for (const std::string& text : split(header.listed_shape(), ", L")) {
    const double side = std::min(parse_number(text).value_or(0), 0x1p60);
    sides.push_back(static_cast<std::size_t>(side));
    count *= side;
  }
  if (count * header.stored().bytes >
      static_cast<double>(std::filesystem::file_size(path) - header.data_offset))
    throw InputError(path.string() + ": the file is truncated");
  std::vector<std::string> names;
  for (const std::size_t side : wanted) names.push_back(side == any_rows ? "N" : std::to_string(side));
  if (wanted.front() == any_rows) {
    if (count == 0) return {0};
    wanted.front() = static_cast<std::size_t>(count) /
                     std::reduce(wanted.begin() + 1, wanted.end(), std::size_t{1}, std::multiplies{});
  }
  if (without_ones(sides) != without_ones(wanted))
    throw InputError(fmt::format("{}: has the shape ({}), and not ({})", path.string(), header.listed_shape(),
                                 fmt::join(names, ", ")));
  return sides;
}

// Where the element with this number in C's order lies in Fortran's.
std::size_t fortran_place(std::size_t number, const ArrayShape& sides) {
  std::size_t place = 0;
  for (std::size_t axis = sides.size(); axis-- > 0; number /= sides[axis])
    place = place * sides[axis] + number % sides[axis];
  return place;
}

}  // namespace

template <class Real>
HostArray<Real> read_npy(const Path& path, const ArrayShape& shape) {
  const NpyHeader header(path);
  const ArrayShape sides = required_sides(path, header, shape);
  const StoredType stored = header.stored();
  const std::size_t count = std::reduce(sides.begin(), sides.end(), std::size_t{1}, std::multiplies{});
  require_memory(static_cast<double>(count * (size_of(stored.voxel_type()) + sizeof(Real))),
                 "give a smaller array");
  HostArray<std::byte> bytes(count * size_of(stored.voxel_type()));
  if (!std::ifstream(path, std::ios::binary)
           .seekg(static_cast<std::streamoff>(header.data_offset))
           .read(reinterpret_cast<char*>(bytes.data()), static_cast<std::streamsize>(count) * stored.bytes))
    throw InputError(path.string() + ": the file is truncated");
  stored.convert_in_place(bytes.data(), static_cast<std::int64_t>(count));
  HostArray<Real> values(count);
  const bool is_fortran = header.is_fortran();
  with_voxel_type(stored.voxel_type(), [&]<class T>(T) {
    const T* const converted = reinterpret_cast<const T*>(bytes.data());
    for (std::size_t k = 0; k < count; ++k)
      values[k] = static_cast<Real>(converted[is_fortran ? fortran_place(k, sides) : k]);
  });
  return values;
}

template HostArray<float> read_npy(const Path&, const ArrayShape&);
template HostArray<double> read_npy(const Path&, const ArrayShape&);

std::unique_ptr<VolumeReader> open_npy_volume(const Path& path, bool allows_a_line, VolumeChoice choice) {
  const NpyHeader header(path);
  const std::vector<double> sides = header.shape(allows_a_line);
  const AxisOrder axes = header.is_fortran() ? AxisOrder{2, 1, 0} : x_fastest;
  StoredArray array{.file = path,
                    .start = header.data_offset,
                    .extent = checked_extent(sides[2 - axes[0]], sides[1], sides[2 - axes[2]], path),
                    .stored = header.stored()};
  if (sides.size() == 4) array.channels = colour_channels(sides[3]);
  auto reader = open_array(array, choice);
  reader->axes = axes;
  if (sides.size() == 3 && (sides[2] == 3 || sides[2] == 4))
    reader->notes.push_back(
        fmt::format("{}: its last axis, of {}, is taken as x and not as colour", path.string(), sides[2]));
  return reader;
}

void write_npy(const Path& path, const std::string& type, const std::vector<std::size_t>& shape,
               std::span<const std::byte> values) {
  constexpr char header_length = 118;  // The values then start at byte 128.
  const std::string description = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                              type, fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  const StagedFile staged(path);
  std::ofstream file(staged.path(), std::ios::binary);
  file << "\x93NUMPY\x01" << '\0' << header_length << '\0'
       << fmt::format("{:<{}}\n", description, header_length - 1);
  if (!file.write(reinterpret_cast<const char*>(values.data()), std::ssize(values)).flush())
    throw InputError(path.string() + ": cannot be written; is its disk full?");
  staged.commit();
}

void write_npy(const Path& path, const Volume& volume) {
  constexpr std::array types{"|u1", "<u2", "<f4", "<f8"};
  const std::array sides{volume.extent.z, volume.extent.y, volume.extent.x};
  write_npy(path, types.at(static_cast<std::size_t>(volume.type)), {sides.begin(), sides.end()},
            volume.bytes);
}

}  // namespace reprise
