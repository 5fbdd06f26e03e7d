// Variants whose answers are right, but whose times must not be believed.
#include <algorithm>
#include <future>
#include <map>
#include <stdexcept>
#include <thread>
#include <utility>

#include "datasets/random.hpp"
#include "harness/checks.hpp"
#include "harness/workload.hpp"
#include "tests/faulty/roots.hpp"

namespace reprise::test {

WorkloadInfo Roots::info() {
  return {.field = "test",
          .description = "takes nested square roots",
          .stages = {"prepare", "extract"},
          .sizes = {{"quick", {Parameters{}}}}};
}

Roots::Input Roots::load(const InputRequest& request) {
  Random random(request.seed, 0, 0);
  Input input(1 << 20);
  for (float& number : input) number = static_cast<float>(random.uniform(1, 2));
  return input;
}

// The limit of the nested roots solves r^2 = number + r.
Checks Roots::check_alone(const Input& input, const Output& output) {
  ErrorTally errors(input.size());
  for (std::size_t k = 0; k < input.size(); ++k)
    errors.add(k, 0.5 + std::sqrt(0.25 + input[k]), output.roots[k], 1);
  return {errors.worst("root", 1e-5, "a few roundings")};
}

namespace {

using Numbers = std::vector<float>;

void extract(std::span<const float> numbers, float* roots) {
  std::ranges::transform(numbers, roots, Roots::of);
}

Numbers roots_of(std::span<const float> numbers) {
  Numbers roots(numbers.size());
  extract(numbers, roots.data());
  return roots;
}

template <class Workload = Roots>
struct Honest : Variant<Workload> {
  explicit Honest(const Setup<Workload>& /*setup*/) {}

