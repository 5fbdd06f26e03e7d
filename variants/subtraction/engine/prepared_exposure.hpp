// A template usually serves many frames, so it is surveyed only once, and each job mends a copy of it.
#pragma once

#include <list>
#include <memory>
#include <mutex>

#include "variants/subtraction/survey/survey.hpp"

namespace reprise::subtraction {

/// The copies of templates that jobs have finished with. There are never more than were in use at once.
struct SpareCopies {
  std::mutex mutex;
  std::list<std::pair<std::weak_ptr<SharedImage>, Image<float>>> images;  ///< With their originals.
};

class PreparedExposure {
 public:
  PreparedExposure(Exposure exposure, std::shared_ptr<SpareCopies> spares);

  /// A copy that one job may change. An exposure that was prepared on a GPU can be copied only in that
  /// workspace.
  [[nodiscard]] Exposure copy_on(const Workspace& gpu) const;
  /// The same on the host.
  [[nodiscard]] Exposure lend() const;
  /// Takes the image out of a copy, to save the next job from making one.
  void take_back(Exposure& copy) const;

  const ExposureSurvey survey;

 private:
  Exposure rest_;  // On the host, its `origin` has the image's pixels.
  std::shared_ptr<SpareCopies> spares_;
};

}  // namespace reprise::subtraction
