// The files that outside programs read and write, and the checks on them. tests/python/test_programs.py runs
// programs.
#include <algorithm>
#include <cmath>

#include "datasets/formats/fits.hpp"
#include "datasets/formats/npy.hpp"
#include "datasets/random.hpp"
#include "harness/checks.hpp"
#include "harness/fixture.hpp"
#include "harness/run/measure.hpp"
#include "harness/run/plan.hpp"
#include "harness/run/program/manifest.hpp"
#include "tests/support/program.hpp"

namespace reprise::test {
namespace {

// A problem with its serial answer as files.
struct AnsweredProblem {
  AnsweredProblem(const std::string& workload,
                  const std::map<std::string, std::vector<std::string>>& settings, std::uint64_t seed = 1,
                  bool is_altered = false, const std::string& variant = "serial")
      : key(plan_cases({.workloads = {workload}, .variants = {"serial"}, .settings = settings, .seed = seed})
                .at(0)),
        fixture(registry().workload(workload).load(input_request(key, folder.path()))),
        files(fixture->files()) {
    if (is_altered) fixture->alter_input();
    EXPECT_EQ(first_failure(fixture->solve_reference(registry().variant(workload, variant), key.parameters,
                                                     is_altered ? std::optional(0.5) : std::nullopt)),
              "");
    for (const std::string& name : files->wanted_outputs())
      answer[name] = files->write_reference(name, folder.path());
  }

  [[nodiscard]] std::string misses_truth(const Path& file) const {
    return first_failure(files->check_truth(input_request(key, {}), file));
  }

  ScratchFolder folder;
  CaseKey key;
  std::unique_ptr<Fixture> fixture;
  std::unique_ptr<FileExchange> files;
  NamedFiles answer;
};

using FileProblem = std::pair<std::string, std::map<std::string, std::vector<std::string>>>;

class FilesOfWorkloads : public ::testing::TestWithParam<FileProblem> {};

TEST_P(FilesOfWorkloads, PassWithTheirOwnAnswerAndFailWithEachOutputOfAnotherInput) {
  const auto& [workload, settings] = GetParam();
  const AnsweredProblem own(workload, settings);
  const AnsweredProblem other(workload, settings, /*seed=*/2, /*is_altered=*/true);
  EXPECT_EQ(first_failure(own.files->check(own.answer)), "");
  for (const auto& [name, file] : other.answer) {
    NamedFiles mixed = own.answer;
    mixed[name] = file;
    std::string failure;
    try {
      failure = first_failure(own.files->check(mixed));
    } catch (const InputError& error) {
      failure = error.what();
    }
    EXPECT_NE(failure, "") << name;
  }
  for (const FileSpec& input : registry().workload(workload).programs.inputs)
    EXPECT_TRUE(std::filesystem::exists(own.files->write_input(input.name, own.folder.path()))) << input.name;
}

INSTANTIATE_TEST_SUITE_P(
    All, FilesOfWorkloads,
    ::testing::Values(FileProblem{"image-difference", {}}, FileProblem{"image-gradient", {}},
                      FileProblem{"matching", {}}, FileProblem{"pca-sift", {}},
                      FileProblem{"convolution", {}}, FileProblem{"subtraction", {}},
                      FileProblem{"minkowski", {{"field", {"noise"}}, {"fields", {"2"}}}},
                      FileProblem{"minkowski-curve", {}}, FileProblem{"diffusion", {{"moments", {"yes"}}}},
                      FileProblem{"harmonic-sum", {}}, FileProblem{"harmonic-sum", {{"output", {"best"}}}},
                      FileProblem{"harmonic-sum-2d", {}}, FileProblem{"pulsar-search", {}}),
    [](const auto& one) { return test_name(one.param.first) + std::to_string(one.index); });

// At this seed, one keypoint's window is within rounding of another size, which changes its descriptor.
TEST(FilesOfFeatures, AreJudgedAsTheSameAnswerInMemoryIs) {
  const AnsweredProblem problem("pca-sift", {}, /*seed=*/1022731200);
  EXPECT_THAT(problem.files->check(problem.answer), ::testing::Each(::testing::Field(&Check::value, 0)));
  const AnsweredProblem tuned("pca-sift", {}, /*seed=*/1022731200, /*is_altered=*/false, "cpu-tuned");
  EXPECT_EQ(first_failure(problem.files->check(tuned.answer)), "");
}

class TruthOfASubtraction : public InFolder {
 protected:
  // Judges the serial difference, after `change` has had each of its usable pixels.
  std::string misses(const std::function<float(float pixel, std::size_t index)>& change) {
    Image<float> image = FitsReader(problem_.answer.at("difference")).read();
    for (std::size_t i = 0; i < image.pixels.size(); ++i) {
      if (image.pixels[i] != 1e-30F) image.pixels[i] = change(image.pixels[i], i);
    }
    FitsWriter writer(file("changed.fits"));
    writer.add_image(image);
    writer.close();
    writer.commit();
    return problem_.misses_truth(file("changed.fits"));
  }

  [[nodiscard]] Image<float> input(const std::string& name) const {
    return FitsReader(problem_.folder.path() / name).read();
  }

