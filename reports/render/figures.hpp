// Draws a paper's figures and tables as charts.
#pragma once

#include "reports/claims/reproduction.hpp"
#include "reports/render/document.hpp"

namespace reprise {

/// Adds the figure's chart, and a table for the formats that have no charts. The table has the five numbers
/// of each box, or a few points of each curve.
void add_figure(Document& document, const Figure& figure, const std::string& title,
                const ExperimentOutcome& outcome);

/// Draws the rows of a table that are times, if the table asks for a chart.
void add_chart_of(Document& document, const Table& table, const std::string& title,
                  const ExperimentOutcome& outcome);

}  // namespace reprise
