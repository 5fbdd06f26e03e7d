// The order of a subtraction, which is the paper's Algorithm 1. Every variant follows it, and differs only in
// how it takes the steps.
#include "variants/subtraction/engine/pipeline.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "variants/subtraction/cpu/linear.hpp"
#include "variants/subtraction/engine/centres.hpp"
#include "variants/subtraction/engine/residual_scores.hpp"

namespace reprise::subtraction {
namespace {

// A stamp offers its centres one at a time, best first.
struct Stamp {
  std::vector<Point> centres;
  Substamp substamp;
  std::size_t tried = 0;

  [[nodiscard]] bool is_alive() const { return tried < centres.size(); }
};

using timeline::step;

using Stamps = std::vector<Stamp>;

std::vector<Substamp> current_substamps(const Stamps& stamps) {
  std::vector<Substamp> substamps;
  for (const auto& stamp : stamps) {
    if (stamp.is_alive()) substamps.push_back(stamp.substamp);
  }
  return substamps;
}

std::vector<Point> best_centres(std::vector<Find> finds, int keep) {
  std::ranges::stable_sort(finds, std::greater{}, &Find::rank);
  finds.resize(std::min<std::size_t>(finds.size(), keep));
  std::vector<Point> centres(finds.size());
  std::ranges::transform(finds, centres.begin(), &Find::centre);
  return centres;
}

// What the search found in a square of the grid stands behind the first given stamp there, unless it is the
// same star.
void add_given_centres(std::vector<std::vector<Point>>& stamps, std::vector<std::vector<Point>> given,
                       const Geometry& geometry) {
  for (const auto& stamp : given) {
    for (auto& found : stamps) {
      std::erase_if(found, [&](Point star) {
        return std::abs(star.x - stamp[0].x) <= geometry.s && std::abs(star.y - stamp[0].y) <= geometry.s;
      });
    }
  }
  for (auto& stamp : given) {
    const Point centre = stamp.front();
    auto& found = stamps[centre.y * geometry.stamps_y / geometry.height * geometry.stamps_x +
                         centre.x * geometry.stamps_x / geometry.width];
    stamp.insert(stamp.end(), found.begin(), found.end());
    found.clear();
  }
  stamps.insert(stamps.begin(), given.begin(), given.end());
}

std::string describe_bad_pixels(const Pair& pair, Side side) {
  const Plane plane = pair.planes()[side];
  const std::size_t pixels = pair.geometry().pixels();
  double bad = 0;
  double low = 0;
  for (const BadPixelCounts row :
       pair.workspace().map(pair.geometry().height, CountBadInRow{plane, pair.geometry().width})) {
    bad += row.all;
    low += row.too_low;
  }
  const auto share = [&](double count) { return 100 * count / static_cast<double>(pixels); };
  std::string text = fmt::format("{:.1f}% of the {} image is masked, or not between {:g} and {:g}",
                                 share(bad), name_of(side), plane.detector.lower, plane.detector.upper);
  if (share(low) > 10) {
    text += fmt::format(": if its sky was removed, set a lower limit under the noise, with {} or --{}-lower",
                        side == Template ? "-tl" : "-il", name_of(side));
  }
  return text;
}

// Whether the centres determine a polynomial of the kernel's order: enough of them, and not all on one curve.
bool spans_kernel_order(const Geometry& geometry, Substamps substamps) {
  const int terms = geometry.kernel_terms();
  const int pitch = system_pitch(terms);
  std::vector<double> system(static_cast<std::size_t>(terms) * pitch);
  std::array<double, most_terms> term{};
  for (const Substamp& substamp : substamps) {
    for (int k = 0; k < terms; ++k) term[k] = geometry.kernel_term(k, substamp.centre);
    for (int i = 0; i < terms; ++i) {
      for (int j = 0; j < terms; ++j) system[i * pitch + j] += term[i] * term[j];
    }
  }
  return std::ssize(substamps) >= terms && solve_by_lu(system.data(), terms, 1e-9).has_value();
}

// One run of the pipeline.
class Subtractor {
 public:
  explicit Subtractor(Steps& steps) : steps_(steps), pair_(steps.pair), geometry_(steps.geometry) {}

  void run(Difference& output, Stages& stages);

 private:
  std::vector<Substamp> find_solution(Difference& output, Stages& stages);
  void take_given_solution(Difference& output);
  std::vector<double> score(Substamps substamps, const std::vector<double>& solution);
  std::array<Stamps, 2> find_stamps(std::span<const Side> sides, Summary& summary);
  std::vector<double> fit(Substamps substamps);
  double merit(Substamps substamps, std::span<const double> kernel_sums);
  Side choose_direction(const std::array<Stamps, 2>& stamps, Summary& summary);
  void clip_substamps(Stamps& stamps, Difference& output);

