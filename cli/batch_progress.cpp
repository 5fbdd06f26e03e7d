#include "cli/batch_progress.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <vector>

#include "cli/bar.hpp"
#include "support/text.hpp"

namespace reprise::cli {
namespace {

// A step that cannot keep up holds the workers, so the limit is where they spend most of their time.
std::string describe_limit(const ActivityTimes& times) {
  constexpr std::array names{"computing on the CPU", "the GPU and its link",
                             "reading and decoding", "writing",
                             "waiting for memory",   "waiting for input"};
  const double all_s = std::reduce(times.begin(), times.end());
  std::vector<std::pair<double, const char*>> shares;
  for (std::size_t k = 0; k < times.size(); ++k) {
    if (times[k] > 0.02 * all_s) shares.emplace_back(100 * times[k] / all_s, names[k]);
  }
  std::ranges::sort(shares, std::greater{});
  // Both are the files, and together they may outweigh the largest single share.
  const double reading_s = times[static_cast<std::size_t>(Activity::Reading)];
  const double writing_s = times[static_cast<std::size_t>(Activity::Writing)];
  if (const double most_s = std::ranges::max(times);
      std::max(reading_s, writing_s) < most_s && reading_s + writing_s > most_s)
    shares.emplace(shares.begin(), 100 * (reading_s + writing_s) / all_s, "reading and writing together");
  std::string text =
      fmt::format("The limit was {}, with {:.0f}% of the time", shares[0].second, shares[0].first);
  for (std::size_t k = 1; k < shares.size(); ++k)
    text += fmt::format("{} {} {}{:.0f}%", k == 1 ? ";" : ",", shares[k].second, k == 1 ? "took " : "",
                        shares[k].first);
  return text + '.';
}

}  // namespace

void BatchProgress::show() {
  const double seconds = watch_.seconds();
  const std::size_t passed = done + kept + failed;
  if (done == 0 || passed == total || (!on_terminal() && seconds < logged_s_ + 10)) return;
  logged_s_ = seconds;
  const double rate = static_cast<double>(done) / seconds;
  if (total) {
    draw_bar(static_cast<double>(passed) / static_cast<double>(*total),
             fmt::format("{} of {}, {} a second, about {} left", passed, *total, format_figure(rate),
                         rounded_time(static_cast<double>(*total - passed) / rate)));
  } else {
    draw_bar(1, fmt::format("{} so far, {} a second", passed, format_figure(rate)));
  }
}

void BatchProgress::conclude(const ActivityTimes& times, int workers) const {
  const std::size_t all = done + kept + failed;
  std::string line = fmt::format("{} of the {} {}{} done", done, all, unit_, all == 1 ? " was" : "s were");
  if (done > 0) {
    const double seconds = watch_.seconds();
    line += fmt::format(" in {}, at {} a second with up to {} at once", format_seconds(seconds),
                        format_figure(static_cast<double>(done) / seconds), workers);
  }
  if (kept > 0) line += fmt::format("; {} had been done before", kept);
  if (failed > 0) line += fmt::format("; {} failed", failed);
  say_over_bar(line + (done > 0 ? ". " + describe_limit(times) : "."));
}

}  // namespace reprise::cli
