// MetaImage, the .mha and .mhd of ITK: lines of "Key = value", of which the last names the voxels' file. Its
// library comes only as a part of ITK or VTK, each of which is larger than the whole bundle.
#include <cmath>

#include "datasets/formats/volume/array.hpp"
#include "datasets/formats/volume/calibration.hpp"
#include "datasets/formats/volume/readers.hpp"
#include "datasets/formats/volume/text_header.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

bool is_true(const TextHeader& header, const char* key) {
  return lower_case(header.text(key)) == "true" || header.text(key) == "1";
}

StoredType element_type(const TextHeader& header) {
  // MET_LONG has four bytes on every system.
  const std::map<std::string, StoredType> types{
      {"met_char", {'i', 1}},       {"met_uchar", {'u', 1}}, {"met_short", {'i', 2}},
      {"met_ushort", {'u', 2}},     {"met_int", {'i', 4}},   {"met_uint", {'u', 4}},
      {"met_long", {'i', 4}},       {"met_ulong", {'u', 4}}, {"met_long_long", {'i', 8}},
      {"met_ulong_long", {'u', 8}}, {"met_float", {'f', 4}}, {"met_double", {'f', 8}}};
  const auto found = types.find(lower_case(header.text("elementtype")));
  if (found == types.end()) header.reject("elementtype", "must be an integer or a real, such as MET_USHORT");
  return {found->second.kind, found->second.bytes,
          is_true(header, "binarydatabyteordermsb") || is_true(header, "elementbyteordermsb")};
}

std::optional<VoxelSize> element_size(const TextHeader& header, std::size_t axes) {
  std::vector<double> spacing =
      header.numbers(header.has("elementspacing") ? "elementspacing" : "elementsize");
  spacing.resize(3);
  auto size = VoxelSize::of_sides({spacing[0], spacing[1], spacing[2]}, {header.text("distanceunits")});
  // The matrix holds the direction of each axis in turn.
  const std::vector<double> matrix = header.numbers("transformmatrix");
  if (!size || axes < 3 || matrix.size() != axes * axes) return size;
  std::array<std::array<double, 3>, 3> directions{};
  for (std::size_t k = 0; k < 9; ++k) directions[k / 3][k % 3] = matrix[k / 3 * axes + k % 3];
  size->sheared = VoxelSize::of_steps(directions, {}).value_or(VoxelSize{}).sheared;
  return size;
}

}  // namespace

bool starts_as_metaimage(const BinaryHeader& start) {
  const std::string text = lower_case(start.bytes.substr(0, start.bytes.find('\0')));
  return text.find("ndims") != std::string::npos && text.find('=') != std::string::npos;
}

std::unique_ptr<VolumeReader> open_metaimage_volume(const Path& path, VolumeChoice choice) {
  TextHeader header(path);
  StoredArray array{.file = path, .start = header.read('=', "elementdatafile")};
  if (lower_case(header.text("elementdatafile")) != "local") {
    array.file = header.data_file("elementdatafile");
    array.start = 0;
  }
  std::vector<double> sides = header.counts("dimsize");
  const std::size_t axes = sides.size();
  if (axes < 2 || axes > 4 || header.count("ndims") != axes)
    header.reject("dimsize", "must be NDims numbers, from 2 to 4");
  sides.resize(4, 1);
  array.extent = checked_extent(sides[0], sides[1], sides[2], path);
  array.frames = sides[3];
  array.stored = element_type(header);
  const double channels = header.count("elementnumberofchannels");
  if (channels > 65536) header.reject("elementnumberofchannels", "may be at most 65536");
  array.channels.count = static_cast<int>(channels);
  array.skipped = std::floor(header.number("headersize", 0));
  if (is_true(header, "compresseddata")) array.encoding = Encoding::Deflate;
  if (header.has("binarydata") && !is_true(header, "binarydata")) {
    array.encoding = Encoding::Text;
    array.stored = {'f', 8};
  }
  if (array.encoding != Encoding::Raw && array.skipped != 0)
    header.reject("headersize", "must be 0 unless the voxels are raw");
  auto reader = open_array(array, choice);
  reader->voxel_size = element_size(header, axes);
  return calibrated(std::move(reader),
                    Calibration::linear(header.number("elementtointensityfunctionoffset", 0),
                                        header.number("elementtointensityfunctionslope", 1)),
                    path);
}

}  // namespace reprise
