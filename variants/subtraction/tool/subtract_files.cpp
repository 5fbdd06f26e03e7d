#include <fmt/format.h>

#include <set>

#include "harness/device/file_work.hpp"
#include "variants/subtraction/engine/centres.hpp"
#include "variants/subtraction/engine/placement.hpp"
#include "variants/subtraction/engine/whole_subtraction.hpp"
#include "variants/subtraction/tool/products.hpp"
#include "variants/subtraction/tool/regions.hpp"

namespace reprise::subtraction {
namespace {

// HOTPANTS copies the science image's header whatever the units are.
FitsHeader header_for_outputs(const SubtractRequest& request, const LoadedPair& loaded,
                              const Summary& summary) {
  if (!request.adapts) return loaded.headers[Science];
  FitsHeader header = without_encoding(loaded.headers[Science]);
  if (request.options.units.value_or(opposite(summary.convolved())) == Science) return header;
  const double factor = summary.convolved() == Science ? summary.kernel_sum : 1 / summary.kernel_sum;
  return on_other_scale(header, factor, loaded.headers[Template]);
}

class RegionSubtractor {
 public:
  RegionSubtractor(const SubtractRequest& request, LoadedPair& loaded)
      : request_(request), backend_(request.backend), loaded_(loaded), whole_(loaded.pair) {
    report.notes = loaded.notes;
  }

  Difference subtract() {
    const std::vector<Region> regions = plan_regions(request_.regions, loaded_);
    require_stored_regions(regions);
    const Image<float>& image = whole_.exposures[Science].image;
    if (regions.size() == 1 && regions[0].box == Box{0, image.width, 0, image.height}) {
      Difference output = subtract_one(whole_, regions[0].box, "");
      name_unused_centres(output);
      return output;
    }
    Difference output = blank_output(whole_);
    for (const Region& region : regions) {
      const std::string label = fmt::format("region [{}:{},{}:{}]: ", region.box.left + 1, region.box.right,
                                            region.box.top + 1, region.box.bottom);
      Pair part = crop(whole_, region);
      if (request_.regions.one_direction && !report.regions.empty())
        part.options.convolved = report.regions[0].summary.convolved();
      try {
        paste(subtract_one(part, region.box, label), region, output);
      } catch (const InputError& error) {
        throw InputError(label + error.what());
      }
    }
    name_unused_centres(output);
    return output;
  }

  SubtractReport report;

 private:
  // A solution's polynomials are in coordinates of its own region.
  void require_stored_regions(const std::vector<Region>& regions) const {
    const std::vector<StoredRegion>& stored = request_.stored;
    if (stored.empty() || std::ranges::equal(stored, regions, {}, &StoredRegion::box, &Region::box)) return;
    const Box& first = stored.front().box;
    throw InputError(
        fmt::format("the stored solution is for other regions: it has {}, and the first is [{}:{},{}:{}]. "
                    "Give images of the same "
                    "shape, and the same flags for regions, as when it was fitted",
                    stored.size(), first.left + 1, first.right, first.top + 1, first.bottom));
  }

  void name_unused_centres(const Difference& output) {
    const std::vector<Point>& given = request_.options.centres;
    if (given.size() > request_.options.most_given_stamps()) {
      report.notes.push_back(
          fmt::format("there are more centres than stamps, so {} of the {} are fitted: the brightest in each "
                      "part of the image",
                      output.used.size(), given.size()));
      return;
    }
    std::set<std::pair<int, int>> tried;
    for (const auto* centres : {&output.used, &output.rejected}) {
      for (const Point centre : *centres) tried.emplace(centre.x, centre.y);
    }
    for (const Point centre : given) {
      if (tried.contains({centre.x, centre.y})) continue;
      const std::string cause = why_unusable(whole_, centre);
      report.warnings.push_back(
          fmt::format("the centre {} {} is left out: {}", centre.x + 1, centre.y + 1,
                      cause.empty() ? "it is not far enough inside any region" : cause));
    }
  }

