#include "variants/pcasift/tool/feature_files.hpp"

#include <map>

#include "harness/device/file_work.hpp"
#include "reprise/errors.hpp"
#include "support/staged_file.hpp"
#include "support/text.hpp"
#include "variants/pcasift/tool/key_file.hpp"

namespace reprise::pcasift {
namespace {

namespace fs = std::filesystem;

bool names_an_array(const Path& path) { return lower_case(path.extension()) == ".npy"; }

// a.png gives a.key, or a.png.key if there is an a.jpg too.
std::vector<FeatureJob> jobs_in_folder(const std::vector<Path>& images, const Path& folder,
                                       const std::string& ending) {
  std::map<Path, int> stems;
  for (const Path& image : images) ++stems[image.stem()];
  std::vector<FeatureJob> jobs;
  jobs.reserve(images.size());
  for (const Path& image : images)
    jobs.push_back({image, (folder / (stems[image.stem()] > 1 ? image.filename() : image.stem())) += ending});
  return jobs;
}

template <class Action>
void attempt(FeatureOutcome& outcome, Action action) {
  try {
    action();
  } catch (const InputError& error) {
    outcome.failure = error.what();
  } catch (const std::bad_alloc&) {
    outcome.failure = outcome.job.image.string() + ": too little memory for this image";
  } catch (const std::exception& error) {
    outcome.failure = outcome.job.image.string() + ": " + error.what();
  }
}

class ImageGroup {
 public:
  ImageGroup(Extractor& extractor, bool as_arrays) : extractor_(extractor), as_arrays_(as_arrays) {}

  [[nodiscard]] bool is_full() const { return pixels_ >= std::size_t{8} << 20U; }

  // `outcome` must live until write() has returned.
  void read(FeatureOutcome& outcome) {
    const FileWork activity(Activity::Reading);
    const Photograph& read = photographs_.emplace_back(extractor_.read(outcome.job.image));
    outcome = {outcome.job, "", read.width, read.height, 0, read.notes};
    pixels_ += read.pixels.size();
    outcomes_.push_back(&outcome);
  }

  // `groups` is about how many such groups there are.
  void write(double groups) {
    FeatureOutcome together;
    attempt(together, [&] {
      if (!photographs_.empty()) write(extractor_.extract(photographs_, groups), 0);
    });
    // One image may be too large for this machine, and the others not.
    for (std::size_t k = 0; !together.failure.empty() && k < photographs_.size(); ++k)
      attempt(*outcomes_[k], [&] { write(extractor_.extract({&photographs_[k], 1}), k); });
  }

 private:
  void write(const PcaSift::Output& output, std::size_t first) {
    const FileWork activity(Activity::Writing);
    const auto images = output.by_image();
    for (std::size_t k = 0; k < images.size(); ++k) {
      FeatureOutcome& outcome = *outcomes_[first + k];
      outcome.keypoints = images[k].size();
      attempt(outcome,
              [&] { (as_arrays_ ? write_feature_array : write_key_file)(outcome.job.out, images[k]); });
    }
  }

  Extractor& extractor_;
  bool as_arrays_;
  std::vector<Photograph> photographs_;
  std::vector<FeatureOutcome*> outcomes_;
  std::size_t pixels_ = 0;
};

}  // namespace

FeaturePlan plan_feature_files(const std::vector<Path>& names, const Path& out, const std::string& format) {
  if (!format.empty() && format != "key" && format != "npy")
    throw InputError("--format is '" + format + "', but must be key or npy");
  const std::vector<Path> images = photographs_in(names);
  const bool one_file = names.size() == 1 && images == names;
  if (one_file) require_readable(images.front());
  std::error_code unknown;
  const bool is_folder = fs::is_directory(out, unknown);
  const bool is_stream = !is_folder && (out == "-" || fs::exists(out, unknown)) && Destination(out).is_stream;
  if (one_file && is_stream) return {.jobs = {{images.front(), out}}, .are_arrays = format == "npy"};
  if (one_file && !is_folder && out.has_extension()) {
    if (!format.empty() && (format == "npy") != names_an_array(out))
      throw InputError("--out " + out.string() + " does not go with --format " + format);
    if (std::ranges::count(split(".csv .tsv .json .npz .mat .h5 .xml .yml .yaml .png .jpg .gz", " "),
                           lower_case(out.extension())) > 0 &&
        !fs::exists(out))
      throw InputError("--out " + out.string() + ": features are written as .key or .npy");
    return {.jobs = {{images.front(), out}}, .are_arrays = names_an_array(out)};
  }
  if (!is_folder && (names_an_array(out) || lower_case(out.extension()) == ".key"))
    throw InputError("--out " + out.string() +
                     ": each image gets a file of its own, so name a folder; --format chooses key or npy");
  return {jobs_in_folder(images, out, format == "npy" ? ".npy" : ".key"), out, format == "npy"};
}

std::vector<FeatureOutcome> write_feature_files(std::span<const FeatureJob> jobs, bool as_arrays,
                                                Extractor& extractor, Outputs& outputs) {
  std::vector<FeatureOutcome> outcomes(jobs.size());
  for (std::size_t next = 0; next < jobs.size();) {
    const std::size_t first = next;
    ImageGroup group(extractor, as_arrays);
    for (; next < jobs.size() && !group.is_full(); ++next) {
      FeatureOutcome& outcome = outcomes[next] = {jobs[next]};
      attempt(outcome, [&] {
        file_work(Activity::Writing,
                  [&] { outputs.claim(outcome.job.out, "a file of PCA-SIFT features", holds_our_features); });
        group.read(outcome);
      });
    }
    group.write(static_cast<double>(jobs.size()) / static_cast<double>(next - first));
  }
  return outcomes;
}

}  // namespace reprise::pcasift
