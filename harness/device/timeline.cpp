#include "harness/device/timeline.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <exception>
#include <map>
#include <mutex>
#include <utility>

#include "harness/device/gpu.hpp"
#include "harness/device/nvtx.hpp"

namespace reprise::timeline {

struct Label {
  std::string name;
  nvtx::String registered;
  std::uint32_t colour;
};

namespace {

constexpr std::uint32_t grey = 0xff999999;
// Okabe and Ito's, which the colour-blind can tell apart, and then four more.
constexpr std::array<std::uint32_t, 11> stage_colours{0xff56b4e9, 0xff0072b2, 0xffe69f00, 0xff009e73,
                                                      0xffcc79a7, 0xffd55e00, 0xfff0e442, 0xff882255,
                                                      0xff44aa99, 0xff999933, 0xff332288};

std::atomic<bool> muted = false;
std::atomic<bool> recording = false;
std::atomic<bool> unrolling = false;
thread_local const Label* enclosing = nullptr;
thread_local std::string thread_name;

struct Shared {
  std::mutex mutex;
  std::map<std::pair<std::string, std::uint32_t>, Label> labels;
  // Transfers look the same in every workload.
  std::vector<std::string> stages{"upload", "download"};
  std::vector<Slice> slices;
  std::string isolated;
};

// It is never destroyed, because a user's global object may still run a job after our statics are gone.
Shared& shared() {
  static auto* const instance = new Shared;
  return *instance;
}

const Label& label_of(std::string_view given, Level level) {
  const std::string name = filter_safe(given);
  Shared& all = shared();
  const std::scoped_lock lock(all.mutex);
  std::uint32_t colour = level == Level::Step && enclosing != nullptr ? enclosing->colour : grey;
  if (level == Level::Stage) {
    if (std::ranges::count(all.stages, name) == 0) all.stages.push_back(name);
    colour = stage_colours[(std::ranges::find(all.stages, name) - all.stages.begin()) % stage_colours.size()];
  }
  const auto [place, is_new] = all.labels.try_emplace({name, colour}, Label{name, {}, colour});
  if (is_new) place->second.registered = nvtx::register_string(name.c_str());
  return place->second;
}

}  // namespace

Range::Range(std::string_view name, Level level) {
  if (muted || !(recording || nvtx::has_tool())) return;
  is_isolated_ = level == Level::Stage && name == shared().isolated;
  if (is_isolated_) gpu::finish();
  label_ = &label_of(name, level);
  outer_ = std::exchange(enclosing, label_);
  nvtx::push(label_->registered, label_->colour);
  start_s_ = now_s();
}

Range::~Range() {
  if (label_ == nullptr) return;
  try {
    if (is_isolated_) gpu::finish();
    if (recording)
      record({thread_name.empty() ? "thread " + std::to_string(gettid()) : thread_name, label_->name,
              start_s_, now_s()});
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a GPU that failed here fails its next
                                     // call too.
  }
  nvtx::pop();
  enclosing = outer_;
}

std::string filter_safe(std::string_view name) {
  std::string safe(name);
  std::ranges::replace_if(
      safe, [](char c) { return std::string_view("/@,[]*+\\").find(c) != std::string_view::npos; }, '_');
  return safe;
}

void name_thread(const std::string& name) {
  thread_name = name;
  nvtx::name_thread(gettid(), name.c_str());
}

double now_s() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void set_muted(bool is_muted) { muted = is_muted; }

void isolate_stage(const std::string& name) { shared().isolated = name; }

void unroll_graphs() { unrolling = true; }

bool unrolls_graphs() { return unrolling; }

void start_recording() { recording = true; }

bool is_recording() { return recording; }

void record(Slice slice) {
  const std::scoped_lock lock(shared().mutex);
  shared().slices.push_back(std::move(slice));
}

std::vector<Slice> stop_recording() {
  recording = false;
  const std::scoped_lock lock(shared().mutex);
  return std::exchange(shared().slices, {});
}

double seconds_per_range() {
  const int ranges = nvtx::has_tool() ? 10 : 100000;  // A tool would keep them all.
  const double start_s = now_s();
  for (int k = 0; k < ranges; ++k) const Range range("probe");
  return (now_s() - start_s) / ranges;
}

}  // namespace reprise::timeline
