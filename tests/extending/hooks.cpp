// A workload with one hook. tests/CMakeLists.txt also compiles it with each of the mistakes below, and
// expects the compiler to refuse them.
#include "harness/workload.hpp"

namespace {

using namespace reprise;

struct Square {
  static constexpr const char* name = "square";
  struct Input {
    double side = 3;
  };
  struct Output {
    double area = 0;

    template <class Visit>
    void fields(Visit visit) {
      visit(area);
    }
  };

  static WorkloadInfo info() {
    return {.field = "shapes",
            .description = "squares a number",
            .stages = {"square"},
            .sizes = {{"quick", {Parameters{}}}}};
  }
  static Input load(const InputRequest& /*request*/) { return {}; }
  static std::vector<Path> generate(const InputRequest& /*request*/) { return {}; }
  static Output allocate(const Input& /*input*/) { return {}; }
  static void digest(const Input& input, Digest& digest) { digest.add(input.side); }
  static void alter(Input& input) { ++input.side; }
  static Work work(const Input& /*input*/) { return {.operations = 1, .stages = {"square"}}; }
  static Checks check(const Input& input, const Output& /*reference*/, const Output& output) {
    return check_alone(input, output);
  }
  static Checks check_alone(const Input& input, const Output& output) {
    return {
        {.name = "area", .value = output.area == input.side * input.side ? 0.0 : 1.0, .why = "it is exact"}};
  }
  static Metrics metrics(const Input& /*input*/, const Output& output) {
    return {{"area", {output.area, 0.5}}};
  }
};

struct Serial : Variant<Square> {
  explicit Serial(const Setup<Square>& /*setup*/) {}
  void run(const Input& input, Output& output, Stages& stages) override {
    const auto scope = stages.scope("square");
    output.area = input.side * input.side;
  }
};

#ifdef MISSPELT
const RegisterWorkload<Square> workload{Hooks<Square>{.metrcis = Square::metrics}};
#elif defined(WRONG_SIGNATURE)
const RegisterWorkload<Square> workload{Hooks<Square>{.metrics = Square::work}};
#elif defined(NOT_PASSED)
const RegisterWorkload<Square> workload;
#elif defined(ONLY_ANOTHER_PASSED)
const RegisterWorkload<Square> workload{Hooks<Square>{.read = [](Square::Input&) {}}};
#else
const RegisterWorkload<Square> workload{Hooks<Square>{.metrics = Square::metrics}};
#endif
const RegisterVariant<Square, Serial> serial{{.name = "serial", .description = "one product"}};

}  // namespace
