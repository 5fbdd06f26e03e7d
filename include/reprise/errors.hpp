// The two kinds of failure that a caller can act on. Any other is a plain std::runtime_error.
#pragma once

#include <stdexcept>

namespace reprise {

/// The input or a setting is at fault. The message is one line that names the file or option and the cause.
/// The program exits with status 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The job cannot run on this processor: there is no GPU, say, or it has too little memory. Another processor
/// may still do the job. The benchmark lists such a case as skipped.
class Unavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace reprise
