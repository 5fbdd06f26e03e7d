// The keypoints of `reprise features` against the stored ones of OpenCV's SIFT. OpenCV has no PCA-SIFT, so
// the descriptors are not compared.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <sstream>

#include "tests/peers/stored_answers.hpp"

namespace reprise::test {
namespace {

// A PNG's bytes depend on the zlib that compressed it. Its compressed stream ends with a checksum of the
// uncompressed rows, which does not, so the digest is of those four bytes.
std::string digest_of_png(const Path& path) {
  constexpr std::size_t signature = 8;
  const std::string bytes = read_text_file(path);
  std::string stream;
  // A chunk is a big-endian length, a type, the data and a CRC. All but the data take four bytes each.
  for (std::size_t chunk = signature; chunk < bytes.size();) {
    std::size_t length = 0;
    for (const char byte : bytes.substr(chunk, 4)) length = length * 256 + static_cast<unsigned char>(byte);
    if (bytes.substr(chunk + 4, 4) == "IDAT") stream += bytes.substr(chunk + 8, length);
    chunk += length + 12;
  }
  return fnv1a(stream.substr(stream.size() - 4));
}

// In our conventions, which docs/features.md gives beside OpenCV's.
struct SiftPoint {
  double x = 0;
  double y = 0;
  double scale = 0;
  double angle = 0;
};

std::vector<SiftPoint> read_keys(const Path& path) {
  std::istringstream text(read_text_file(path));
  std::size_t count = 0;
  int descriptor_length = 0;
  text >> count >> descriptor_length;
  std::vector<SiftPoint> points(count);
  for (SiftPoint& point : points) {
    text >> point.y >> point.x >> point.scale >> point.angle;
    for (int k = 0, value = 0; k < descriptor_length; ++k) text >> value;
  }
  EXPECT_TRUE(text) << path;
  return points;
}

// Both programs refine an extremum by the same formulas in single precision. The limits leave room for that,
// for the key file's two decimals, and for OpenCV's arctangent, which is good to 0.3 degrees.
bool coincide(const SiftPoint& first, const SiftPoint& second) {
  constexpr double degree = std::numbers::pi / 180;
  return std::hypot(first.x - second.x, first.y - second.y) < 0.05 &&
         std::abs(first.scale / second.scale - 1) < 0.005 &&
         std::abs(std::remainder(first.angle - second.angle, 360 * degree)) < degree;
}

class OpenCv : public StoredAnswers {
 protected:
  void SetUp() override { prepare("opencv.json", digest_of_png); }

  [[nodiscard]] std::vector<SiftPoint> their_keypoints() const {
    std::vector<SiftPoint> points;
    for (const std::vector<double> row : stored("keypoints")) {
      points.push_back({.x = row[0] - 0.25,
                        .y = row[1] - 0.25,
                        .scale = row[2] / 2,
                        .angle = -row[3] * std::numbers::pi / 180});
    }
    return points;
  }

  // The share of `points` that are in `list`. OpenCV's blurs reflect the image at its edges and ours
  // repeat the last pixel, so a keypoint within six times its scale of an edge is left out.
  [[nodiscard]] double share_among(const std::vector<SiftPoint>& points,
                                   const std::vector<SiftPoint>& list) const {
    const double right = stored("width").get<double>() - 1;
    const double bottom = stored("height").get<double>() - 1;
    double inside = 0;
    double found = 0;
    for (const SiftPoint& point : points) {
      if (std::min({point.x, point.y, right - point.x, bottom - point.y}) < 6 * point.scale) continue;
      ++inside;
      if (std::ranges::any_of(list, [&](const SiftPoint& other) { return coincide(point, other); })) ++found;
    }
    return found / inside;
  }
};

// Small differences in arithmetic tip borderline extrema and second orientations, so a few keypoints in a
// thousand belong to one program alone.
TEST_P(OpenCv, FindsTheSameKeypoints) {
  const Outcome outcome = run_variant("features image-0001.png --out image.key");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const std::vector<SiftPoint> ours = read_keys(file("image.key"));
  const std::vector<SiftPoint> theirs = their_keypoints();
  EXPECT_GT(share_among(theirs, ours), 0.985);
  EXPECT_GT(share_among(ours, theirs), 0.985);
}

INSTANTIATE_TEST_SUITE_P(Peers, OpenCv, StoredAnswers::with_each_variant({"landscape", "odd_sides"}),
                         StoredAnswers::instance_name);

}  // namespace
}  // namespace reprise::test
