#pragma once

#include "variants/subtraction/tool/request.hpp"

namespace reprise::subtraction {

/// Throws InputError if a product cannot be written, or would replace a file that it may not.
void claim_products(const SubtractRequest& request, Outputs& outputs);

/// Writes every product, with HOTPANTS's header keywords, and only then gives any of them its name.
void write_products(const SubtractRequest& request, const FitsHeader& science_header,
                    const Difference& output, SubtractReport& report);

}  // namespace reprise::subtraction
