#include "cli/progress.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "cli/bar.hpp"
#include "cli/common.hpp"
#include "harness/device/stages.hpp"
#include "harness/results/sweeps.hpp"
#include "support/text.hpp"

namespace reprise::cli {
namespace {

std::string describe_passed(const Case& one) {
  std::string text = format_seconds(one.total.median);
  if (const auto& run = one.sustained; run && run->limit)
    text +=
        fmt::format("; the node does {} a second with {} in flight (limit: {})",
                    format_figure(run->jobs_per_s), run->jobs_in_flight.value_or(1), to_string(*run->limit));
  return text;
}

std::string outcome_of(const Case& latest, const Sweeps& sweeps) {
  const std::string swept = to_string(sweeps.swept_values(latest.key));
  return fmt::format("{} {}{}: {}, {}", latest.key.workload, latest.key.variant + latest.marks(),
                     swept.empty() ? "" : ' ' + swept, to_string(latest.status),
                     latest.status == Status::Passed ? describe_passed(latest) : latest.reason);
}

void say_what_is_kept(const Result& kept, const RunOptions& options) {
  const auto failed = std::ranges::count_if(kept.cases, &Case::failed);
  const bool keeps_failures =
      !options.redo_failed && failed > std::ranges::count(kept.cases, Status::TimedOut, &Case::status);
  say(fmt::format("Going on from the {} cases of {}, of which {} failed.{}", kept.cases.size(),
                  options.out.string(), failed,
                  keeps_failures ? " --redo-failed would run those again." : ""));
}

void say_where_earlier_is(const Path& copy) noexcept {
  static_cast<void>(std::fprintf(stderr,
                                 "%sThis run does not supersede the earlier result, which is kept as %s\n",
                                 on_terminal() ? "\033[K" : "", copy.c_str()));
}

// Estimates the time left from the mean time of the launches so far. The first launch of a case also checks
// it, and so takes longer than a later one. How many later ones there are is known only a round at a time.
class TimeLeft {
 public:
  TimeLeft(std::size_t cases, const RunOptions& options, double repeats)
      : cases_(cases), options_(options), repeats_(repeats) {}

  void after_first_launch(std::size_t done, const CaseKey& latest) {
    first_s_ = watch_.seconds();
    const double each_s = first_s_ / static_cast<double>(++first_launches_);
    show(each_s * (static_cast<double>(cases_ - done) + repeats_ * static_cast<double>(cases_)), latest);
  }

  void after_later_launch(std::size_t done, std::size_t of, const CaseKey& latest) {
    if (done == 1) ++round_;
    const double each_s = (watch_.seconds() - first_s_) / static_cast<double>(++later_launches_);
    // Every case of this round goes on to the usual number. About half of them go on from there each time.
    double rounds_left = std::max(options_.processes - round_, 0);
    if (options_.worth_pooling && repeats_ > 0)
      rounds_left += 0.5 * (options_.most_processes - std::max(options_.processes, round_));
    show(each_s * (static_cast<double>(of - done) + rounds_left * static_cast<double>(of)), latest);
  }

  void start() { watch_ = {}; }
  [[nodiscard]] bool has_started() const { return first_launches_ > 0; }

 private:
  void show(double left_s, const CaseKey& latest) {
    const double spent_s = watch_.seconds();
    const int tenths_before = static_cast<int>(10 * share_);
    share_ = std::max(share_, spent_s / (spent_s + left_s + 1e-9));
    if (!on_terminal() && static_cast<int>(10 * share_) == tenths_before) return;
    draw_bar(share_,
             fmt::format("about {} left; {} {}", rounded_time(left_s), latest.workload, latest.variant));
  }

  std::size_t cases_;
  const RunOptions& options_;
  double repeats_;
  Stopwatch watch_;
  double first_s_ = 0;
  double share_ = 0;
  int first_launches_ = 0;
  int later_launches_ = 0;
  int round_ = 1;
};

}  // namespace

Progress line_for_each_launch(const std::vector<CaseKey>& cases, const RunOptions& options) {
  const auto sweeps = std::make_shared<Sweeps>(cases);
  return {.resumed = [&](const Result& kept) { say_what_is_kept(kept, options); },
          .kept_earlier = say_where_earlier_is,
          .starting =
              [&](std::size_t done, const CaseKey& next) {
                if (on_terminal())
                  draw_bar(static_cast<double>(done) / static_cast<double>(cases.size()),
                           next.workload + ' ' + next.variant);
              },
          .finished =
              [&, sweeps](std::size_t done, const Case& latest) {
                say_over_bar(fmt::format("[{}/{}] {}", done, cases.size(), outcome_of(latest, *sweeps)));
              },
          .pooled =
              [sweeps](std::size_t done, std::size_t of, const Case& latest) {
                say_over_bar(fmt::format("[again {}/{}] {}", done, of, outcome_of(latest, *sweeps)));
              }};
}

Progress progress_bar(const std::vector<CaseKey>& cases, const RunOptions& options, double repeats) {
  const auto time_left = std::make_shared<TimeLeft>(cases.size(), options, repeats);
  const auto say_if_failed = [sweeps = std::make_shared<Sweeps>(cases)](const Case& latest) {
    if (latest.failed()) say_over_bar(outcome_of(latest, *sweeps));
  };
  return {.resumed = [&](const Result& kept) { say_what_is_kept(kept, options); },
          .kept_earlier = say_where_earlier_is,
          .starting =
              [time_left, &cases](std::size_t /*done*/, const CaseKey& /*next*/) {
                if (time_left->has_started()) return;
                time_left->start();
                draw_bar(0, fmt::format("computing the answers for {} cases", cases.size()));
              },
          .finished =
              [=](std::size_t done, const Case& latest) {
                say_if_failed(latest);
                time_left->after_first_launch(done, latest.key);
              },
          .pooled =
              [=](std::size_t done, std::size_t of, const Case& latest) {
                say_if_failed(latest);
                time_left->after_later_launch(done, of, latest.key);
              }};
}

}  // namespace reprise::cli
