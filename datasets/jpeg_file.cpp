#include <turbojpeg.h>

#include <memory>

#include "datasets/photograph.hpp"
#include "support/errors.hpp"

namespace reprise {

Photograph read_jpeg(const Path& path) {
  const std::string file = read_text_file(path);
  const auto* const bytes = reinterpret_cast<const unsigned char*>(file.data());
  const std::unique_ptr<void, int (*)(tjhandle)> decoder(tjInitDecompress(), tjDestroy);
  const auto require = [&](int status) {
    if (status != 0)
      throw InputError(path.string() + ": cannot be read as JPEG: " + tjGetErrorStr2(decoder.get()));
  };
  int width = 0;
  int height = 0;
  int subsampling = 0;
  int colours = 0;
  require(tjDecompressHeader3(decoder.get(), bytes, file.size(), &width, &height, &subsampling, &colours));
  if (colours == TJCS_CMYK || colours == TJCS_YCCK)
    throw InputError(path.string() + ": is in CMYK; save it as RGB or grey");
  Photograph photograph(path, width, height);
  Image<std::uint8_t> luma(width, height);
  // After a warning the decoder would invent the rest of the picture.
  require(tjDecompress2(decoder.get(), bytes, file.size(), luma.pixels.data(), width, 0, height, TJPF_GRAY,
                        TJFLAG_ACCURATEDCT | TJFLAG_STOPONWARNING | TJFLAG_LIMITSCANS));
  for (int y = 0; y < height; ++y) photograph.set_row(y, &luma.at(0, y), 1, /*colour=*/false, 255);
  return photograph;
}

}  // namespace reprise
