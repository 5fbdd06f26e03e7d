#include "harness/workload.hpp"

#include "datasets/random.hpp"
#include "harness/batch_command.hpp"
#include "harness/checks.hpp"
#include "tests/faulty/toy.hpp"

namespace reprise::test {
namespace {

std::unique_ptr<BatchCommand> refuse_toys(const InputRequest& /*request*/) {
  throw InputError("the command takes no toys");
}

const RegisterWorkload<Toy> registration{Hooks<Toy>{.command = {.open = refuse_toys}}};

Checks compare(const std::vector<float>& expected, double factor, const std::vector<float>& actual) {
  ErrorTally errors(Toy::side);
  for (std::size_t i = 0; i < expected.size(); ++i) errors.add(i, factor * expected[i], actual[i], 1);
  return {errors.worst("pixel", 1e-6, "doubling is exact")};
}

}  // namespace

WorkloadInfo Toy::info() {
  return {.field = "test",
          .description = "doubles each pixel",
          .stages = {"double"},
          .parameters = {{.name = "baseline",
                          .description = "whether serial works",
                          .default_value = "right",
                          .numbers = Numbers::None,
                          .words = {"right", "wrong"}}},
          .sizes = {{"quick", {Parameters{}}}}};
}

Toy::Input Toy::load(const InputRequest& request) {
  Random random(request.seed, 0, 0);
  Input input(side * side);
  for (float& pixel : input) pixel = static_cast<float>(random.uniform(1, 2));
  return input;
}

Checks Toy::check(const Input& /*input*/, const Output& reference, const Output& output) {
  return compare(reference.pixels, 1, output.pixels);
}

Checks Toy::check_alone(const Input& input, const Output& output) { return compare(input, 2, output.pixels); }

}  // namespace reprise::test
