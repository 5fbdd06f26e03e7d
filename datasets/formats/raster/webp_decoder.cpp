// WebP, through libwebp. Its decoder of animations also takes a still picture.
#include <webp/demux.h>

#include <cstring>

#include "datasets/formats/other_formats.hpp"
#include "datasets/formats/raster/decoders.hpp"
#include "datasets/formats/raster/orientation.hpp"

namespace reprise {
namespace {

class WebpDecoder final : public Decoder {
 public:
  explicit WebpDecoder(const Path& path) : Decoder(path), bytes_(read_whole()) {
    const WebPData all = data();
    const std::unique_ptr<WebPDemuxer, void (*)(WebPDemuxer*)> chunks(WebPDemux(&all), WebPDemuxDelete);
    WebPBitstreamFeatures features{};
    if (!chunks || WebPGetFeatures(all.bytes, all.size, &features) != VP8_STATUS_OK) fail_as_damaged();
    page_.width = WebPDemuxGetI(chunks.get(), WEBP_FF_CANVAS_WIDTH);
    page_.height = WebPDemuxGetI(chunks.get(), WEBP_FF_CANVAS_HEIGHT);
    constexpr int lossless = 2;
    page_.channels = {4, true, Channels::Alpha::Straight, features.format != lossless};
    if (WebPChunkIterator exif{}; WebPDemuxGetChunk(chunks.get(), "EXIF", 1, &exif) != 0) {
      const WebPData chunk = exif.chunk;
      WebPDemuxReleaseChunkIterator(&exif);
      page_.orientation = exif_orientation({chunk.bytes, chunk.size});
    }
    if (WebPDemuxGetI(chunks.get(), WEBP_FF_FRAME_COUNT) > 1) {
      note(first_frame_note);
      why_no_volume = std::string(animation_cause) + with_ffmpeg;
    }
    require_page_limits();
  }

 private:
  [[nodiscard]] std::string read_whole() const {
    const std::uintmax_t size = std::filesystem::file_size(path_);
    if (size > std::uintmax_t{1} << 30U) fail("is over the limit of 1 GiB for WebP");
    return read_start(path_, size);
  }

  [[nodiscard]] WebPData data() const {
    return {reinterpret_cast<const std::uint8_t*>(bytes_.data()), bytes_.size()};
  }

  [[noreturn]] void fail_as_damaged() const { fail("cannot be read as WebP; it is truncated or damaged"); }

  void decode(std::byte* samples) override {
    const WebPData all = data();
    const std::unique_ptr<WebPAnimDecoder, void (*)(WebPAnimDecoder*)> frames(
        WebPAnimDecoderNew(&all, nullptr), WebPAnimDecoderDelete);
    std::uint8_t* rgba = nullptr;
    int time = 0;
    if (!frames || WebPAnimDecoderGetNext(frames.get(), &rgba, &time) == 0) fail_as_damaged();
    std::memcpy(samples, rgba, page_.bytes());
  }

  std::string bytes_;
};

}  // namespace

std::unique_ptr<Decoder> webp_decoder(const Path& path) { return std::make_unique<WebpDecoder>(path); }

}  // namespace reprise
