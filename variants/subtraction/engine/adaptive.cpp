#include "variants/subtraction/engine/adaptive.hpp"

#include <fmt/format.h>

#include "variants/subtraction/engine/noise_calibration.hpp"
#include "variants/subtraction/engine/pipeline.hpp"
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

}  // namespace

JudgedDifference subtract_as_given(const Pair& pair, const RunPipeline& run) {
  return run_and_judge(pair, Survey(pair), run);
}

JudgedDifference subtract_adaptively(Pair& pair, const GivenSettings& given, bool masks_cosmic_rays,
                                     const RunPipeline& run) {
  const Survey survey(pair);
  std::vector<std::string> notes;
  std::array<std::vector<RepairedPixel>, 2> repaired;
  for (const Side side : {Science, Template}) {
    Exposure& exposure = pair.exposures[side];
    if (masks_cosmic_rays && !survey.common.empty()) {
      if (const std::size_t hits = mask_cosmic_rays(exposure, survey.sky[side], survey.seeing[side]);
          hits > 0) {
        notes.push_back(
            fmt::format("{} pixels of the {} image are sharper than any star, and are masked as cosmic rays",
                        hits, name_of(side)));
      }
    }
    repaired[side] = repair_bad_pixels(exposure, survey.sky[side], pair.options.fill);
  }
  const int usual_order = pair.options.kernel.order;
  const int usual_background = pair.options.background_order;

  plan_fit(pair, survey, given);
  JudgedDifference result = try_orders(pair, survey, given, run);
  if (pair.options.background_order != usual_background)
    notes.push_back(fmt::format("the background has order {}, as the two skies differ by more than a plane",
                                pair.options.background_order));
  if (const int order = pair.options.kernel.order; order != usual_order) {
    notes.push_back(order < usual_order
                        ? fmt::format("the kernel has order {}, as the stars do not hold one of order {}",
                                      order, usual_order)
                        : fmt::format("the kernel has order {}, as lower orders fit poorly", order));
  }
  for (const auto& pixels : repaired) mask_repaired_pixels(pixels, pair.options, result.output);
  if (!given.noise && !result.diagnosis.poor_fit) {
    if (const double factor = calibrate_noise(pair, survey, result.output); std::abs(factor - 1) > 0.05)
      notes.push_back(
          fmt::format("the noise image is scaled by {:.2f}, to match the scatter of the difference", factor));
  }
  result.notes = std::move(notes);
  return result;
}

}  // namespace reprise::subtraction
