// Makes the test of passes/sharpness.hpp for one image, and follows the hits that it finds.
#pragma once

#include <unordered_set>

#include "harness/device/workspace.hpp"
#include "variants/subtraction/passes/sharpness.hpp"

namespace reprise::subtraction {

class SharpnessFilters {
 public:
  /// For sources whose full width at half height is at least `width`.
  SharpnessFilters(const Workspace& workspace, const ImageView& image, float sign, double width);
  SharpnessFilters(const SharpnessFilters&) = delete;
  SharpnessFilters& operator=(const SharpnessFilters&) = delete;

  /// It serves while this object lives.
  [[nodiscard]] const SharpnessTest& test() const { return test_; }

 private:
  void add_filter(SharpnessFilter filter, double sigma);
  void allow_for_correlated_noise(const Workspace& workspace);

  std::vector<SharpnessFilter> filters_;
  std::shared_ptr<const SharpnessFilter> sent_;
  SharpnessTest test_;
};

/// Adds the pixels that continue these hits. The judge is that of ContinuesHit.
template <class Judge>
void follow_hits(const Workspace& workspace, const Judge& judge, std::vector<Point>& hits) {
  const ImageView& image = judge.test.image;
  std::unordered_set<std::size_t> tried;
  for (const Point hit : hits) tried.insert(image.index(hit));
  for (std::size_t next = 0; next < hits.size();) {
    std::vector<Point> beside;
    for (; next < hits.size(); ++next) {
      for_each_point(image.around(hits[next], 1), [&](Point at) {
        if (tried.insert(image.index(at)).second) beside.push_back(at);
      });
    }
    for (const Point hit : workspace.filter(beside, ContinuesHit<Judge>{judge})) hits.push_back(hit);
  }
}

}  // namespace reprise::subtraction
