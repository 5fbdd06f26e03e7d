// A template usually serves many frames of a batch, so it is read, decoded and surveyed only once.
#pragma once

#include <list>
#include <memory>
#include <mutex>

#include "variants/subtraction/io/loading.hpp"
#include "variants/subtraction/survey/survey.hpp"

namespace reprise::subtraction {

/// The copies of templates that jobs have finished with. There are never more than were in use at once.
struct SpareCopies {
  std::mutex mutex;
  std::list<std::pair<std::weak_ptr<SharedImage>, Image<float>>> images;  ///< With their originals.
};

class PreparedTemplate {
 public:
  PreparedTemplate(LoadedExposure loaded, std::string file_digest, std::shared_ptr<SpareCopies> spares);

  /// A copy that one job may change.
  [[nodiscard]] LoadedExposure lend() const;
  /// Takes the image out of a copy, to save the next job from making one.
  void take_back(Exposure& copy) const;

  const ExposureSurvey survey;
  const std::string digest;  ///< Of its file.

 private:
  LoadedExposure rest_;  // All but the image's pixels, which its `origin` has.
  std::shared_ptr<SpareCopies> spares_;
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
