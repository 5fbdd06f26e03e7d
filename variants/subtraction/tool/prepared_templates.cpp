#include "variants/subtraction/tool/prepared_templates.hpp"

#include <fmt/format.h>

#include "support/job_limits.hpp"

namespace reprise::subtraction {

PreparedTemplate::PreparedTemplate(LoadedExposure loaded, std::string file_digest,
                                   std::shared_ptr<SpareCopies> spares)
    : exposure(std::exchange(loaded.exposure, {}), std::move(spares)),
      digest(std::move(file_digest)),
      rest_(std::move(loaded)) {}

LoadedExposure PreparedTemplate::lend() const {
  LoadedExposure copy = rest_;
  copy.exposure = exposure.lend();
  return copy;
}

std::shared_ptr<PreparedTemplates::Entry> PreparedTemplates::entry_for(const std::string& key, double bytes) {
  // A camera's detectors take turns, so this is more than any of them has.
  constexpr std::size_t most_entries = 256;
  static const double most_bytes = memory_limit() / 16;
  const std::scoped_lock lock(mutex_);
  const auto known = std::ranges::find(entries_, key, [](const auto& entry) { return entry.first->key; });
  if (known != entries_.end()) {
    entries_.splice(entries_.begin(), entries_, known);
    return entries_.front().first;
  }
  std::size_t count = 0;
  double held = bytes;
  std::erase_if(entries_, [&](const auto& entry) {
    held += entry.second;
    return ++count >= most_entries || held > most_bytes;
  });
  entries_.emplace_front(std::make_shared<Entry>(), bytes).first->key = key;
  return entries_.front().first;
}

std::shared_ptr<const PreparedTemplate> PreparedTemplates::get(const ExposureRequest& request,
                                                               const DigestOf& digest_of) {
  constexpr double bytes_per_pixel = 10;  // The image, its noise and its mask.
  const Path file = split_file_part(request.image).file;
  const FitsReader shape(request.image);
  const std::shared_ptr<Entry> entry =
      entry_for(fmt::format("{} {} {}", request.image.string(), file_size(file),
                            last_write_time(file).time_since_epoch().count()),
                bytes_per_pixel * shape.width() * shape.height());
  // Any wait for memory comes before the lock, which an older job may need.
  require_memory(4.0 * shape.width() * shape.height(), "cut the image into parts");
  const std::scoped_lock lock(entry->preparing);
  if (!entry->prepared)
    entry->prepared = std::make_shared<PreparedTemplate>(load_exposure(request), digest_of(file), spares_);
  return entry->prepared;
}

}  // namespace reprise::subtraction
