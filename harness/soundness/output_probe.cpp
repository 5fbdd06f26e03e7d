#include "harness/soundness/output_probe.hpp"

#include <algorithm>
#include <cstring>

namespace reprise {
namespace {

constexpr std::uint64_t poisoned = ~std::uint64_t{0};

// Visits up to 32 evenly spaced words of each field, among them its first and its last, which may be short.
template <class Visit>
void for_each_word(const OutputProbe::Fields& output, Visit visit) {
  constexpr std::size_t most_words = 32;
  for (const std::span<std::byte> field : output) {
    const std::size_t words = (field.size() + sizeof poisoned - 1) / sizeof poisoned;
    const std::size_t count = std::min(words, most_words);
    for (std::size_t k = 0; k < count; ++k) {
      const std::size_t first = k * (words - 1) / std::max<std::size_t>(count - 1, 1) * sizeof poisoned;
      visit(field.subspan(first, std::min(sizeof poisoned, field.size() - first)));
    }
  }
}

}  // namespace

OutputProbe::OutputProbe(const Fields& output) {
  for_each_word(output, [&](std::span<std::byte> word) {
    std::memcpy(&words_.emplace_back(poisoned), word.data(), word.size());
  });
}

void OutputProbe::poison(const Fields& output) {
  for_each_word(output, [](std::span<std::byte> word) { std::ranges::fill(word, std::byte{0xff}); });
}

bool OutputProbe::has_poison_unlike(const OutputProbe& verified) const {
  return std::ranges::count(words_, poisoned) > std::ranges::count(verified.words_, poisoned);
}

}  // namespace reprise