  Steps& steps_;
  const Pair& pair_;
  const Geometry& geometry_;
};

void Subtractor::run(Difference& output, Stages& stages) {
  const Options& options = pair_.options;
  Summary& summary = output.summary = {};
  {
    const auto scope = stages.scope("init", steps_.clock(stages));
    steps_.start();
    steps_.basis = make_basis(options.kernel);
    step("prepare", [&] { steps_.prepare(); });
  }
  std::vector<Substamp> fitted;
  if (options.solution.empty()) {
    fitted = find_solution(output, stages);
  } else {
    take_given_solution(output);
  }
  {
    const auto scope = stages.scope("convolve", steps_.clock(stages));
    steps_.convolve(summary.convolved(), output);
  }
  const auto scope = stages.scope("output", steps_.clock(stages));
  const std::vector<double> scores = step("score", [&] { return steps_.final_scores(fitted, output); });
  summary.final_scores = clip(scores, options.statistics_sigmas);
  summary.image = step("statistics", [&] { return steps_.measure(output); });
}

// Returns the substamps of the final fit.
std::vector<Substamp> Subtractor::find_solution(Difference& output, Stages& stages) {
  const Options& options = pair_.options;
  const std::vector<Side> sides =
      options.convolved ? std::vector{*options.convolved} : std::vector{Template, Science};
  Summary& summary = output.summary;
  std::array<Stamps, 2> stamps;
  {
    // Line 4 of Algorithm 1 puts the search for stars in this step. The paper's prose also puts it in the one
    // before, so the search is timed apart too, and a report can book it either way.
    const auto scope = stages.scope("fill", steps_.clock(stages));
    {
      const auto inner = stages.scope("search", steps_.clock(stages));
      stamps = find_stamps(sides, summary);
    }
    summary.direction = choose_direction(stamps, summary);
  }
  {
    const auto scope = stages.scope("check", steps_.clock(stages));
    clip_substamps(stamps[summary.convolved()], output);
  }
  return current_substamps(stamps[summary.convolved()]);
}

void Subtractor::take_given_solution(Difference& output) {
  steps_.fill({});  // The paper's variants upload the images in this step.
  output.solution = pair_.options.solution;
  output.summary.direction = pair_.options.convolved.value_or(Template);
  output.summary.kernel_sum = output.solution.front();
  output.used = output.rejected = output.spare = {};
}

std::vector<double> Subtractor::score(Substamps substamps, const std::vector<double>& solution) {
  return step("score", [&] {
    return pair_.options.score == Score::Variance
               ? steps_.score(substamps, solution)
               : score_by_scatter(pair_, steps_.basis, substamps, solution);
  });
}

std::array<Stamps, 2> Subtractor::find_stamps(std::span<const Side> sides, Summary& summary) {
  const Options& options = pair_.options;
  SearchRule rule{options.threshold, options.statistics_sigmas, options.substamps};
  const std::vector<std::vector<Point>> given = share_out_centres(pair_);
  std::array<Stamps, 2> stamps;
  for (int attempt = 0; attempt < 2; ++attempt) {
    if (attempt > 0) rule.threshold *= options.retry_factor;
    const Finds finds = options.search ? steps_.search(sides, rule) : Finds{};
    bool too_few = false;
    int slot = 0;
    for (const Side side : sides) {
      std::vector<std::vector<Point>> centres(geometry_.stamps());
      for (std::size_t k = 0; k < finds[side].size(); ++k)
        centres[k] = best_centres(finds[side][k], rule.keep);
      add_given_centres(centres, given, geometry_);
      stamps[side].clear();
      for (const auto& choices : centres) {
        if (!choices.empty()) stamps[side].push_back({choices, {choices.front(), slot++, side}});
      }
      summary.stamps_with_stars[side] = static_cast<int>(stamps[side].size());
      too_few = too_few || summary.stamps_with_stars[side] < options.retry_below * geometry_.stamps();
    }
    if (!too_few || !options.search || options.retry_factor >= 1) break;
  }

  const auto starless = [&](Side side) { return stamps[side].empty(); };
  if (std::ranges::none_of(sides, starless)) return stamps;
  if (!options.search) {
    throw InputError(
        "none of the given substamp centres can be used" +
        (options.centres.empty() ? "" : "; of the first, " + why_unusable(pair_, options.centres.front())));
  }
  std::array<bool, 2> is_starless{};
  for (const Side side : sides) is_starless[side] = starless(side);
  throw InputError(why_no_stars(pair_, is_starless, options.threshold));
}

std::vector<double> Subtractor::fit(Substamps substamps) {
  if (!spans_kernel_order(geometry_, substamps)) {
    throw TooFewSubstamps(
        fmt::format("the fit is singular: a kernel of order {} needs at least {} substamps spread over the "
                    "image, and {} usable; "
                    "lower the kernel order or the threshold",
                    geometry_.kernel_order, geometry_.kernel_terms(),
                    substamps.size() == 1 ? "1 is" : fmt::format("{} are", substamps.size())));
  }
  auto solution = step("solve", [&] { return steps_.solve(substamps); });
  if (!solution) {
    throw InputError(
        "the fit is singular: the stars cannot tell the basis functions apart; use fewer functions, "
        "Gaussians of distinct widths, or a wider kernel (the default basis needs 9)");
  }
  if (!(solution->front() > 0)) {
    throw UnlikeImages(
        fmt::format("the fit gives a kernel sum of {:.3g}: the images do not show the same stars in the "
                    "same places; are they aligned?",
                    solution->front()));
  }
  return std::move(*solution);
}

// A trial fit on the substamps whose own kernel sums agree.
double Subtractor::merit(Substamps substamps, std::span<const double> kernel_sums) {
  const Options& options = pair_.options;
  const Clipped typical = clip(kernel_sums, options.statistics_sigmas);
  std::vector<Substamp> agreeing;
  for (std::size_t k = 0; k < substamps.size(); ++k) {
    if (std::abs(kernel_sums[k] - typical.mean) <= options.substamp_sigmas * typical.deviation)
      agreeing.push_back(substamps[k]);
  }
  const std::vector<double> solution = fit(agreeing);
  return clip(score(agreeing, solution), options.statistics_sigmas).mean / solution.front();
}

Side Subtractor::choose_direction(const std::array<Stamps, 2>& stamps, Summary& summary) {
  std::vector<Substamp> all = current_substamps(stamps[Template]);
  const std::vector<Substamp> of_science = current_substamps(stamps[Science]);
  all.insert(all.end(), of_science.begin(), of_science.end());
  step("fill_substamps", [&] { steps_.fill(all); });
  if (pair_.options.convolved) return *pair_.options.convolved;

  const std::vector<double> kernel_sums = step("fit_alone", [&] { return steps_.lone_kernel_sums(all); });
  std::array<std::exception_ptr, 2> failures;
  for (const Side side : {Template, Science}) {
    const std::size_t first = side == Template ? 0 : stamps[Template].size();
    const std::size_t count = stamps[side].size();
    try {
      summary.merits[side] =
          merit(Substamps(all).subspan(first, count), std::span(kernel_sums).subspan(first, count));
    } catch (const InputError&) {
      failures[side] = std::current_exception();
    }
  }
  if (failures[Template] && failures[Science]) std::rethrow_exception(failures[Template]);
  if (failures[Template] || failures[Science]) return failures[Template] ? Science : Template;
  return summary.merits[Template] < summary.merits[Science] ? Template : Science;
}

void Subtractor::clip_substamps(Stamps& stamps, Difference& output) {
  const Options& options = pair_.options;
  Summary& summary = output.summary;
  for (bool changed = true; changed; ++summary.solves) {
    const std::vector<Substamp> substamps = current_substamps(stamps);
    output.solution = fit(substamps);
    const std::vector<double> scores = score(substamps, output.solution);
    summary.scores = clip(scores, options.statistics_sigmas);
    changed = false;
    std::vector<Substamp> replacements;
    auto stamp_score = scores.begin();
    for (Stamp& stamp : stamps) {
      if (!stamp.is_alive() ||
          *stamp_score++ - summary.scores.mean <= options.substamp_sigmas * summary.scores.deviation)
        continue;
      changed = true;
      if (++stamp.tried == stamp.centres.size()) continue;
      stamp.substamp.centre = stamp.centres[stamp.tried];
      replacements.push_back(stamp.substamp);
    }
    if (!replacements.empty()) step("fill_substamps", [&] { steps_.fill(replacements); });
  }
  summary.kernel_sum = output.solution.front();
  output.used = output.rejected = output.spare = {};
  for (const Stamp& stamp : stamps) {
    for (std::size_t k = 0; k < stamp.centres.size(); ++k) {
      (k == stamp.tried ? output.used : (k < stamp.tried ? output.rejected : output.spare))
          .push_back(stamp.centres[k]);
    }
  }
}

}  // namespace

std::string why_no_stars(const Pair& pair, std::array<bool, 2> is_starless, double threshold) {
  const Side side = is_starless[Template] ? Template : Science;
  return fmt::format(
      "no usable stars in {}: a star must stand {} sigma above the sky and below {:g}, with no bad pixel "
      "near it "
      "in either image ({}; {})",
      is_starless[Template] && is_starless[Science] ? "either image"
                                                    : fmt::format("the {} image", name_of(side)),
      threshold, pair.exposures[side].detector.search_upper, describe_bad_pixels(pair, Science),
      describe_bad_pixels(pair, Template));
}

Difference Subtraction::allocate(const Pair& input) {
  const Image<float>& image = input.exposures[Science].image;
  if (const Workspace& gpu = input.workspace(); gpu.is_gpu()) {
    const std::size_t count = input.exposures[Science].view().size();
    return {.difference = shape_only<float>(image.width, image.height),
            .workspace = gpu,
            .on_gpu = {gpu.allocate<float>(count).on_gpu, gpu.allocate<float>(count).on_gpu,
                       gpu.allocate<std::uint16_t>(count).on_gpu},
            .convolved_on_gpu = gpu.allocate<float>(input.options.keep_convolved ? count : 0).on_gpu};
  }
  return {
      .difference = {image.width, image.height},
      .noise = {image.width, image.height},
      .mask = {image.width, image.height},
      .convolved = input.options.keep_convolved ? Image<float>(image.width, image.height) : Image<float>()};
}

void Subtraction::run(Steps& steps, const Input& /*input*/, Output& output, Stages& stages) {
  Subtractor(steps).run(output, stages);
}

}  // namespace reprise::subtraction
