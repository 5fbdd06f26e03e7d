#include "variants/subtraction/engine/adaptive.hpp"

#include <fmt/format.h>

#include "harness/device/timeline.hpp"
#include "variants/subtraction/engine/hits.hpp"
#include "variants/subtraction/engine/kernel_noise.hpp"
#include "variants/subtraction/engine/noise_calibration.hpp"
#include "variants/subtraction/engine/pipeline.hpp"
#include "variants/subtraction/engine/sky_scatter.hpp"
#include "variants/subtraction/engine/steadying.hpp"
#include "variants/subtraction/survey/changes.hpp"
#include "variants/subtraction/survey/cosmic_rays.hpp"
#include "variants/subtraction/survey/cutouts.hpp"
#include "variants/subtraction/survey/photon_noise.hpp"
#include "variants/subtraction/survey/repair.hpp"

namespace reprise::subtraction {
namespace {

JudgedDifference run_and_judge(const Pair& pair, const Survey& survey, const RunPipeline& run) {
  JudgedDifference result{.seeing = survey.seeing};
  try {
    result.output = run(pair);
  } catch (const UnlikeImages&) {
    throw UnlikeImages("the fit explains nothing: " + survey.why_unlike());
  }
  const timeline::Range range("judge");
  result.diagnosis =
      (pair.options.solution.empty() ? diagnose : diagnose_given_solution)(pair, survey, result.output);
  return result;
}

// With few stars, the kernel's noise can show on a bright star that was not fitted, and a lower order has
// less noise.
JudgedDifference lowered_if_better(Pair& pair, const Survey& survey, JudgedDifference result,
                                   const RunPipeline& run) {
  int& order = pair.options.kernel.order;
  while (order > 0 && result.diagnosis.misfit > 0 && result.output.used.size() < 50) {
    --order;
    std::optional<JudgedDifference> lower;
    try {
      lower = run_and_judge(pair, survey, run);
    } catch (const InputError&) {
      lower.reset();
    }
    if (!lower || lower->diagnosis.poor_fit || lower->diagnosis.misfit >= result.diagnosis.misfit) {
      ++order;
      break;
    }
    result = std::move(*lower);
  }
  return result;
}

// Returns the first fit that is not poor, or else the first that could be made. A wild kernel calls for a
// lower order, and any other poor fit for a higher one.
JudgedDifference try_orders(Pair& pair, const Survey& survey, const GivenSettings& given,
                            const RunPipeline& run) {
  std::optional<std::pair<int, JudgedDifference>> poor;
  std::exception_ptr failure;
  for (const int order : orders_to_try(pair, given)) {
    if (poor && (order < poor->first) != poor->second.diagnosis.is_wild) continue;
    pair.options.kernel.order = order;

    try {
      JudgedDifference result = run_and_judge(pair, survey, run);
      if (result.diagnosis.has_curved_background && !given.background_order &&
          pair.options.background_order < 4 && result.output.used.size() >= 20) {
        pair.options.background_order = 4;
        result = run_and_judge(pair, survey, run);
      }
      if (!result.diagnosis.poor_fit)
        return given.kernel_order ? std::move(result)
                                  : lowered_if_better(pair, survey, std::move(result), run);
      if (!poor) poor.emplace(order, std::move(result));
    } catch (const InputError&) {
      if (!failure) failure = std::current_exception();
    }
  }
  if (!poor) std::rethrow_exception(failure);
  pair.options.kernel.order = poor->first;
  return std::move(poor->second);
}

class AdaptiveSubtraction {
 public:
  AdaptiveSubtraction(Pair& pair, const GivenSettings& given, bool masks_cosmic_rays, const RunPipeline& run,
                      const ExposureSurvey* of_template)
      : pair_(pair),
        given_(given),
        survey_(timeline::step("survey", [&] { return Survey(pair, of_template); })),
        masks_cosmic_rays_(masks_cosmic_rays && !survey_.common.empty()),
        run_(run) {}

