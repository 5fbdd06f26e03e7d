#include "cli/bar.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "cli/common.hpp"

namespace reprise::cli {

bool on_terminal() { return isatty(STDERR_FILENO) != 0; }

void draw_bar(double share, const std::string& text) {
  constexpr std::size_t bar_width = 20;
  const std::string bar(static_cast<std::size_t>(std::clamp(share, 0.0, 1.0) * bar_width), '#');
  if (on_terminal()) {
    fmt::print(stderr, "\033[K[{:<{}}] {:.56}\r", bar, bar_width, text);
  } else {
    say(fmt::format("[{:<{}}] {}", bar, bar_width, text));
  }
}

void erase_progress_bar() {
  if (on_terminal()) fmt::print(stderr, "\033[K");
}

void say_over_bar(const std::string& line) {
  erase_progress_bar();
  say(line);
}

std::string rounded_time(double seconds) {
  return seconds < 55 ? fmt::format("{:.0f} s", std::max(5 * std::ceil(seconds / 5), 5.0))
                      : fmt::format("{:.0f} min", seconds / 60);
}

}  // namespace reprise::cli
