#include "datasets/formats/photograph.hpp"
#include "harness/results/json.hpp"
#include "harness/results/result_file.hpp"
#include "tests/pcasift/helpers.hpp"

namespace reprise::test {
namespace {

Path sift_file(const std::string& name) { return reference_folder() / "sift" / name; }
Json expected() { return Json::parse(read_text_file(sift_file("expected.json"))); }

class SiftReference : public InFolder, public ::testing::WithParamInterface<std::string> {};

TEST_P(SiftReference, MatchesAsWellAsAFaithfulPcaSift) {
  SKIP_WITHOUT_REFERENCE();
  if (needs_gpu(PcaSift::name, GetParam())) SKIP_WITHOUT_GPU();
  const Json reference = expected();
  int total = 0;
  for (const auto& [name, pair] : reference["pairs"].items()) {
    const Outcome outcome =
        reprise("match --json --variant " + GetParam(),
                {sift_file(pair["images"][0]["file"]), sift_file(pair["images"][1]["file"]), "--homography",
                 sift_file(pair["homography"]["file"])});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    const Json ours = Json::parse(outcome.out);
    const Json& theirs = pair["pca_sift"];
    EXPECT_GE(ours["correct"].get<double>(), 0.9 * theirs["correct"].get<double>()) << name;
    for (const char* figure : {"precision", "repeatability"})
      EXPECT_NEAR(ours[figure], theirs[figure], 0.03) << name;
    for (const int k : {0, 1})
      EXPECT_NEAR(ours["keypoints"][k].get<double>() / pair["opencv_sift"]["keypoints"][k].get<double>(), 1,
                  0.1)
          << name;
    total += ours["correct"].get<int>();
  }
  std::cout << GetParam() << " has " << total << " correct matches\n";
  EXPECT_GE(total, 0.97 * reference["totals"]["pca_sift_correct"].get<double>());
}

INSTANTIATE_TEST_SUITE_P(Real, SiftReference, ::testing::Values("serial", "cpu-tuned", "cuda-tuned"),
                         [](const auto& test) { return test_name(test.param); });

using SiftOnPhotographs = EachVariant<PcaSiftWorkload, PcaSift>;

TEST_P(SiftOnPhotographs, EqualsSerial) {
  SKIP_WITHOUT_REFERENCE();
  std::vector<Image<float>> images;
  for (const char* name : {"timing.png", "train/text.png", "train/brick.png"})
    images.push_back(read_photograph(sift_file(name)));
  expect_like_serial(batch_of(images));
}

INSTANTIATE_TEST_SUITE_P(Real, SiftOnPhotographs,
                         ::testing::Values("serial", "cpu-tuned", "cuda", "cuda-tuned"),
                         [](const auto& test) { return test_name(test.param); });

using SiftTraining = InFolder;

TEST_F(SiftTraining, GivesTheReferenceSpectrumAndTheBuiltInMatrix) {
  SKIP_WITHOUT_REFERENCE();
  const Json ours = Json::parse(reprise("train --json --out matrix.txt", {sift_file("train")}).out);
  const Json theirs = expected()["train"];
  // Theirs has OpenCV's keypoints and Ke's pyramid.
  const auto expect_close = [](double first, double second) { EXPECT_NEAR(first / second, 1, 0.02); };
  expect_close(ours["keypoints"], theirs["vectors"]);
  expect_close(ours["variance_kept"], theirs["variance_kept"]);
  expect_close(ours["eigenvalues"][35], theirs["eigenvalue_36"]);
  for (int k = 0; k < 5; ++k) expect_close(ours["eigenvalues"][k], theirs["largest_eigenvalues"][k]);

  const Projection fresh = read_projection(file("matrix.txt"));
  for (int d = 0; d < descriptor_length; ++d) {
    // Close eigenvalues may mix their vectors, so each is held to the whole subspace.
    double squares = 0;
    for (int e = 0; e < descriptor_length; ++e) {
      double product = 0;
      for (int k = 0; k < gradient_length; ++k)
        product += fresh.components[k][d] * trained_projection().components[k][e];
      squares += product * product;
    }
    EXPECT_NEAR(squares, 1, 0.01) << d;
  }
}

}  // namespace
}  // namespace reprise::test
