// Stars that are given to the fit by their centres, and not found by its search.
#pragma once

#include <string>
#include <vector>

#include "variants/subtraction/model/pair.hpp"
#include "variants/subtraction/passes/flaws.hpp"

namespace reprise::subtraction {

/// Why a centre cannot serve; empty if it can.
std::string why_unusable(const Pair& pair, Point centre);

std::vector<BoxFlaws> inspect_boxes(const Pair& pair, const std::vector<Point>& centres);

/// Makes stamps of the usable centres in the options. Each stamp lists its centres, best first.
///
/// Every centre leads a stamp of its own if there are at most Options::most_given_stamps(). Of a longer list,
/// the best in each part of the image lead, and the next best stand by, so that the cost follows the stamps.
std::vector<std::vector<Point>> share_out_centres(const Pair& pair);

}  // namespace reprise::subtraction
