#include "cli/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "cli/common.hpp"
#include "harness/device/stages.hpp"
#include "support/text.hpp"

namespace reprise::cli {
namespace {

constexpr std::size_t bar_width = 20;

bool on_terminal() { return isatty(STDERR_FILENO) != 0; }

// The cursor stays at the start of the bar, so that the next line replaces it.
void draw_bar(double share, const std::string& text) {
  const std::string bar(static_cast<std::size_t>(std::clamp(share, 0.0, 1.0) * bar_width), '#');
  if (on_terminal()) {
    fmt::print(stderr, "\033[K[{:<{}}] {:.56}\r", bar, bar_width, text);
  } else {
    say(fmt::format("[{:<{}}] {}", bar, bar_width, text));
  }
}

void say_over_bar(const std::string& line) { say((on_terminal() ? "\033[K" : "") + line); }

// Lists the parameters that tell a case from the other cases of its variant. Each is preceded by a space.
std::string swept_values(const CaseKey& key, const std::vector<CaseKey>& cases) {
  std::string text;
  for (const auto& parameter : key.parameters.values) {
    const bool varies = std::ranges::any_of(cases, [&](const CaseKey& other) {
      return other.variant == key.variant && other.workload == key.workload &&
             std::ranges::count(other.parameters.values, parameter) == 0;
    });
    if (varies) text += fmt::format(" {}={}", parameter.first, to_string(parameter.second));
  }
  if (std::ranges::any_of(cases, [&](const CaseKey& other) { return differ_only_in_threads(key, other); }))
    text += fmt::format(" threads={}", key.threads);
  return text;
}

std::string outcome_of(const Case& latest, const std::vector<CaseKey>& cases) {
  return fmt::format("{} {}{}: {}, {}", latest.key.workload, latest.key.variant,
                     swept_values(latest.key, cases), to_string(latest.status),
                     latest.status == Status::Passed ? format_seconds(latest.total.median) : latest.reason);
}

void say_what_is_kept(const Result& kept, const RunOptions& options) {
  say(fmt::format("Keeping the {} cases of {}, of which {} failed.", kept.cases.size(), options.out.string(),
                  std::ranges::count_if(kept.cases, &Case::failed)));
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
    const std::string left = left_s < 55 ? fmt::format("{:.0f} s", std::max(5 * std::ceil(left_s / 5), 5.0))
                                         : fmt::format("{:.0f} min", left_s / 60);
    draw_bar(share_, fmt::format("about {} left; {} {}", left, latest.workload, latest.variant));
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
  return {.resumed = [&](const Result& kept) { say_what_is_kept(kept, options); },
          .starting =
              [&](std::size_t done, const CaseKey& next) {
                if (on_terminal())
                  draw_bar(static_cast<double>(done) / static_cast<double>(cases.size()),
                           next.workload + ' ' + next.variant);
              },
          .finished =
              [&](std::size_t done, const Case& latest) {
                say_over_bar(fmt::format("[{}/{}] {}", done, cases.size(), outcome_of(latest, cases)));
              },
          .pooled =
              [&](std::size_t done, std::size_t of, const Case& latest) {
                say_over_bar(fmt::format("[again {}/{}] {}", done, of, outcome_of(latest, cases)));
              }};
}

Progress progress_bar(const std::vector<CaseKey>& cases, const RunOptions& options, double repeats) {
  const auto time_left = std::make_shared<TimeLeft>(cases.size(), options, repeats);
  const auto say_if_failed = [&](const Case& latest) {
    if (latest.failed()) say_over_bar(outcome_of(latest, cases));
  };
  return {.resumed = [&](const Result& kept) { say_what_is_kept(kept, options); },
          .starting =
              [time_left, &cases](std::size_t /*done*/, const CaseKey& /*next*/) {
                if (time_left->has_started()) return;
                time_left->start();
                draw_bar(0, fmt::format("starting {} cases", cases.size()));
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

void erase_progress_bar() {
  if (on_terminal()) fmt::print(stderr, "\033[K");
}

}  // namespace reprise::cli
