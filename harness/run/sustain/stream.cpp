#include "harness/run/sustain/stream.hpp"

#include <fmt/format.h>

#include "harness/run/measure.hpp"
#include "harness/run/sustain/flight_search.hpp"
#include "harness/run/sustain/node_figures.hpp"
#include "harness/run/sustain/round.hpp"

namespace reprise {
namespace {

// Every stream makes the same decisions, as each rests only on the plan and on the board.
class NodeStream {
 public:
  NodeStream(const ProcessTask& task, Case& record)
      : task_(task),
        stream_(std::get<SustainedStream>(task.mode)),
        plan_(stream_.plan),
        record_(record),
        board_(stream_.shared_folder / "board", plan_.streams(), stream_.index) {}

  void run() {
    for (int in_flight = search(); is_active(in_flight); in_flight = FlightSearch::fewer(in_flight)) {
      if (hold(in_flight)) return;
      record_.notes.push_back(
          fmt::format("memory ran out with {} jobs in flight", in_flight * plan_.devices));
    }
  }

 private:
  [[nodiscard]] int active_streams(int in_flight) const {
    return plan_.devices * std::min(in_flight, plan_.streams_per_device);
  }
  [[nodiscard]] bool is_active(int in_flight) const { return stream_.index < active_streams(in_flight); }

  int search() {
    FlightSearch search(plan_.first_in_flight, plan_.most_in_flight);
    std::optional<double> start_s;
    double spent_s = 0;
    while (const std::optional<int> in_flight = search.next()) {
      if (spent_s >= plan_.search_s) {
        record_.notes.emplace_back("a longer --sustain might find a better number of jobs in flight");
        break;
      }
      const RoundPlan trial{.number = rounds_++,
                            .active_streams = active_streams(*in_flight),
                            .seconds = std::max(plan_.seconds / 5, 0.05)};
      if (is_active(*in_flight)) take_part(trial, *in_flight, /*conditions=*/nullptr);
      const RoundOutcome outcome = board_.await(trial.number, trial.active_streams);
      search.record(*in_flight, outcome.jobs_per_s);
      start_s = start_s.value_or(outcome.start_s);
      spent_s = outcome.end_s - *start_s;
    }
    return search.best();
  }

  // Returns false if any stream ran out of memory.
  bool hold(int in_flight) {
    const RoundPlan plan{.number = rounds_++,
                         .active_streams = active_streams(in_flight),
                         .seconds = plan_.seconds,
                         .closes = true};
    std::optional<Conditions> conditions;
    if (stream_.index < plan_.devices)
      conditions.emplace(uses_gpu(record_.needs) ? std::optional(task_.key.device) : std::nullopt);
    const std::unique_ptr<Round> round = take_part(plan, in_flight, conditions ? &*conditions : nullptr);
    if (board_.await(plan.number, plan.active_streams).jobs_per_s == 0) {
      if (in_flight == 1) throw std::runtime_error("no job was finished");
      return false;
    }
    store_tally(round->tally(), plan_.runs_command ? SustainMethod::Command : SustainMethod::Variant,
                workers_, record_);
    if (record_.sustained) record_.sustained->clock_mhz = round->clock_mhz();
    record_.energy = round->energy();
    if (conditions) std::ranges::copy(conditions->throttling(), std::back_inserter(record_.notes));
    load_->conclude(round->tally().jobs_per_s());
    return true;
  }

  // Posts this stream's rate. If the memory does not hold so many jobs, that is 0 and the result is null.
  std::unique_ptr<Round> take_part(const RoundPlan& plan, int in_flight, Conditions* conditions) {
    std::unique_ptr<Round> round;
    try {
      round = run_round(plan, in_flight, conditions);
    } catch (const Unavailable&) {
      if (in_flight == 1) throw;
    } catch (const std::bad_alloc&) {
      if (in_flight == 1) throw;
    }
    if (!round) load_.reset();  // The streams that go on need its memory.
    board_.post_rate(plan.number, round ? round->tally().jobs_per_s() : 0);
    return round;
  }

  std::unique_ptr<Round> run_round(const RoundPlan& plan, int in_flight, Conditions* conditions) {
    if (!load_) start_load();
    const Crew crew = load_->prepare(in_flight);
    workers_ = crew.workers;
    auto round = std::make_unique<Round>(plan, board_, *load_, conditions);
    round->run(crew);
    return round;
  }

  // A stream that is never needed takes no memory and no GPU.
  void start_load() {
    if (uses_gpu(record_.needs) && !has_gpu_) select_gpu_for(task_.key);
    has_gpu_ = true;
    const Path own_folder = stream_.shared_folder / std::to_string(stream_.index);
    make_folder(own_folder);
    load_ = (plan_.runs_command ? command_load : variant_load)(task_, own_folder, record_);
  }

  const ProcessTask& task_;
  const SustainedStream& stream_;
  const NodePlan& plan_;
  Case& record_;
  Board board_;
  std::unique_ptr<Load> load_;
  bool has_gpu_ = false;
  int rounds_ = 0;
  int workers_ = 1;
};

}  // namespace

void run_stream(const ProcessTask& task, Case& record) {
  try {
    NodeStream(task, record).run();
  } catch (const PartnerGone&) {
    record.sustained.reset();  // The stream that has gone fails the case.
  }
}

}  // namespace reprise
