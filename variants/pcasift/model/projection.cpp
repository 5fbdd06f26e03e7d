#include "variants/pcasift/model/projection.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reprise/errors.hpp"
#include "support/files.hpp"
#include "support/numbers.hpp"

namespace reprise::pcasift {

std::string_view trained_projection_text();  // CMake makes it from trained_projection.txt.

namespace {

bool has_unit_columns(std::span<const float> matrix, int gradient_step, int component_step) {
  for (int d = 0; d < descriptor_length; ++d) {
    double squares = 0;
    for (int k = 0; k < gradient_length; ++k)
      squares += std::pow(matrix[k * gradient_step + d * component_step], 2);
    if (std::abs(squares - 1) > 0.005) return false;
  }
  return true;
}

Projection parse_projection(std::string_view text, const std::string& source) {
  constexpr std::size_t expected = std::size_t{gradient_length} * (1 + descriptor_length);
  constexpr float largest = 1e9F;
  const std::vector<float> numbers = parse_numbers<float>(text, source);
  if (numbers.size() != expected) {
    throw InputError(
        fmt::format("{}: has {} numbers, but a projection has {}: {} means, then {} components for each",
                    source, numbers.size(), expected, gradient_length, descriptor_length));
  }
  if (std::ranges::any_of(numbers, [](float number) { return std::abs(number) > largest; }))
    throw InputError(fmt::format("{}: has a number beyond {:g}, so it is no projection", source, largest));
  Projection projection;
  auto next = numbers.begin();
  for (float& mean : projection.mean) mean = *next++;
  for (Descriptor& row : projection.components) {
    for (float& component : row) component = *next++;
  }
  const auto matrix = std::span(numbers).subspan(gradient_length);
  if (std::ranges::count(matrix, 0) == std::ssize(matrix))
    throw InputError(source + ": its matrix is all zeros");
  if (!has_unit_columns(matrix, descriptor_length, 1) && has_unit_columns(matrix, 1, gradient_length))
    throw InputError(source +
                     ": is transposed; after the means, give each gradient's 36 components together");
  if (!has_unit_columns(matrix, descriptor_length, 1) && has_unit_columns(numbers, descriptor_length, 1))
    throw InputError(source + ": has its means last; give them before the matrix");
  return projection;
}

}  // namespace

const Projection& trained_projection() {
  static const Projection projection = parse_projection(trained_projection_text(), "the built-in projection");
  return projection;
}

Projection read_projection(const std::string& path) { return parse_projection(read_text_file(path), path); }

void write_projection(const std::string& path, const Projection& projection) {
  std::string text;
  for (const float mean : projection.mean) text += fmt::format("{:.4f}\n", mean);
  for (const Descriptor& row : projection.components) text += fmt::format("{:.6f}\n", fmt::join(row, " "));
  write_text_file(path, text);
}

FoldedProjection::FoldedProjection(const Projection& projection) {
  std::array<double, descriptor_length> of_mean{};
  for (int k = 0; k < gradient_length; ++k) {
    const GradientTerms terms(k);
    for (int d = 0; d < descriptor_length; ++d) {
      const float component = projection.components[k][d];
      weights[terms.added][d] += component;
      weights[terms.subtracted][d] -= component;
      of_mean[d] += double{component} * projection.mean[k];
    }
  }
  std::ranges::copy(of_mean, offset.begin());
}

}  // namespace reprise::pcasift
