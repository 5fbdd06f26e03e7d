// A template usually serves many frames of a batch, so it is read, decoded and surveyed only once.
#pragma once

#include <list>
#include <memory>
#include <mutex>

#include "variants/subtraction/engine/prepared_exposure.hpp"
#include "variants/subtraction/io/loading.hpp"

namespace reprise::subtraction {

class PreparedTemplate {
 public:
  PreparedTemplate(LoadedExposure loaded, std::string file_digest, std::shared_ptr<SpareCopies> spares);

  /// A copy that one job may change. Give it to `exposure.take_back()` afterwards.
  [[nodiscard]] LoadedExposure lend() const;

  const PreparedExposure exposure;
  const std::string digest;  ///< Of its file.

 private:
  LoadedExposure rest_;  // All but the exposure.
};

/// Keeps the templates that were used last, in up to a sixteenth of the memory, and always the very last.
class PreparedTemplates {
 public:
  using DigestOf = std::function<std::string(const Path&)>;

  /// Several threads may call this at once. The requests must differ only in their image. A file that has
  /// changed is read again. Throws InputError.
  std::shared_ptr<const PreparedTemplate> get(const ExposureRequest& request, const DigestOf& digest_of);

 private:
  struct Entry {
    std::string key;
    std::mutex preparing;
    std::shared_ptr<const PreparedTemplate> prepared;
  };

  std::shared_ptr<Entry> entry_for(const std::string& key, double bytes);

  std::shared_ptr<SpareCopies> spares_ = std::make_shared<SpareCopies>();
  std::mutex mutex_;
  std::list<std::pair<std::shared_ptr<Entry>, double>> entries_;  // With their bytes, and the latest first.
};

}  // namespace reprise::subtraction
