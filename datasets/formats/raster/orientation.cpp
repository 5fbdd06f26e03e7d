#include "datasets/formats/raster/orientation.hpp"

#include <libexif/exif-data.h>

#include <algorithm>
#include <memory>
#include <pugixml.hpp>
#include <vector>

namespace reprise {

int exif_orientation(std::span<const std::uint8_t> exif) {
  std::vector<std::uint8_t> block{'E', 'x', 'i', 'f', 0, 0};
  if (!exif.empty() && exif.front() == 'E') block.clear();
  std::ranges::copy(exif, std::back_inserter(block));
  const std::unique_ptr<ExifData, void (*)(ExifData*)> data(
      exif_data_new_from_data(block.data(), block.size()), exif_data_unref);
  if (!data) throw std::bad_alloc();
  // The second directory describes the thumbnail, which may lie another way.
  const ExifEntry* entry = exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
  if (entry == nullptr) return 1;
  const ExifByteOrder order = exif_data_get_byte_order(data.get());
  std::uint32_t value = 1;
  if (entry->format == EXIF_FORMAT_SHORT && entry->size >= 2) value = exif_get_short(entry->data, order);
  if (entry->format == EXIF_FORMAT_LONG && entry->size >= 4) value = exif_get_long(entry->data, order);
  return value >= 1 && value <= 8 ? static_cast<int>(value) : 1;
}

int xmp_orientation(std::string_view xmp) {
  pugi::xml_document document;
  document.load_buffer(xmp.data(), xmp.size());
  const pugi::xpath_node found = document.select_node("//tiff:Orientation | //@tiff:Orientation");
  const int value = found.attribute().as_int(found.node().text().as_int());
  return value >= 1 && value <= 8 ? value : 1;
}

}  // namespace reprise
