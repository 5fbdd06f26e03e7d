#include "datasets/formats/volume/stack_description.hpp"

#include "datasets/formats/volume/descriptions.hpp"
#include "datasets/formats/volume/pixel_size.hpp"
#include "reprise/errors.hpp"

namespace reprise {

void refuse_several_volumes(const Path& source) {
  throw InputError(source.string() + ": holds several volumes; save one of them");
}

StackDescription describe_stack(const Raster& first_page, const Path& source) {
  std::optional<StackDescription> parsed;
  if (first_page.description.starts_with("ImageJ")) {
    parsed = imagej_stack(first_page, source);
  } else if (first_page.description.starts_with('{')) {
    parsed = tifffile_stack(first_page, source);
  } else if (first_page.description.find("Pixels") != std::string::npos) {
    parsed = ome_stack(first_page, source);
  }
  StackDescription stack =
      parsed.value_or(StackDescription{.voxel_size = size_from_resolution(first_page.resolution)});
  if (!stack.voxel_size && stack.note.empty()) stack.note = unused_resolution_note(first_page.resolution);
  return stack;
}

}  // namespace reprise
