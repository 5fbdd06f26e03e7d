#pragma once

#include <stdexcept>

namespace reprise {

/// Bad usage or input (exit status 2). The message is one line that names the file or option and the cause.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A variant cannot run here, or not on this problem. The harness lists the case as skipped.
class Unavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace reprise