 private:
  AnsweredProblem problem_{"subtraction", {}};
};

TEST_F(TruthOfASubtraction, PassesEitherFluxScale) {
  EXPECT_EQ(misses([](float pixel, std::size_t) { return pixel; }), "");
  EXPECT_EQ(misses([](float pixel, std::size_t) { return 1.25F * pixel; }), "");
}

TEST_F(TruthOfASubtraction, FailsWhatIsNoDifference) {
  EXPECT_THAT(misses([](float, std::size_t) { return 0.0F; }), HasSubstr("new_source_flux"));
  EXPECT_THAT(misses([](float pixel, std::size_t) { return -pixel; }), HasSubstr("new_source_flux"));
  EXPECT_THAT(misses([](float pixel, std::size_t) { return 1.6F * pixel; }), HasSubstr("new_source_flux"));
  EXPECT_THAT(misses([](float pixel, std::size_t) { return pixel + 2; }), HasSubstr("sky_level"));
  EXPECT_THAT(misses([](float pixel, std::size_t) { return pixel > 25 ? pixel : 0; }), ::testing::Ne(""));
  EXPECT_THAT(misses([](float pixel, std::size_t i) { return i % 640 < 60 ? NAN : pixel; }),
              ::testing::Ne(""));
}

TEST_F(TruthOfASubtraction, FailsAPairWhoseSeeingWasNotMatched) {
  const Image<float> science = input("science.fits");
  const Image<float> template_image = input("template.fits");
  EXPECT_THAT(misses([&](float, std::size_t i) {
                return science.pixels[i] - 1.25F * template_image.pixels[i] - 100;
              }),
              ::testing::AnyOf(HasSubstr("stars_left"), HasSubstr("new_source_flux")));
}

TEST(TruthOfASearch, NeedsThePulsarAtTheTop) {
  const AnsweredProblem problem("pulsar-search", {});
  const auto misses = [&](const std::vector<double>& rows) {
    write_npy(problem.folder.path() / "given.npy", {rows.size() / 4, 4}, rows);
    return problem.misses_truth(problem.folder.path() / "given.npy");
  };
  EXPECT_EQ(problem.misses_truth(problem.answer.at("candidates")), "");
  EXPECT_EQ(misses({50, 0, 30, 5, 74.6, 0, 31, 9}), "");
  EXPECT_THAT(misses({50, 0, 30, 10, 37.3, 0, 30, 9}), HasSubstr("frequency_of_best"));
  EXPECT_THAT(misses({37.3, 0, 0, 9}), HasSubstr("dm_of_best"));
  EXPECT_THAT(misses({}), HasSubstr("pulsar_missed"));
}

TEST(TruthOfKeypoints, IsNotMetByChanceOrByNumbers) {
  const AnsweredProblem problem("pca-sift", {});
  EXPECT_EQ(problem.misses_truth(problem.answer.at("keypoints")), "");
  const HostArray<float> rows = read_npy<float>(problem.answer.at("keypoints"), {any_rows, 5});
  const auto misses_with_copies = [&](int copies, double scatter) {
    std::vector<float> given;
    Random random(1, 0, 0);
    for (int copy = 0; copy < copies; ++copy) {
      for (std::size_t at = 0; at < rows.size(); ++at)
        given.push_back(rows[at] + static_cast<float>(
                                       at % 5 == 1 || at % 5 == 2 ? random.uniform(-scatter, scatter) : 0));
    }
    write_npy(problem.folder.path() / "given.npy", {given.size() / 5, 5}, given);
    return problem.misses_truth(problem.folder.path() / "given.npy");
  };
  EXPECT_THAT(misses_with_copies(5, 30), HasSubstr("blobs_overlooked"));
  EXPECT_THAT(misses_with_copies(6, 0), HasSubstr("keypoints_over_serial"));
}

class ArraysOfPrograms : public InFolder {};

TEST_F(ArraysOfPrograms, MustHaveTheirShapeApartFromAxesOfOne) {
  write_npy(file("a.npy"), {2, 1, 3}, std::vector<std::int16_t>{1, 2, 3, 4, 5, -6});
  EXPECT_THAT(read_npy<double>(file("a.npy"), {2, 3}), ::testing::ElementsAre(1, 2, 3, 4, 5, -6));
  EXPECT_EQ(read_npy<float>(file("a.npy"), {any_rows, 3}).size(), 6);
  EXPECT_INPUT_ERROR(read_npy<float>(file("a.npy"), {3, 2}), "has the shape (2, 1, 3), and not (3, 2)");
  EXPECT_INPUT_ERROR(read_npy<float>(file("a.npy"), {any_rows, 2}), "and not (N, 2)");
}

TEST_F(ArraysOfPrograms, AreRefusedWhenDamaged) {
  write_npy(file("huge.npy"), "<f4", {std::size_t{1} << 40U, 4}, {});
  EXPECT_INPUT_ERROR(read_npy<float>(file("huge.npy"), {any_rows, 4}), "truncated");
  write_text_file(file("text.npy"), "1 2 3 4 5 6 7 8 9 10\n");
  EXPECT_INPUT_ERROR(read_npy<float>(file("text.npy"), {10}), "is not a .npy file");
}

TEST(Placeholders, AreOnlyNamesInBraces) {
  const auto filled = [](const std::string& word) {
    return fill_placeholders(word, [](const std::string& name) { return "<" + name + ">"; });
  };
  EXPECT_EQ(filled("--out={difference},{width}"), "--out=<difference>,<width>");
  EXPECT_EQ(filled("${{HOME}}/{}"), "${HOME}/{}");
  EXPECT_EQ(filled("{'a': {x}} {"), "{'a': <x>} {");
}

}  // namespace
}  // namespace reprise::test
