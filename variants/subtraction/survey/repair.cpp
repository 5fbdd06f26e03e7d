#include "variants/subtraction/survey/repair.hpp"

#include <algorithm>

#include "variants/subtraction/survey/scans.hpp"

namespace reprise::subtraction {
namespace {

// On the host, calls `visit(x, y)` for the parts of these rows that have bad pixels.
template <class Visit>
void for_flawed_parts(const FlawView& flaws, const ImageView& image, Range rows, Visit visit) {
  for (int y = rows.first; y < rows.last; ++y) {
    if (!flaws.may_have_bad({0, image.width}, {y, y + 1})) continue;
    for (int left = 0; left < image.width; left += FlawView::side) {
      const Range columns{left, std::min(left + FlawView::side, image.width)};
      if (!flaws.may_have_bad(columns, {y, y + 1}) ||
          !image.plane.any_bad(image.index({left, y}), columns.size()))
        continue;
      for (int x = columns.first; x < columns.last; ++x) visit(x, y);
    }
  }
}

void fill_holes(const Exposure& exposure, const FillHole& fill) {
  const ImageView& image = fill.image;
  if (exposure.workspace.is_gpu()) {
    exposure.workspace.each(GridSize{image.width, image.height}, fill);
    return;
  }
#pragma omp parallel for
  for (int y = 0; y < image.height; ++y) {
    if (fill.has_holes[y] != 0) for_flawed_parts(exposure.flaws.view(), image, {y, y + 1}, fill);
  }
}

}  // namespace

std::vector<RepairedPixel> repair_bad_pixels(Pair& pair, const Survey& survey, Side side) {
  Exposure& exposure = pair.exposures[side];
  const Workspace& workspace = exposure.workspace;
  const ImageView image = exposure.view(pair.options.fill);
  const SkyView sky = survey.sky[side].view();
  const Interpolator interpolator{image, sky, pair.exposures[opposite(side)].view(),
                                  survey.sky[opposite(side)].view()};
  PlacedArray<std::uint8_t> has_holes = workspace.zeros<std::uint8_t>(image.height);
  const NeedsRepair needs_repair{interpolator, has_holes.data()};
  const std::vector<Point> points =
      find_pixels(workspace, image, needs_repair, 0, [&](Range rows, std::vector<Point>& found) {
        for_flawed_parts(exposure.flaws.view(), image, rows, [&](int x, int y) {
          if (needs_repair(x, y)) found.push_back({x, y});
        });
      });
  const std::vector<Repair> repairs = workspace.map(points, PlanRepair{interpolator});

  const std::vector<std::uint8_t> holes = workspace.fetch(has_holes.data(), image.height);
  if (std::ranges::count(holes, 1) > 0) {
    exposure.add_mask();
    fill_holes(exposure, {exposure.view(pair.options.fill), exposure.layers(), sky, has_holes.data()});
  }
  workspace.each(repairs, MakeRepair{exposure.layers()});
  for (int y = 0; y < image.height; ++y) {
    if (holes[y] != 0) exposure.origin.note_change(y);
  }
  for (const Point at : points) exposure.origin.note_change(at.y);

  std::vector<RepairedPixel> repaired;
  for (const Repair& repair : repairs) {
    if (repair.estimate.is_sure) repaired.push_back(repair.pixel);
  }
  return repaired;
}

void mask_repaired_pixels(const std::vector<RepairedPixel>& repaired, const Options& options,
                          Difference& output) {
  output.workspace.each(repaired, MakeUnusable{output.planes(), options.fill, options.noise_fill});
}

}  // namespace reprise::subtraction
