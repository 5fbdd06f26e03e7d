#include "harness/run/sustain/board.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <thread>

#include "harness/fixture.hpp"
#include "support/file_descriptor.hpp"

namespace reprise {

// The file starts as zeros, and a time of 0 has not been posted.
struct Board::Slot {
  static_assert(std::atomic<double>::is_always_lock_free, "a lock would not be shared between processes");
  using ByRound = std::array<std::atomic<double>, 64>;

  std::atomic<pid_t> process;
  ByRound warm_s;
  ByRound done_s;
  ByRound jobs_per_s;

  [[nodiscard]] bool has_posted(const std::atomic<double>& time_s) const {
    if (time_s > 0) return true;
    // The stream may post and end between the two looks.
    if (process != 0 && kill(process, 0) != 0 && time_s == 0) throw PartnerGone();
    return false;
  }
};

Board::Board(const Path& file, int streams, int own) : own_(own) {
  const std::size_t bytes = streams * sizeof(Slot);
  const FileDescriptor opened(open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  void* const mapped = opened.is_open() && ftruncate(opened.number(), static_cast<off_t>(bytes)) == 0
                           ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, opened.number(), 0)
                           : MAP_FAILED;
  if (mapped == MAP_FAILED)
    throw FileFailure(file.string() + ": cannot be mapped, which --sustain needs; choose another TMPDIR");
  slots_ = {static_cast<Slot*>(mapped), static_cast<std::size_t>(streams)};
  slots_[own_].process = getpid();
}

Board::~Board() { munmap(slots_.data(), slots_.size_bytes()); }

double Board::now_s() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void Board::post_warm(int round) {
  if (std::atomic<double>& warm_s = slots_[own_].warm_s.at(round); warm_s == 0) warm_s = now_s();
}

void Board::post_rate(int round, double jobs_per_s) {
  post_warm(round);  // A stream that gives up early must not keep the others from starting.
  slots_[own_].jobs_per_s.at(round) = jobs_per_s;
  slots_[own_].done_s.at(round) = now_s();
}

std::optional<double> Board::warm_since(int round, int active) const {
  double start_s = 0;
  for (const Slot& slot : slots_.first(active)) {
    if (!slot.has_posted(slot.warm_s.at(round))) return std::nullopt;
    start_s = std::max<double>(start_s, slot.warm_s.at(round));
  }
  return start_s;
}

RoundOutcome Board::await(int round, int active) const {
  RoundOutcome outcome;
  bool all_had_room = true;
  for (const Slot& slot : slots_.first(active)) {
    while (!slot.has_posted(slot.done_s.at(round)))
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    all_had_room = all_had_room && slot.jobs_per_s.at(round) > 0;
    outcome.jobs_per_s += slot.jobs_per_s.at(round);
    outcome.start_s = std::max<double>(outcome.start_s, slot.warm_s.at(round));
    outcome.end_s = std::max<double>(outcome.end_s, slot.done_s.at(round));
  }
  if (!all_had_room) outcome.jobs_per_s = 0;
  return outcome;
}

}  // namespace reprise
