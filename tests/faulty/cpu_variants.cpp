#include <omp.h>
#include <sched.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <cstdlib>
#include <stdexcept>
#include <thread>
#include <utility>

#include "reprise/errors.hpp"
#include "tests/faulty/toy.hpp"

namespace reprise::test {
namespace {

using Pixels = std::vector<float>;

struct Run {
  Pixels right;
  Pixels previous;  // The right answer to the run before; in the first run, to this one.
  Pixels first;
  int number = 0;
};

// Computes the right answer, and leaves it to `Deliver` to write the output.
template <void (*Deliver)(const Run&, Pixels&)>
class Faulty : public Variant<Toy> {
 public:
  explicit Faulty(const Setup<Toy>& setup) : factor_(setup.parameters.text("baseline") == "right" ? 2 : 3) {}

  void run(const Input& input, Output& output, Stages& stages) override {
    const auto scope = stages.scope("double");
    run_.previous = std::exchange(run_.right, input);
    for (float& pixel : run_.right) pixel *= factor_;
    if (++run_.number == 1) run_.first = run_.previous = run_.right;
    Deliver(run_, output.pixels);
  }

 private:
  float factor_;
  Run run_;
};

void right(const Run& run, Pixels& out) { out = run.right; }
void writes_nothing(const Run& /*run*/, Pixels& /*out*/) {}
void edge_pixel_wrong(const Run& run, Pixels& out) { (out = run.right).back() += 1e-3F; }
void produces_nan(const Run& run, Pixels& out) { (out = run.right)[100] = NAN; }
void returns_last_output(const Run& run, Pixels& out) { out = run.previous; }
void returns_first_output(const Run& run, Pixels& out) { out = run.first; }
void writes_only_once(const Run& run, Pixels& out) {
  if (run.number == 1) out = run.right;
}
void right_only_at_first(const Run& run, Pixels& out) { (out = run.right)[5] += run.number == 1 ? 0 : 1; }
void wrong_once_midway(const Run& run, Pixels& out) { (out = run.right)[5] += run.number == 3 ? 1 : 0; }
void tires(const Run& run, Pixels& out) { (out = run.right)[5] += run.number > 1000 ? 1 : 0; }
void skips_when_tired(const Run& run, Pixels& out) {
  if (run.number < 1000 || run.number % 2 == 0) out = run.right;
}
void fails_to_launch(const Run& /*run*/, Pixels& /*out*/) { throw std::runtime_error("the launch failed"); }
void crashes(const Run& /*run*/, Pixels& /*out*/) { static_cast<void>(std::raise(SIGSEGV)); }
void exits_early(const Run& /*run*/, Pixels& /*out*/) { std::_Exit(0); }
void hangs(const Run& /*run*/, Pixels& /*out*/) { std::this_thread::sleep_for(std::chrono::hours(1)); }
void declines(const Run& /*run*/, Pixels& /*out*/) { throw Unavailable("not on this problem"); }

void declines_later(const Run& run, Pixels& out) {
  if (run.number > 1) declines(run, out);
  out = run.right;
}
void remembers_a_part(const Run& run, Pixels& out) { (out = run.right)[5] = run.first[5]; }

// Lets a test stop the harness while this case is running.
void waits_at_gate(const Run& run, Pixels& out) {
  if (const char* gate = std::getenv("REPRISE_TEST_GATE")) {
    write_text_file(gate, std::to_string(getpid()));
    hangs(run, out);
  }
  out = run.right;
}

// Stops its process in the middle of a sample, once, until a test continues it.
void is_suspended(const Run& run, Pixels& out) {
  const char* const flag = std::getenv("REPRISE_TEST_STOP");
  if (flag != nullptr && run.number == 3 && !std::filesystem::exists(flag)) {
    write_text_file(flag, std::to_string(getpid()));
    static_cast<void>(std::raise(SIGSTOP));
  }
  out = run.right;
}

// Lets a test make one node of a cluster slow or wrong.
void follows_health(const Run& run, Pixels& out) {
  const char* const given = std::getenv("REPRISE_TEST_HEALTH");
  const std::string_view health = given != nullptr ? given : "";
  std::this_thread::sleep_for(std::chrono::milliseconds(health == "slow" ? 1200 : 20));
  (out = run.right)[5] += health == "wrong" ? 1 : 0;
}

struct ClaimsAThroughput : Faulty<right> {
  using Faulty::Faulty;
  [[nodiscard]] Metrics metrics() const override { return {{"node_jobs_per_s", 1e9}}; }
};
const RegisterVariant<Toy, ClaimsAThroughput> claims_a_throughput{{.name = "claims-a-throughput"}};

// Reports where it may run.
struct CountsCpus : Faulty<right> {
  using Faulty::Faulty;
  [[nodiscard]] Metrics metrics() const override {
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    int team = 0;
#pragma omp parallel reduction(+ : team)
    ++team;
    return {{"cpus", CPU_COUNT(&allowed)}, {"team", team}};
  }
};
const RegisterVariant<Toy, CountsCpus> counts_cpus{{.name = "counts-cpus", .needs = Needs::Threads}};

template <void (*Deliver)(const Run&, Pixels&)>
void add(const char* name) {
  const RegisterVariant<Toy, Faulty<Deliver>> registration{{.name = name, .description = name}};
}

const bool registered = [] {
  add<right>("serial");
  add<right>("z-right");
  add<writes_nothing>("writes-nothing");
  add<edge_pixel_wrong>("edge-pixel-wrong");
  add<produces_nan>("produces-nan");
  add<returns_last_output>("returns-last-output");
  add<returns_first_output>("returns-first-output");
  add<writes_only_once>("writes-only-once");
  add<right_only_at_first>("right-only-at-first");
  add<wrong_once_midway>("wrong-once-midway");
  add<fails_to_launch>("fails-to-launch");
  add<crashes>("crashes");
  add<exits_early>("exits-early");
  add<hangs>("hangs");
  add<declines>("declines");
  add<declines_later>("declines-later");
  add<remembers_a_part>("remembers-a-part");
  add<waits_at_gate>("waits-at-gate");
  add<is_suspended>("is-suspended");
  add<follows_health>("health");
  add<tires>("wrong-when-tired");
  add<skips_when_tired>("skips-when-tired");
  return true;
}();

}  // namespace
}  // namespace reprise::test
