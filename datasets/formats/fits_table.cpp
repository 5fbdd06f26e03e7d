#include "datasets/formats/fits_table.hpp"

#include "datasets/formats/fits_handle.hpp"

namespace reprise {

FitsTable read_last_table(const Path& file, std::size_t most_values) {
  FitsHandle handle(file, "cannot be read as FITS");
  open_for_reading(handle, file);
  FitsTable table{.primary = {read_cards(handle)}};
  int units = 0;
  int kind = IMAGE_HDU;
  handle.call(fits_get_num_hdus, &units);
  handle.call(fits_movabs_hdu, units, &kind);
  if (kind == IMAGE_HDU) handle.fail("does not end with a table");
  long rows = 0;
  int columns = 0;
  handle.call(fits_get_num_rows, &rows);
  handle.call(fits_get_num_cols, &columns);
  if (rows < 1 || columns < 1 || static_cast<std::size_t>(rows) > most_values / columns)
    handle.fail("its table is empty, or too large");
  table.header = {read_cards(handle)};
  for (int column = 1; column <= columns; ++column) {
    std::vector<double>& values = table.columns.emplace_back(rows);
    handle.call(fits_read_col, TDOUBLE, column, 1, 1, rows, nullptr, values.data(), nullptr);
  }
  return table;
}

}  // namespace reprise
