// A progress bar on standard error.
#pragma once

#include <string>

namespace reprise::cli {

bool on_terminal();

/// On a terminal, the next line replaces the bar. Elsewhere it is a line of its own.
void draw_bar(double share, const std::string& text);
void erase_progress_bar();
void say_over_bar(const std::string& line);

/// An estimate of the time left, such as "15 s" or "3 min".
std::string rounded_time(double seconds);

}  // namespace reprise::cli
