// The picture by which people judge a candidate.
#pragma once

#include <map>

#include "support/outputs.hpp"
#include "variants/pulsar/model/search_job.hpp"

namespace reprise::pulsar {

/// The pictures of one observation, which are named after it and numbered from 1: beam-001.svg.
class Plots {
 public:
  /// Makes the folder. Throws InputError if it cannot be written, or if a file of those names is not such a
  /// picture.
  Plots(Path folder, const Path& observation, Outputs& outputs);

  void draw(const PulsarSearch::Input& input, const Finding& finding);

  /// Writes those that were drawn, numbered by their places in the list, and removes the other pictures of an
  /// earlier search. Returns the file of each of the first `most_refined` findings, or an empty path.
  [[nodiscard]] std::vector<Path> write(const std::vector<Finding>& findings) const;

 private:
  [[nodiscard]] Path file(std::size_t index) const;

  Path folder_;
  Path name_;
  std::map<std::pair<double, double>, std::string> pictures_;  // By frequency and DM.
};

}  // namespace reprise::pulsar
