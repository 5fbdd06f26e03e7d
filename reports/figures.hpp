// A paper's figures as text.
#pragma once

#include "harness/results/case.hpp"
#include "reports/paper.hpp"

namespace reprise {

/// Boxes give their five numbers and a sketch; curves give a few of their points. `case_of` gives null for a
/// case that is not in the result. Throws InputError for a time or series that a passed case lacks.
std::string render_figure(const Figure& figure, const std::function<const Case*(const Reference&)>& case_of);

}  // namespace reprise
