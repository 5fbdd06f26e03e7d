// A paper's figures: charts for the page, with their numbers as tables.
#pragma once

#include "reports/document.hpp"
#include "reports/paper.hpp"

namespace reprise {

/// Boxes give their five numbers; curves give a few of their points. `case_of` gives null for a case that is
/// not in the result. Throws InputError for a time or series that a passed case lacks.
void add_figure(Document& document, const Figure& figure, const std::string& title,
                const std::function<const Case*(const Reference&)>& case_of);

/// The rows that are times, as the table's `chart` asks.
void add_chart_of(Document& document, const Table& table, const std::string& title, const Lookup& lookup);

}  // namespace reprise
