// The little SVG that a candidate's picture needs.
#pragma once

#include <string>
#include <vector>

namespace reprise::pulsar {

struct Axis {
  std::string title;
  double low = 0;
  double high = 1;
};

/// A framed rectangle of the page.
struct Panel {
  int left = 0;
  int top = 0;
  int width = 0;
  int height = 0;

  /// A line through evenly spaced values.
  [[nodiscard]] std::string curve(const Axis& across, const std::string& title,
                                  const std::vector<double>& values, bool has_scale = true) const;
  /// Rows from the bottom up, with higher values darker.
  [[nodiscard]] std::string shades(const Axis& across, const Axis& up,
                                   const std::vector<std::vector<double>>& rows) const;

 private:
  [[nodiscard]] std::string frame(const Axis& across, const Axis& up, bool has_scale) const;
};

/// `text` may be anything that a user wrote.
std::string svg_text(double x, double y, const std::string& text, const char* anchor = "middle");
std::string svg_page(const std::string& comment, int width, int height, const std::string& content);

}  // namespace reprise::pulsar
