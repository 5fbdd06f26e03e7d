#include "variants/pcasift/tool/feature_files.hpp"

#include <omp.h>

#include <map>

#include "reprise/errors.hpp"
#include "support/staged_file.hpp"
#include "support/text.hpp"
#include "variants/pcasift/tool/key_file.hpp"

namespace reprise::pcasift {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t batch_pixels = 64 << 20;
constexpr std::size_t batch_images = 256;

bool names_an_array(const Path& path) { return lower_case(path.extension()) == ".npy"; }

// a.png gives a.key, or a.png.key if there is an a.jpg too.
std::vector<FeatureJob> jobs_in_folder(const std::vector<Path>& images, const Path& folder,
                                       const std::string& ending) {
  std::map<Path, int> stems;
  for (const Path& image : images) ++stems[image.stem()];
  std::map<Path, Path> sources;
  std::vector<FeatureJob> jobs;
  for (const Path& image : images) {
    const Path out = (folder / (stems[image.stem()] > 1 ? image.filename() : image.stem())) += ending;
    if (const auto [earlier, is_new] = sources.emplace(out, image); !is_new)
      throw InputError(earlier->second.string() + " and " + image.string() + " would both be written to " +
                       out.string());
    jobs.push_back({image, out, names_an_array(out)});
  }
  return jobs;
}

// No exception may leave a parallel loop.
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

class Batch {
 public:
  [[nodiscard]] bool is_full() const { return pixels_ >= batch_pixels || outcomes.size() >= batch_images; }

  void read(std::span<const FeatureJob> jobs, const Extractor& extractor) {
    const std::size_t first = outcomes.size();
    for (const FeatureJob& job : jobs) outcomes.push_back({job});
    std::vector<Photograph> read(jobs.size());
#pragma omp parallel for schedule(dynamic) if (jobs.size() > 1)
    for (std::size_t k = 0; k < jobs.size(); ++k) {
      FeatureOutcome& outcome = outcomes[first + k];
      attempt(outcome, [&] {
        read[k] = extractor.read(jobs[k].image);
        outcome = {jobs[k], "", read[k].width, read[k].height, 0, read[k].notes};
      });
    }
    for (std::size_t k = 0; k < jobs.size(); ++k) {
      if (!outcomes[first + k].failure.empty()) continue;
      pixels_ += read[k].pixels.size();
      photographs_.push_back(std::move(read[k]));
      places_.push_back(first + k);
    }
  }

  void write(Extractor& extractor, double batches) {
    FeatureOutcome together;
    attempt(together, [&] {
      if (!photographs_.empty()) write(extractor.extract(photographs_, batches), 0);
    });
    // One image may be too large for this machine, and the others not.
    for (std::size_t k = 0; !together.failure.empty() && k < photographs_.size(); ++k) {
      FeatureOutcome& outcome = outcomes[places_[k]];
      outcome.failure.clear();
      attempt(outcome, [&] { write(extractor.extract({&photographs_[k], 1}), k); });
      if (!outcome.failure.empty() && !outcome.failure.starts_with(outcome.job.image.string()))
        outcome.failure = outcome.job.image.string() + ": " + outcome.failure;
    }
  }

  std::vector<FeatureOutcome> outcomes;

 private:
  void write(const PcaSift::Output& output, std::size_t first) {
    const auto images = output.by_image();
#pragma omp parallel for schedule(dynamic) if (images.size() > 1)
    for (std::size_t k = 0; k < images.size(); ++k) {
      FeatureOutcome& outcome = outcomes[places_[first + k]];
      outcome.keypoints = images[k].size();
      attempt(outcome, [&] {
        (outcome.job.is_array ? write_feature_array : write_key_file)(outcome.job.out, images[k]);
      });
    }
  }

  std::vector<Photograph> photographs_;
  std::vector<std::size_t> places_;  // Each photograph's index among the outcomes.
  std::size_t pixels_ = 0;
};

}  // namespace

std::vector<FeatureJob> plan_feature_files(const std::vector<Path>& names, const Path& out,
                                           const std::string& format, Outputs& outputs) {
  if (!format.empty() && format != "key" && format != "npy")
    throw InputError("--format is '" + format + "', but must be key or npy");
  const std::vector<Path> images = photographs_in(names);
  const bool one_file = names.size() == 1 && images == names;
  if (one_file) require_readable(images.front());
  std::error_code unknown;
  const bool is_folder = fs::is_directory(out, unknown);
  std::vector<FeatureJob> jobs;
  const bool is_stream = !is_folder && (out == "-" || fs::exists(out, unknown)) && Destination(out).is_stream;
  if (one_file && is_stream) {
    jobs = {{images.front(), out, format == "npy"}};
  } else if (one_file && !is_folder && out.has_extension()) {
    if (!format.empty() && (format == "npy") != names_an_array(out))
      throw InputError("--out " + out.string() + " does not go with --format " + format);
    if (std::ranges::count(split(".csv .tsv .json .npz .mat .h5 .xml .yml .yaml .png .jpg .gz", " "),
                           lower_case(out.extension())) > 0 &&
        !fs::exists(out))
      throw InputError("--out " + out.string() + ": features are written as .key or .npy");
    jobs = {{images.front(), out, names_an_array(out)}};
  } else {
    if (!is_folder && (names_an_array(out) || lower_case(out.extension()) == ".key"))
      throw InputError("--out " + out.string() +
                       ": each image gets a file of its own, so name a folder; --format chooses key or npy");
    jobs = jobs_in_folder(images, out, format == "npy" ? ".npy" : ".key");
    make_folder(out);
  }
  for (const Path& image : images) outputs.protect(image);
  for (const FeatureJob& job : jobs)
    outputs.claim(job.out, "a file of PCA-SIFT features", holds_our_features);
  return jobs;
}

void write_feature_files(std::span<const FeatureJob> jobs, Extractor& extractor,
                         const std::function<void(const FeatureOutcome&)>& report) {
  const std::size_t total = jobs.size();
  while (!jobs.empty()) {
    Batch batch;
    while (!jobs.empty() && !batch.is_full()) {
      const auto count =
          std::min<std::size_t>({jobs.size(), static_cast<std::size_t>(omp_get_max_threads()), 16});
      batch.read(jobs.first(count), extractor);
      jobs = jobs.subspan(count);
    }
    batch.write(extractor, static_cast<double>(total) / static_cast<double>(batch.outcomes.size()));
    std::ranges::for_each(batch.outcomes, report);
  }
}

}  // namespace reprise::pcasift
