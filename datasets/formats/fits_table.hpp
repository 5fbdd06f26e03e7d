// A small table of numbers in a FITS file.
#pragma once

#include "datasets/formats/fits.hpp"

namespace reprise {

struct FitsTable {
  FitsHeader primary;
  FitsHeader header;
  std::vector<std::vector<double>> columns;  ///< Each must hold one number in a row.
};

/// Reads the file's last extension. Throws InputError unless that is a table of 1 to `most_values` numbers.
FitsTable read_last_table(const Path& file, std::size_t most_values);

}  // namespace reprise