  // Our own code for a GPU works on copies there, so the CPU can start afresh if that fails.
  JudgedDifference subtract_with(const Backend<Subtraction>& backend, Pair& pair) const {
    if (!request_.adapts) return subtract_as_given(pair, pipeline_of(backend));
    const bool is_surveyed = request_.prepared_template && &pair == &whole_;
    const auto adapt = [&](Pair& images) {
      return subtract_adaptively(images, *request_.adapts, request_.masks_cosmic_rays, pipeline_of(backend),
                                 is_surveyed ? &request_.prepared_template->exposure.survey : nullptr);
    };
    if (!backend.gpu || backend.name != tuned_backend<Subtraction>(Processor::gpu()).name) return adapt(pair);
    const Workspace gpu(Processor::gpu(*backend.gpu));
    Pair copy = timeline::step("upload", [&] {
      return Pair{{copy_to(gpu, pair.exposures[Template]), copy_to(gpu, pair.exposures[Science])},
                  pair.options};
    });
    JudgedDifference result = adapt(copy);
    timeline::step("download", [&] { bring_to_host(result.output); });
    pair.options = copy.options;
    return result;
  }

  Difference subtract_one(Pair& pair, const Box& box, const std::string& label) {
    const StoredRegion* const stored =
        request_.stored.empty() ? nullptr : &request_.stored[report.regions.size()];
    if (stored != nullptr) {
      pair.options.convolved = stored->convolved;
      pair.options.solution = stored->solution;
    }
    backend_.choose(one_core_seconds(whole_.geometry()), gpu_start_s);
    JudgedDifference result = backend_.run(report.notes, [&](const Backend<Subtraction>& backend) {
      const ActivityScope decisions(Activity::Cpu);
      return subtract_with(backend, pair);
    });
    finish_for_user(result, pair.options, loaded_.decodings);
    auto& [output, diagnosis, seeing, notes] = result;
    if (stored != nullptr) {
      output.summary.scores = stored->scores;
      output.summary.final_scores = stored->final_scores;
    }
    report.variant = backend_.name();
    report.kernel = pair.options.kernel;
    report.background_order = pair.options.background_order;
    report.seeing = seeing;
    report.notes.insert(report.notes.end(), notes.begin(), notes.end());
    report.poor_fit = report.poor_fit || diagnosis.poor_fit;
    for (const std::string& warning : diagnosis.warnings) report.warnings.push_back(label + warning);
    report.regions.push_back({box, output.summary, output.solution, static_cast<int>(output.used.size()),
                              request_.rescale_flagged_noise ? rescale_flagged_noise(output) : 1});
    return std::move(output);
  }

  static double rescale_flagged_noise(Difference& output) {
    const PerStatistic<Clipped>& clipped = output.summary.image.clipped;
    if (clipped.flagged_difference.count < 2) return 1;
    const double factor = (clipped.flagged_difference.deviation / clipped.flagged_noise.mean) /
                          (clipped.difference.deviation / clipped.noise.mean);
    for (std::size_t i = 0; factor > 1 && i < output.mask.pixels.size(); ++i) {
      if (output.mask.pixels[i] == bits::touched) output.noise.pixels[i] *= static_cast<float>(factor);
    }
    return factor;
  }

  const SubtractRequest& request_;
  BackendChoice<Subtraction> backend_;
  const LoadedPair& loaded_;
  Pair& whole_;
};

}  // namespace

SubtractReport subtract_files(const SubtractRequest& request, Outputs& outputs) {
  timed_as(Activity::Writing, [&] { claim_products(request, outputs); });
  Options options = request.options;
  options.keep_convolved = request.products.append_convolved || !request.products.convolved.empty();
  LoadedPair loaded = file_work(Activity::Reading, [&] {
    if (!request.prepared_template) return load_pair(request.exposures, options);
    return load_pair(request.exposures, options, [&] { return request.prepared_template->lend(); });
  });
  RegionSubtractor subtractor(request, loaded);
  const Difference output = subtractor.subtract();
  if (request.prepared_template)
    request.prepared_template->exposure.take_back(loaded.pair.exposures[Template]);
  const FileWork activity(Activity::Writing);
  write_products(request, header_for_outputs(request, loaded, output.summary), output, subtractor.report);
  return subtractor.report;
}

}  // namespace reprise::subtraction