  JudgedDifference subtract() {
    timeline::step("repair", [&] { repair_inputs(); });
    const bool chooses_stars = pair_.options.search;
    timeline::step("plan", [&] {
      survey_.changed = find_changed_stars(pair_, survey_);
      plan_fit(pair_, survey_, given_);
    });
    planned_ = pair_.options;

    Fit fit = make_fit(std::nullopt);
    if (fit.result.diagnosis.poor_fit && !given_.noise) retry_with_measured_noise(fit);
    if (chooses_stars) {
      leave_out_hit_stars(fit);
      leave_out_steering_star(fit);
      steady_dominant_variable(fit);
    }
    pair_.options = fit.options;
    // What a poor fit leaves of a real source can be sharp too.
    if (fit.result.diagnosis.poor_fit) fit.hits.clear();
    mask_repaired_pixels(fit.hits, pair_.options, fit.result.output);
    add_notes(fit);
    fit.result.notes = std::move(notes_);
    return std::move(fit.result);
  }

 private:
  struct Fit {
    JudgedDifference result;
    Options options;
    double noise_factor = 1;
    std::vector<RepairedPixel> hits;  // Those that only the difference shows. They are not masked yet.
  };

  void repair_inputs() {
    bool has_listed_hits = false;
    for (const Side side : {Science, Template}) {
      const std::size_t count = masks_cosmic_rays_ ? mask_cosmic_rays(pair_, survey_, side) : 0;
      if (count == 0) continue;
      notes_.push_back(
          fmt::format("{} pixels of the {} image are sharper than any star, and are masked as cosmic rays",
                      count, name_of(side)));
      const std::vector<PixelValues> tops =
          read_pixels(pair_.exposures[side], pixels_of(survey_.stars[side]));
      has_listed_hits = has_listed_hits || std::ranges::count(tops, bits::cosmic_ray, &PixelValues::mask) > 0;
    }
    for (const Side side : {Science, Template}) repaired_[side] = repair_bad_pixels(pair_, survey_, side);
    // Blurred hits pass for stars, and take their places in the lists.
    if (has_listed_hits) survey_ = Survey(pair_);
  }

  Fit make_fit(const std::optional<ChangedStar>& variable) {
    pair_.options = planned_;
    const RunPipeline run = [&](const Pair& /*pair*/) {
      Difference output = variable ? run_with_steadied(pair_, survey_, *variable, run_) : run_(pair_);
      restate_scatter_of_counted_sky(pair_, survey_, output);
      return output;
    };
    Fit fit{.result = try_orders(pair_, survey_, given_, run)};
    fit.options = pair_.options;
    const timeline::Range range("finish");
    Difference& output = fit.result.output;
    for (const auto& pixels : repaired_) mask_repaired_pixels(pixels, pair_.options, output);
    if (!given_.noise && !fit.result.diagnosis.poor_fit) {
      fit.noise_factor = calibrate_noise(pair_, survey_, output);
      add_kernel_noise(pair_, survey_, output);
    }
    if (masks_cosmic_rays_) fit.hits = find_hits_in_difference(pair_, survey_, output);
    return fit;
  }

  // A further fit may fail where the first did not, as when too few stars are left.
  std::optional<Fit> try_fit(const std::optional<ChangedStar>& variable) {
    try {
      return make_fit(variable);
    } catch (const InputError&) {
      return std::nullopt;
    }
  }

  // The stars' own noise can pass for a poor fit if the gain was guessed.
  void retry_with_measured_noise(Fit& fit) {
    std::array noises{noise_from_stars(pair_.exposures[Template], survey_, Template),
                      noise_from_stars(pair_.exposures[Science], survey_, Science)};
    if (!noises[Template] && !noises[Science]) return;
    const auto exchange = [&] {
      for (const Side side : {Template, Science}) {
        if (auto& noise = noises[side]) pair_.exposures[side].swap_noise(*noise);
      }
    };
    exchange();
    if (std::optional<Fit> other = try_fit(std::nullopt); other && !other->result.diagnosis.poor_fit) {
      fit = std::move(*other);
    } else {
      exchange();
    }
  }

