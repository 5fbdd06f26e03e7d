// Every variant of every workload against serial, on parameters drawn from what `reprise list` shows. A new
// workload or parameter is covered with no edit here. REPRISE_TEST_DRAWS sets the number of problems.
#include "harness/fixture.hpp"
#include "support/text.hpp"
#include "tests/support/variants.hpp"

namespace reprise::test {
namespace {

// A size's own parameters stay under their quick values, and the rest within a factor of three of their
// defaults.
Value draw_value(std::mt19937& random, const ParameterSpec& spec, const Parameters& quick) {
  const bool is_size = quick.values.contains(spec.name);
  const Value& usual = is_size ? quick.values.at(spec.name) : spec.default_value;
  const auto* const number = std::get_if<double>(&usual);
  if (!is_size && draw(random, 0, 1) == 0) return usual;
  if (number == nullptr) return spec.words[draw(random, 0, static_cast<int>(spec.words.size()) - 1)];
  const double low = std::max(spec.low, *number / 3);
  const double high = std::min(spec.high, is_size ? *number : 2 * *number + 1);
  if (low >= high) return usual;
  if (spec.numbers == Numbers::Real)
    return std::lerp(low, std::max(low, std::min(high, 2 * *number)), draw(random, 0, 100) / 100.0);
  const int whole = draw(random, static_cast<int>(std::ceil(low)), static_cast<int>(high));
  return std::min<double>(spec.numbers == Numbers::Odd ? whole | 1 : whole, spec.high);
}

Parameters draw_parameters(std::mt19937& random, const std::vector<ParameterSpec>& specs,
                           const Parameters& quick) {
  Parameters parameters;
  for (const ParameterSpec& spec : specs) parameters.values[spec.name] = draw_value(random, spec, quick);
  return parameters;
}

void run_once(Fixture& fixture, const VariantEntry& variant, const Parameters& parameters) {
  if (uses_gpu(variant.info.needs)) gpu::select(0);
  fixture.set_up(variant, parameters);
  fixture.poison_output();
  if (uses_gpu(variant.info.needs) && std::getenv("REPRISE_TEST_NO_POISON") == nullptr) gpu::poison_buffers();
  Stages stages;
  fixture.run(stages);
  stages.collect();
}

class Properties : public ::testing::TestWithParam<std::tuple<std::string, bool>> {
 protected:
  // False if serial refuses the problem, or finds that it has no one answer.
  static bool try_problem(const WorkloadEntry& workload, std::mt19937& random, bool on_gpu) {
    const ScratchFolder folder;
    const InputRequest request{
        draw_parameters(random, workload.info.parameters, workload.info.sizes.at("quick")[0]),
        random(),
        {},
        folder.path()};
    SCOPED_TRACE(to_string(request.parameters) + " seed " + std::to_string(request.seed));
    std::unique_ptr<Fixture> fixture;
    try {
      fixture = workload.load(request);
      run_once(*fixture, registry().variant(workload.name, baseline_variant), request.parameters);
    } catch (const InputError&) {
      return false;
    }
    EXPECT_EQ(first_failure(fixture->check_alone()), "");
    if (fixture->metrics()["ill_posed"].value > 0) return false;
    fixture->save_output(folder.path() / "answer");
    for (const VariantEntry* variant : registry().variants(workload.name)) {
      if (uses_gpu(variant->info.needs) != on_gpu || variant->info.name == baseline_variant) continue;
      Parameters parameters = draw_parameters(random, variant->info.parameters, {});
      if (parameters.values.contains("split")) parameters.values["split"] = draw(random, 0, 10) / 10.0;
      SCOPED_TRACE(variant->info.name + " " + to_string(parameters));
      parameters.values.insert(request.parameters.values.begin(), request.parameters.values.end());
      fixture = workload.load(request);
      try {
        run_once(*fixture, *variant, parameters);
      } catch (const Unavailable& cause) {
        EXPECT_FALSE(variant->info.tuned) << cause.what();
        continue;
      }
      fixture->load_reference(folder.path() / "answer");
      EXPECT_EQ(first_failure(fixture->check_against_reference()), "");
    }
    return true;
  }
};

TEST_P(Properties, HoldOnDrawnParameters) {
  const auto& [name, on_gpu] = GetParam();
  if (on_gpu) SKIP_WITHOUT_GPU();
  const char* const asked = std::getenv("REPRISE_TEST_DRAWS");
  const int wanted = static_cast<int>(parse_number(asked != nullptr ? asked : "").value_or(3));
  int solved = 0;
  for (int seed = 0; solved < wanted && seed < 20 * wanted; ++seed) {
    std::mt19937 random(seed);
    solved += try_problem(registry().workload(name), random, on_gpu) ? 1 : 0;
  }
  EXPECT_EQ(solved, wanted);
}

// Speedups, tables and comparisons pair cases by digest, so it must tell any two problems apart.
TEST(Digests, ChangeWithEveryParameterThatChangesTheProblem) {
  for (const WorkloadEntry* workload : registry().workloads()) {
    Parameters usual = workload->info.sizes.at("quick")[0];
    usual.values.merge(default_values(workload->info.parameters).values);
    // More stamps than fit in the image would all give the one problem.
    if (workload->name == "subtraction") usual.values["stamps_x"] = usual.values["stamps_y"] = 5.0;
    const ScratchFolder folder;
    const auto digest_with = [&](const Parameters& parameters) {
      return workload->load({parameters, 1, {}, folder.path()})->input_digest();
    };
    const std::string usual_digest = digest_with(usual);
    for (const ParameterSpec& spec : workload->info.parameters) {
      if (spec.generator_only || spec.name == "batch") continue;  // A batch's size changes no answer.
      Parameters other = usual;
      Value& value = other.values.at(spec.name);
      if (spec.numbers == Numbers::None) {
        value = value == Value(spec.words.back()) ? spec.words.front() : spec.words.back();
      } else {
        const double number = usual.number(spec.name).value_or(1);
        value = spec.numbers == Numbers::Whole && number >= 8 ? std::floor(number / 4) : number + 2;
      }
      EXPECT_NE(digest_with(other), usual_digest) << workload->name << " " << spec.name;
    }
  }
}

std::vector<std::string> workload_names() {
  std::vector<std::string> names;
  for (const WorkloadEntry* workload : registry().workloads()) names.push_back(workload->name);
  return names;
}

INSTANTIATE_TEST_SUITE_P(Workloads, Properties,
                         ::testing::Combine(::testing::ValuesIn(workload_names()), ::testing::Bool()),
                         [](const auto& test) {
                           return test_name(std::get<0>(test.param)) +
                                  (std::get<1>(test.param) ? "_cuda" : "_cpu");
                         });

}  // namespace
}  // namespace reprise::test
