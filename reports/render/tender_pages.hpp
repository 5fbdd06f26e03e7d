// The two pages of a tender: the annex that goes out to the vendors, and the recommendation for a committee.
#pragma once

#include "reports/accept/sizing.hpp"
#include "reports/render/document.hpp"

namespace reprise {

/// `file_name` is that of the spec, as the vendors will have it.
Document tender_annex(const Spec& spec, const std::string& file_name);

void add_recommendation(Document& document, const Spec& spec, const Sizing& sizing);

}  // namespace reprise
