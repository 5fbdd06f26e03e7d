// Where some arrays lie, and where the passes over them run: on the host, or on a GPU. Code that reaches its
// arrays only through a Workspace is written once for both.
#pragma once

#include <reprise/common.hpp>
#include <vector>

#include "harness/device/cuda_build.hpp"
#include "harness/device/gpu_queue.hpp"
#include "harness/device/pass.hpp"
#include "support/host_array.hpp"

namespace reprise {

/// The start of an array that lies in one of the two memories, or null if it is in neither.
template <class Array, class T>
auto* data_in(Array& on_host, const std::shared_ptr<T>& on_gpu) {
  return on_gpu || on_host.empty() ? on_gpu.get() : on_host.data();
}

template <class T>
struct PlacedArray {
  HostArray<T> on_host;
  std::shared_ptr<T> on_gpu;

  [[nodiscard]] T* data() { return data_in(on_host, on_gpu); }
  void swap_with(HostArray<T>& other_on_host, std::shared_ptr<T>& other_on_gpu) {
    std::swap(on_host, other_on_host);
    std::swap(on_gpu, other_on_gpu);
  }
};

/// Copies of a Workspace share its queue, so only one thread may use them at a time. On a GPU, a member that
/// returns no values may only queue its work, and any member may throw Unavailable.
class Workspace {
 public:
  /// The host.
  Workspace() = default;
  explicit Workspace(std::shared_ptr<gpu::Queue> queue) : queue_(std::move(queue)) {}
  explicit Workspace(Processor where) : queue_(where.is_gpu ? gpu::make_queue(where.number) : nullptr) {}

  [[nodiscard]] bool is_gpu() const { return queue_ != nullptr; }
  [[nodiscard]] Processor processor() const {
    return queue_ ? Processor::gpu(queue_->number()) : Processor::cpu();
  }
  /// It must be a GPU.
  [[nodiscard]] gpu::Queue& queue() const { return *queue_; }
  void wait() const {
    if (queue_) queue_->wait();
  }

  /// The elements are not initialised.
  template <class T>
  [[nodiscard]] PlacedArray<T> allocate(std::size_t count) const {
    if (!queue_ || count == 0) return {.on_host = HostArray<T>(count)};
    return {.on_gpu = std::static_pointer_cast<T>(queue_->allocate(count * sizeof(T)))};
  }

  template <class T>
  [[nodiscard]] PlacedArray<T> zeros(std::size_t count) const {
    if (!queue_) return {.on_host = HostArray<T>(count, T{})};
    PlacedArray<T> array = allocate<T>(count);
    queue_->clear(array.data(), count * sizeof(T));
    return array;
  }

  /// The host's values, where a rule can read them. On the host they are not copied, and must outlive that.
  template <class Array, class T = typename Array::value_type>
  [[nodiscard]] std::shared_ptr<const T> send(const Array& values) const {
    if (!queue_) return {std::shared_ptr<void>(), values.data()};
    PlacedArray<T> copy = allocate<T>(values.size());
    queue_->upload(copy.data(), values.data(), values.size() * sizeof(T));
    return copy.on_gpu;
  }

  /// Copies values from here to the host.
  template <class T, class Array = std::vector<T>>
  [[nodiscard]] Array fetch(const T* from, std::size_t count) const {
    if (!queue_) return {from, from + count};
    Array values(count);
    queue_->download(values.data(), from, count * sizeof(T));
    return values;
  }

  /// Applies a rule to `items`, which are a count, a GridSize or a list on the host.
  template <class Items, class Rule>
  void each(const Items& items, const Rule& rule) const {
    static_assert(std::is_void_v<Answer<Rule>>);
    run(items, rule, nullptr);
  }

  /// The same, for a rule with an answer. The answers come to the host, in the order of the items.
  template <template <class> class Allocator = std::allocator, class Items, class Rule,
            class Stored = StoredAnswer<Rule>, class Array = std::vector<Stored, Allocator<Stored>>>
  [[nodiscard]] Array map(const Items& items, const Rule& rule) const {
    if (queue_) {
      // No rule writes the padding of a struct, which is fetched with it.
      PlacedArray<Stored> answers =
          std::is_class_v<Stored> ? zeros<Stored>(count_of(items)) : allocate<Stored>(count_of(items));
      run(items, rule, answers.data());
      return fetch<Stored, Array>(answers.data(), count_of(items));
    }
    Array answers(count_of(items));
    run(items, rule, answers.data());
    return answers;
  }

  /// The items of a list for which the rule is true.
  template <class Item, class Rule>
  [[nodiscard]] std::vector<Item> filter(const std::vector<Item>& items, const Rule& rule) const {
    const std::vector<std::uint8_t> holds = map(items, rule);
    std::vector<Item> kept;
    for (std::size_t k = 0; k < items.size(); ++k) {
      if (holds[k] != 0) kept.push_back(items[k]);
    }
    return kept;
  }

  /// The places of a grid for which the rule is true, as y * width + x, in rising order. It must be a GPU,
  /// since a CPU has faster ways to pass over most of them.
  template <class Rule>
  [[nodiscard]] std::vector<std::uint32_t> select(GridSize grid, const Rule& rule) const {
    PlacedArray<std::uint8_t> flags = allocate<std::uint8_t>(count_of(grid));
    run(grid, rule, flags.data());
    return queue_->list_set(flags.data(), count_of(grid));
  }

 private:
  template <class Items>
  static std::size_t count_of(const Items& items) {
    if constexpr (std::is_same_v<Items, GridSize>) {
      return static_cast<std::size_t>(items.width) * items.height;
    } else if constexpr (std::is_integral_v<Items>) {
      return items;
    } else {
      return items.size();
    }
  }

  template <class Items, class Rule>
  void run(const Items& items, const Rule& rule, void* results) const {
    static_assert(std::is_trivially_copyable_v<Rule> && GridRule<Rule> == std::is_same_v<Items, GridSize>);
    Pass pass{.count = count_of(items), .results = results};
    if (pass.count == 0) return;
    std::shared_ptr<const void> list;
    if constexpr (GridRule<Rule>) {
      pass.width = items.width;
    } else if constexpr (!std::is_integral_v<Items>) {
      static_assert(std::is_same_v<typename Items::value_type, typename Rule::Item>);
      list = send(items);
      pass.items = list.get();
    }
    const gpu::Queue::Work work{.on_host = [&] { run_pass(pass, rule); },
                                .on_gpu =
                                    [&]([[maybe_unused]] void* stream) {
                                      if constexpr (built_with_cuda) start_pass(stream, pass, rule);
                                    }};
    queue_ ? queue_->start(work) : work.on_host();
  }

  std::shared_ptr<gpu::Queue> queue_;
};

/// A rule's answers for a list, for a loop that may need only a few of them. The host works each one out when
/// it is asked for. A GPU does all at once, which takes it no longer than one.
template <class Rule>
class AnswersOnDemand {
 public:
  AnswersOnDemand(const Workspace& workspace, std::vector<typename Rule::Item> items, const Rule& rule)
      : items_(std::move(items)), rule_(rule) {
    if (workspace.is_gpu()) answers_ = workspace.map(items_, rule);
  }

  [[nodiscard]] Answer<Rule> operator[](std::size_t k) const {
    return answers_.empty() ? rule_(items_[k]) : answers_[k];
  }

 private:
  std::vector<typename Rule::Item> items_;
  Rule rule_;
  std::vector<StoredAnswer<Rule>> answers_;
};

}  // namespace reprise
