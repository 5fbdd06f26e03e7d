#include "variants/pcasift/tool/extractor.hpp"

#include "variants/pcasift/engine/defaults.hpp"

namespace reprise::pcasift {

Extractor::Extractor(const ExtractorSettings& settings)
    : backend_(settings.backend),
      stretch_(settings.stretch),
      as_stored_(settings.as_stored),
      projection_(settings.projection.empty() ? trained_projection() : read_projection(settings.projection)) {
}

Extractor Extractor::in_batch(const BatchPlace& place) const {
  return with_backend(backend_.in_batch(place));
}

Extractor Extractor::with_backend(BackendChoice<PcaSift> backend) const {
  Extractor own = *this;
  own.backend_ = std::move(backend);
  return own;
}

PcaSift::Output Extractor::extract(std::span<const Photograph> photographs, double batches) {
  PcaSift::Input input{.projection = projection_};
  std::size_t pixels = 0;
  for (const Photograph& photograph : photographs) pixels += photograph.pixels.size();
  require_memory(4.0 * static_cast<double>(pixels), "take fewer or smaller images");
  input.pixels.reserve(pixels);
  for (const Photograph& photograph : photographs) input.add(photograph);
  backend_.choose(batches * static_cast<double>(pixels) * one_core_s_per_pixel, extraction_gpu_start_s);
  PcaSift::Output output = backend_.run(notes, [&](const Backend<PcaSift>& backend) {
    return std::move(Engine<PcaSift>(input, backend).run());
  });
  for (Feature& feature : output.features) feature.descriptor = truncated(feature.descriptor);
  return output;
}

std::vector<Match> Extractor::match(std::span<const Feature> first, std::span<const Feature> second,
                                    double ratio) {
  const Matching::Input input = Matching::of(first, second);
  BackendChoice<Matching> choice = backend_.for_next_job<Matching>();
  choice.choose(one_core_s_per_pair * static_cast<double>(first.size() * second.size()),
                matching_gpu_start_s);
  return choice.run(notes, [&](const Backend<Matching>& backend) {
    return Engine<Matching>(input, backend).run().matches(ratio);
  });
}

}  // namespace reprise::pcasift
