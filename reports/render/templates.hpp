#pragma once

#include <string>
#include <string_view>

#include "harness/results/json_fwd.hpp"

namespace reprise {

/// Fills one of the Mustache templates in page/. Text is escaped for LaTeX if the template's name ends in
/// ".tex", and otherwise for HTML and XML.
std::string fill_template(const std::string& name, const Json& values);

/// Returns a file of page/, or "vega.js". page/embed.cmake builds them into the program.
std::string_view embedded_page_file(const std::string& name);

}  // namespace reprise