  void leave_out_hit_stars(Fit& fit) {
    std::vector<Point> centres = centres_clear_of(fit.hits, pair_, fit.result.output);
    if (centres.size() == planned_.centres.size()) return;
    planned_.centres = std::move(centres);
    if (std::optional<Fit> other = try_fit(std::nullopt)) fit = std::move(*other);
  }

  // In a crowd, photometry misses a change of a few percent. A star that outweighs the rest passes such a
  // change on to the kernel, and then they subtract better without it.
  void leave_out_steering_star(Fit& fit) {
    const Diagnosis& diagnosis = fit.result.diagnosis;
    if (diagnosis.misfit == 0) return;
    const std::optional<Point> star = heaviest_star(pair_, survey_, fit.result.output);
    if (!star) return;
    const std::vector<Point> all = planned_.centres;
    std::erase_if(planned_.centres, [&](Point other) { return other.x == star->x && other.y == star->y; });
    if (std::optional<Fit> other = try_fit(std::nullopt);
        other && other->result.diagnosis.misfit < 0.8 * diagnosis.misfit &&
        std::abs(other->result.output.summary.kernel_sum / fit.result.output.summary.kernel_sum - 1) > 0.01) {
      fit = std::move(*other);
    } else {
      planned_.centres = all;
    }
  }

  void steady_dominant_variable(Fit& fit) {
    const Difference& plain = fit.result.output;
    const std::optional<ChangedStar> variable = dominant_variable(pair_, survey_, plain);
    if (!variable) return;
    planned_.convolved = plain.summary.convolved();
    planned_.centres = plain.used;
    std::optional<Fit> other = try_fit(variable);
    if (other && (fit.result.diagnosis.poor_fit || !other->result.diagnosis.poor_fit) &&
        suits_other_stars(pair_, survey_, plain, other->result.output))
      fit = std::move(*other);
  }

  void add_notes(const Fit& fit) {
    if (!fit.hits.empty())
      notes_.push_back(
          fmt::format("{} pixels of the difference are sharper than any star, and are masked as cosmic rays",
                      fit.hits.size()));
    if (fit.options.background_order != planned_.background_order)
      notes_.push_back(
          fmt::format("the background has order {}, as the two skies differ by more than a plane",
                      fit.options.background_order));
    if (const int order = fit.options.kernel.order; order != planned_.kernel.order) {
      notes_.push_back(order < planned_.kernel.order
                           ? fmt::format("the kernel has order {}, as the stars do not hold one of order {}",
                                         order, planned_.kernel.order)
                           : fmt::format("the kernel has order {}, as lower orders fit poorly", order));
    }
    if (std::abs(fit.noise_factor - 1) > 0.05)
      notes_.push_back(fmt::format(
          "the noise image is scaled by {:.2f}, to match the scatter of the difference", fit.noise_factor));
  }

  Pair& pair_;
  const GivenSettings& given_;
  Survey survey_;
  bool masks_cosmic_rays_;
  const RunPipeline& run_;
  Options planned_;  // Each fit starts from these.
  std::array<std::vector<RepairedPixel>, 2> repaired_;
  std::vector<std::string> notes_;
};

}  // namespace

JudgedDifference subtract_as_given(const Pair& pair, const RunPipeline& run) {
  return run_and_judge(pair, Survey(pair), run);
}

JudgedDifference subtract_adaptively(Pair& pair, const GivenSettings& given, bool masks_cosmic_rays,
                                     const RunPipeline& run, const ExposureSurvey* of_template) {
  pair.exposures[Science].map_flaws();
  if (of_template == nullptr) pair.exposures[Template].map_flaws();
  return AdaptiveSubtraction(pair, given, masks_cosmic_rays, run, of_template).subtract();
}

}  // namespace reprise::subtraction
