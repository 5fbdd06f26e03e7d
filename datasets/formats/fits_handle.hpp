#pragma once

#include <fitsio.h>

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "reprise/errors.hpp"
#include "support/files.hpp"

namespace reprise {

/// An open CFITSIO file, with its status codes turned into InputError.
class FitsHandle {
 public:
  /// `name` and `trouble` start each message: "a.fits: cannot be read as FITS: ...".
  FitsHandle(std::string name, std::string trouble) : name_(std::move(name)), trouble_(std::move(trouble)) {}
  FitsHandle(const FitsHandle&) = delete;
  FitsHandle& operator=(const FitsHandle&) = delete;
  ~FitsHandle() {
    int status = 0;
    if (file != nullptr) fits_close_file(file, &status);
  }

  /// Calls `function(file, arguments..., &status)` and returns the status.
  template <class Function, class... Arguments>
  int attempt(Function function, Arguments... arguments) const {
    int status = 0;
    function(file, arguments..., &status);
    return status;
  }

  template <class Function, class... Arguments>
  void call(Function function, Arguments... arguments) const {
    check(attempt(function, arguments...));
  }

  void check(int status) const {
    if (status == 0) return;
    std::array<char, FLEN_STATUS> text{};
    fits_get_errstatus(status, text.data());
    const bool cut_short = status == END_OF_FILE || status == READ_ERROR || status == NO_END;
    fail(trouble_ + ": " + (cut_short ? "the file is truncated" : text.data()));
  }

  [[noreturn]] void fail(const std::string& cause) const { throw InputError(name_ + ": " + cause); }

  [[nodiscard]] const std::string& name() const { return name_; }

  fitsfile* file = nullptr;

 private:
  std::string name_;
  std::string trouble_;
};

void open_for_reading(FitsHandle& file, const Path& path);

/// The current header, less the cards that describe storage. For a tile-compressed image, these are the cards
/// of the image and not of the table that holds it.
std::vector<std::string> read_cards(const FitsHandle& file);

}  // namespace reprise
