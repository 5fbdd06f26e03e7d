#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace reprise {

/// A copy of a few words from all over an output. It takes microseconds to make, whatever the output's size,
/// so it can watch the output at moments when a full check would disturb the time.
class OutputProbe {
 public:
  using Fields = std::vector<std::span<std::byte>>;

  OutputProbe() = default;
  explicit OutputProbe(const Fields& output);

  /// Sets every bit of the words that a probe would copy.
  static void poison(const Fields& output);
  /// Whether a word is still poisoned that a right answer, of which `verified` is a probe, overwrites.
  [[nodiscard]] bool has_poison_unlike(const OutputProbe& verified) const;

  bool operator==(const OutputProbe&) const = default;

 private:
  std::vector<std::uint64_t> words_;
};

}  // namespace reprise
