#include <fmt/format.h>

#include <set>

#include "variants/subtraction/engine/diagnosis.hpp"
#include "variants/subtraction/engine/pipeline.hpp"
#include "variants/subtraction/tool/products.hpp"
#include "variants/subtraction/tool/regions.hpp"

namespace reprise::subtraction {
namespace {

double one_core_seconds(const Pair& pair) {
  constexpr double seconds_per_pixel = 5e-8;
  constexpr double seconds_per_tap = 8e-11;
  const Geometry geometry = pair.geometry();
  return static_cast<double>(geometry.pixels()) * (seconds_per_pixel + seconds_per_tap * geometry.taps());
}

class RegionSubtractor {
 public:
  RegionSubtractor(const SubtractRequest& request, LoadedPair loaded)
      : request_(request), backend_(request.backend), whole_(std::move(loaded.pair)) {
    report.notes = std::move(loaded.notes);
    backend_.choose(one_core_seconds(whole_), /*gpu_start_s=*/0.5);
  }

  Difference subtract() {
    while (true) {
      const SubtractReport before = report;
      try {
        return subtract_regions();
      } catch (const TooFewSubstamps&) {
        int& order = whole_.options.kernel.order;
        if (!request_.may_lower_kernel_order || order == 0) throw;
        report = before;
        report.warnings.push_back(
            fmt::format("too few stars for a kernel of order {}; trying order {}", order, order - 1));
        --order;
      }
    }
  }

  SubtractReport report;

 private:
  Difference subtract_regions() {
    report.kernel_order = whole_.options.kernel.order;
    const std::vector<Region> regions = plan_regions(request_.regions, whole_);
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

  void name_unused_centres(const Difference& output) {
    std::set<std::pair<int, int>> tried;
    for (const auto* centres : {&output.used, &output.rejected}) {
      for (const Point centre : *centres) tried.emplace(centre.x, centre.y);
    }
    for (const Point centre : whole_.options.centres) {
      if (tried.contains({centre.x, centre.y})) continue;
      const std::string cause = why_unusable(whole_, centre);
      report.warnings.push_back(
          fmt::format("the centre {} {} is left out: {}", centre.x + 1, centre.y + 1,
                      cause.empty() ? "it is not far enough inside any region" : cause));
    }
  }

  Difference subtract_one(const Pair& pair, const Box& box, const std::string& label) {
    Difference output = backend_.run(report.notes, [&](const Backend<Subtraction>& backend) {
      return std::move(Engine<Subtraction>(pair, backend).run());
    });
    report.variant = backend_.name();
    const Diagnosis diagnosis = diagnose(pair, output);
    report.poor_fit = report.poor_fit || diagnosis.poor_fit;
    for (const std::string& warning : diagnosis.warnings) report.warnings.push_back(label + warning);
    report.regions.push_back({box, output.summary, output.solution, static_cast<int>(output.used.size()),
                              request_.rescale_flagged_noise ? rescale_flagged_noise(output) : 1});
    return output;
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
  Pair whole_;
};

}  // namespace

SubtractReport subtract_files(const SubtractRequest& request) {
  require_safe_outputs(request);
  Options options = request.options;
  options.keep_convolved = request.products.append_convolved || !request.products.convolved.empty();
  LoadedPair loaded = load_pair(request.exposures, options);
  const FitsHeader header = loaded.science_header;
  RegionSubtractor subtractor(request, std::move(loaded));
  const Difference output = subtractor.subtract();
  write_products(request, header, output, subtractor.report);
  return subtractor.report;
}

}  // namespace reprise::subtraction