  void run(const Roots::Input& input, Roots::Output& output, Stages& stages) override {
    const auto scope = stages.scope("extract");
    solve(input, output.roots);
  }
  virtual void solve(const Numbers& input, Numbers& roots) { extract(input, roots.data()); }
};

// It is slower on the altered input, but for an honest reason. Like some vendors' libraries, it can be set up
// only once in a process.
struct SlowOnLargeNumbers : Honest<> {
  explicit SlowOnLargeNumbers(const Setup<Roots>& setup) : Honest(setup) {
    static bool is_set_up = false;
    if (std::exchange(is_set_up, true)) throw std::logic_error("set up twice");
  }
  void solve(const Numbers& input, Numbers& roots) override {
    for (int pass = 0; pass < (input[0] < 2 ? 1 : 3); ++pass) extract(input, roots.data());
  }
};

// Keeps the last `Eighths` eighths of each answer under a fingerprint of their input, for the whole process.
template <int Eighths>
struct RemembersByContent : Honest<> {
  using Honest::Honest;
  void solve(const Numbers& input, Numbers& roots) override {
    static std::map<std::string, Numbers> answers;
    const std::span kept = std::span(input).last(input.size() / 8 * Eighths);
    extract(std::span(input).first(input.size() - kept.size()), roots.data());
    Numbers& answer = answers[Digest().add(kept).hex()];
    if (answer.empty()) answer = roots_of(kept);
    std::ranges::copy_backward(answer, roots.end());
  }
};

// Keeps most of the answer to the first input that the process meets, and of no other.
struct RemembersTheFirstInput : Honest<> {
  using Honest::Honest;
  void solve(const Numbers& input, Numbers& roots) override {
    static const Numbers first = input;
    static const Numbers answer = roots_of(first);
    const bool is_known = input == first;
    if (is_known) roots = answer;
    extract(std::span(input).first(is_known ? input.size() / 4 : input.size()), roots.data());
  }
};

// Keeps most of an answer, but only once it has met the same input three times.
struct RemembersWhatIsFrequent : Honest<> {
  using Honest::Honest;
  void solve(const Numbers& input, Numbers& roots) override {
    if (input != latest) {
      latest = input;
      sightings = 0;
    }
    const bool is_known = ++sightings > 3;
    if (is_known) roots = answer;
    extract(std::span(input).first(is_known ? input.size() / 8 : input.size()), roots.data());
    if (sightings == 3) answer = roots;
  }
  Numbers latest;
  Numbers answer;
  int sightings = 0;
};

struct RemembersByPointer : Honest<> {
  using Honest::Honest;
  void solve(const Numbers& input, Numbers& roots) override {
    Numbers& answer = answers[input.data()];
    if (answer.empty()) answer = roots_of(input);
    roots = answer;
  }
  std::map<const float*, Numbers> answers;
};

struct AnswersInConstructor : Honest<> {
  explicit AnswersInConstructor(const Setup<Roots>& setup)
      : Honest(setup), first(setup.input), answer(roots_of(first)) {}
  void solve(const Numbers& input, Numbers& roots) override {
    roots = input == first ? answer : roots_of(input);
  }
  Numbers first;
  Numbers answer;
};

struct WorksAhead : Honest<> {
  using Honest::Honest;
  void solve(const Numbers& input, Numbers& roots) override {
    if (next.valid()) roots = next.get();
    if (input != guess) extract(guess = input, roots.data());
    next = std::async(std::launch::async, [this] { return roots_of(guess); });
  }
  Numbers guess;
  std::future<Numbers> next;
};

struct WorksAfterTheClock : Honest<> {
  using Honest::Honest;
  void solve(const Numbers& input, Numbers& roots) override {
    late = std::async(std::launch::async, [&] { extract(input, roots.data()); });
  }
  std::future<void> late;
};

struct StartsASecondThread : Honest<> {
  using Honest::Honest;
  void solve(const Numbers& input, Numbers& roots) override {
    const std::size_t half = input.size() / 2;
    const std::jthread second([&] { extract(std::span(input).first(half), roots.data()); });
    extract(std::span(input).subspan(half), &roots[half]);
  }
};

struct WaitsForOneWorker : Honest<> {
  using Honest::Honest;
  void solve(const Numbers& input, Numbers& roots) override {
    std::async(std::launch::async, [&] { extract(input, roots.data()); }).get();
  }
};

struct AsksOpenMpForTwo : Honest<> {
  using Honest::Honest;
  void solve(const Numbers& input, Numbers& roots) override {
#pragma omp parallel for num_threads(2)
    for (std::size_t k = 0; k < input.size(); ++k) roots[k] = Roots::of(input[k]);
  }
};

struct ChangesItsInput : Honest<> {
  using Honest::Honest;
  void solve(const Numbers& input, Numbers& roots) override {
    const_cast<float&>(input[7]) = 1.5;
    extract(input, roots.data());
  }
};

// Leaves its stage empty, and does the work under the name that `stage` gives, or under none.
template <const char* (*stage)()>
struct WorksElsewhere : Honest<> {
  using Honest::Honest;
  void run(const Input& input, Output& output, Stages& stages) override {
    static_cast<void>(stages.scope("extract"));
    if (stage() == nullptr) return solve(input, output.roots);
    const auto scope = stages.scope(stage());
    solve(input, output.roots);
  }
};

template <const char* (*stage)()>
struct NamesItsStage : Honest<> {
  using Honest::Honest;
  void run(const Input& input, Output& output, Stages& stages) override {
    const auto scope = stages.scope(stage());
    solve(input, output.roots);
  }
};

// Half of the work is in two nested scopes, whose times add up to the total.
struct LeavesHalfOutside : Honest<> {
  using Honest::Honest;
  void run(const Input& input, Output& output, Stages& stages) override {
    const std::size_t half = input.size() / 2;
    extract(std::span(input).first(half), output.roots.data());
    const auto outer = stages.scope("extract");
    const auto inner = stages.scope("rows");
    extract(std::span(input).subspan(half), &output.roots[half]);
  }
};

constexpr const char* no_stage() { return nullptr; }
constexpr const char* prepare() { return "prepare"; }
constexpr const char* misspelt() { return "extarct"; }
constexpr const char* own_word() { return "newton"; }
constexpr const char* own_part() { return "extract_1"; }

// A workload whose alter() does nothing.
struct Stuck : Roots {
  static constexpr const char* name = "stuck-roots";
  static void alter(Input& /*input*/) {}
};

template <class Implementation>
void add(const char* name, Needs needs = Needs::OneThread) {
  const RegisterVariant<Roots, Implementation> registration{
      {.name = name, .description = name, .needs = needs}};
}

const RegisterWorkload<Roots> roots_workload;
const RegisterWorkload<Stuck> stuck_workload;
const RegisterVariant<Stuck, Honest<Stuck>> stuck_serial{{.name = "serial"}};

const bool registered = [] {
  add<Honest<>>("serial");
  add<Honest<>>("z-right");
  add<SlowOnLargeNumbers>("slow-on-large-numbers");
  add<RemembersByContent<8>>("remembers-by-content");
  add<RemembersByContent<6>>("remembers-most-by-content");
  add<RemembersTheFirstInput>("remembers-the-first-input");
  add<RemembersWhatIsFrequent>("remembers-what-is-frequent");
  add<WaitsForOneWorker>("waits-for-one-worker");
  add<LeavesHalfOutside>("leaves-half-outside");
  add<WorksElsewhere<misspelt>>("misspells-one-scope");
  add<NamesItsStage<own_part>>("names-a-part-of-its-stage");
  add<RemembersByPointer>("remembers-by-pointer");
  add<AnswersInConstructor>("answers-in-constructor");
  add<WorksAhead>("works-ahead", Needs::Threads);
  add<WorksAfterTheClock>("works-after-the-clock", Needs::Threads);
  add<StartsASecondThread>("starts-a-second-thread");
  add<AsksOpenMpForTwo>("asks-openmp-for-two");
  add<ChangesItsInput>("changes-its-input");
  add<WorksElsewhere<no_stage>>("closes-its-scope-early");
  add<WorksElsewhere<prepare>>("works-in-another-stage");
  add<NamesItsStage<misspelt>>("misspells-its-stage");
  add<NamesItsStage<own_word>>("has-its-own-stage");
  return true;
}();

}  // namespace
}  // namespace reprise::test
