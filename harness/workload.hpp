// All that a workload's file needs of the harness.
#pragma once

#include <concepts>
#include <cstring>
#include <fstream>
#include <optional>
#include <span>

#include "harness/digest.hpp"
#include "harness/fixture.hpp"
#include "harness/variant.hpp"
#include "reprise/errors.hpp"
#include "support/activity.hpp"
#include "support/staged_file.hpp"

namespace reprise {

/// A job with all that the benchmark needs to measure it: inputs, checks, and a count of the least work.
/// `Output::fields(visit)` passes each member to `visit`: a plain value, or a vector of them, with no
/// padding. That lets the harness poison, fingerprint and store an output.
template <class W>
concept WorkloadType = requires(const InputRequest& request, typename W::Input& input,
                                typename W::Output& output, Digest& digest) {
  { W::name } -> std::convertible_to<const char*>;
  { W::info() } -> std::same_as<WorkloadInfo>;
  { W::load(request) } -> std::same_as<typename W::Input>;
  { W::generate(request) } -> std::same_as<std::vector<Path>>;
  { W::allocate(input) } -> std::same_as<typename W::Output>;
  { W::work(input) } -> std::same_as<Work>;
  { W::check(input, output, output) } -> std::same_as<Checks>;
  { W::check_alone(input, output) } -> std::same_as<Checks>;
  W::digest(input, digest);
  W::alter(input);
};

/// The value of a hook that a registration leaves out.
template <bool WorkloadHasMemberOfThatName>
constexpr std::nullptr_t omitted_hook() {
  static_assert(!WorkloadHasMemberOfThatName,
                "pass the workload's hooks to RegisterWorkload, as in Hooks<W>{.metrics = W::metrics}");
  return nullptr;
}

/// What a workload may have beyond the concept. It passes these to RegisterWorkload by name, so the compiler
/// catches a misspelt name, a wrong signature, and a member with a hook's name that was not passed.
template <class W>
struct Hooks {
  using Input = typename W::Input;
  using Output = typename W::Output;

  /// What was assumed in reading the input. It goes into the notes of each case.
  std::vector<std::string> (*notes)(const Input&) = omitted_hook<(requires { &W::Input::notes; })>();
  /// For a paper whose times include its files. `read` and `write` are timed as stages around every run.
  /// `remove_written` runs before each, and is not timed.
  void (*read)(Input&) = omitted_hook<(requires { &W::read; })>();
  void (*write)(const Input&, const Output&) = omitted_hook<(requires { &W::write; })>();
  void (*remove_written)(const Input&) = omitted_hook<(requires { &W::remove_written; })>();
  /// If these are given, they replace the two above for the tuned variants, which need not keep to the paper.
  void (*tuned_read)(Input&) = omitted_hook<(requires { &W::tuned_read; })>();
  void (*tuned_write)(const Input&, const Output&) = omitted_hook<(requires { &W::tuned_write; })>();
  /// Figures, curves and pictures of a verified output, for the report.
  Metrics (*metrics)(const Input&, const Output&) = omitted_hook<(requires { &W::metrics; })>();
  std::vector<Series> (*series)(const Input&, const Output&) = omitted_hook<(requires { &W::series; })>();
  std::vector<Preview> (*previews)(const Input&,
                                   const Output&) = omitted_hook<(requires { &W::previews; })>();
  CommandHook command = {};
  /// The input and the output as files, for outside programs and for `generate --answer`.
  ProgramFiles<W> (*program_files)() = nullptr;
};

template <class Field>
std::span<std::byte> bytes_of(Field& field) {
  if constexpr (std::is_trivially_copyable_v<Field>) {
    return std::as_writable_bytes(std::span(&field, 1));
  } else {
    return std::as_writable_bytes(std::span(field));
  }
}

/// Sets every bit, which makes each floating-point element a NaN.
template <class Output>
void poison(Output& output) {
  output.fields([](auto& field) {
    const auto bytes = bytes_of(field);
    if (!bytes.empty()) std::memset(bytes.data(), 0xff, bytes.size());
  });
}

/// The memory of each of the output's fields, as it lies now.
template <class Output>
std::vector<std::span<std::byte>> field_bytes(Output& output) {
  std::vector<std::span<std::byte>> fields;
  output.fields([&](auto& field) { fields.push_back(bytes_of(field)); });
  return fields;
}

/// Throws FileFailure.
template <class Output>
void store_fields(Output& output, const Path& file) {
  const StagedFile staged(file);
  std::ofstream stream(staged.path(), std::ios::binary);
  for (const std::span<std::byte> bytes : field_bytes(output)) {
    const std::streamsize size = std::ssize(bytes);
    stream.write(reinterpret_cast<const char*>(&size), sizeof size);
    stream.write(reinterpret_cast<const char*>(bytes.data()), size);
  }
  if (!stream.flush()) throw FileFailure(file.string() + ": cannot be written; is its disk full?");
  staged.commit();
}

/// Reads what store_fields() wrote into an output that was allocated for the same input.
template <class Output>
void load_fields(const Path& file, Output& output) {
  std::ifstream stream(file, std::ios::binary);
  stream.exceptions(std::ios::failbit | std::ios::badbit);
  output.fields([&]<class Field>(Field& field) {
    std::streamsize size = 0;
    stream.read(reinterpret_cast<char*>(&size), sizeof size);
    if constexpr (!std::is_trivially_copyable_v<Field>)
      field.resize(size / sizeof(typename Field::value_type));
    const auto bytes = bytes_of(field);
    stream.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes));
  });
}

template <WorkloadType W, class Job = W>
class TypedFixture final : public Fixture {
 public:
  TypedFixture(const InputRequest& request, const Hooks<W>& hooks)
      : hooks_(hooks), input_(W::load(request)) {}

  [[nodiscard]] std::string input_digest() const override {
    Digest digest;
    W::digest(input_, digest);
    return digest.hex();
  }
  [[nodiscard]] Work work() const override { return W::work(input_); }
  [[nodiscard]] std::vector<std::string> input_notes() const override {
    return hooks_.notes ? hooks_.notes(input_) : std::vector<std::string>{};
  }
  void alter_input() override { W::alter(input_); }

  void set_up(const VariantEntry& variant, const Parameters& parameters) override {
    variant_.reset();
    output_ = W::allocate(input_);
    variant_ = make_variant<Job>(variant, {input_, output_, parameters});
    is_tuned_ = variant.info.tuned;
  }

  void run(Stages& stages) override {
    const auto read = is_tuned_ && hooks_.tuned_read ? hooks_.tuned_read : hooks_.read;
    const auto write = is_tuned_ && hooks_.tuned_write ? hooks_.tuned_write : hooks_.write;
    if (read) file_stage(stages, "read", Activity::Reading, [&] { read(input_); });
    variant_->run(input_, output_, stages);
    if (write) file_stage(stages, "write", Activity::Writing, [&] { write(input_, output_); });
  }

  [[nodiscard]] std::vector<std::span<std::byte>> output_bytes() override { return field_bytes(output_); }

  void poison_output() override {
    poison(output_);
    if (hooks_.remove_written) hooks_.remove_written(input_);
  }

  [[nodiscard]] std::string output_digest() override {
    Digest digest;
    output_.fields([&](auto& field) { digest.add_bytes(bytes_of(field)); });
    return digest.hex();
  }

  void save_output(const Path& file) override { store_fields(output_, file); }

  void load_reference(const Path& file) override { load_output(file, reference_); }

  [[nodiscard]] Checks check_stored(const Path& file) const override {
    typename W::Output stored;
    load_output(file, stored);
    return W::check(input_, reference_, stored);
  }
  [[nodiscard]] Checks check_against_reference() const override {
    return W::check(input_, reference_, output_);
  }
  [[nodiscard]] Checks check_alone() const override { return W::check_alone(input_, output_); }

  Checks solve_reference(const VariantEntry& baseline, const Parameters& parameters,
                         std::optional<double> perturbation) override {
    if (hooks_.read) hooks_.read(input_);
    if (const auto perturb = hooks_.program_files ? hooks_.program_files().perturb : nullptr;
        perturb && perturbation)
      perturb(input_, *perturbation);
    reference_ = W::allocate(input_);
    Stages unreported;
    make_variant<Job>(baseline, {input_, reference_, parameters})->run(input_, reference_, unreported);
    return W::check_alone(input_, reference_);
  }

  [[nodiscard]] std::unique_ptr<FileExchange> files() const override {
    if (!hooks_.program_files) return nullptr;
    return std::make_unique<TypedFileExchange<W>>(hooks_.program_files(), input_, reference_);
  }

  [[nodiscard]] Metrics metrics() const override {
    Metrics metrics = variant_->metrics();
    if (hooks_.metrics) metrics.merge(hooks_.metrics(input_, output_));
    return metrics;
  }

  [[nodiscard]] std::vector<Series> series() const override {
    return hooks_.series ? hooks_.series(input_, output_) : std::vector<Series>{};
  }

  [[nodiscard]] std::vector<Preview> previews() const override {
    return hooks_.previews ? hooks_.previews(input_, output_) : std::vector<Preview>{};
  }

 private:
  void load_output(const Path& file, typename W::Output& output) const {
    output = W::allocate(input_);
    load_fields(file, output);
  }

  template <class Action>
  static void file_stage(Stages& stages, const char* name, Activity activity, Action action) {
    const ActivityScope booked(activity);
    const auto scope = stages.scope(name);
    try {
      action();
    } catch (const InputError& error) {
      throw FileFailure(error.what());
    }
  }

  Hooks<W> hooks_;
  bool is_tuned_ = false;
  typename W::Input input_;
  typename W::Output output_;
  typename W::Output reference_;
  std::unique_ptr<Solver<Job>> variant_;  // Last, as it may hold pins on the input and output.
};

/// Defining one of these at namespace scope adds the workload to every command. `Job` is the type for which
/// its variants are registered: the workload itself, or the job of an engine, from which the workload
/// derives.
template <WorkloadType W, class Job = W>
struct RegisterWorkload {
  RegisterWorkload() : RegisterWorkload(Hooks<W>{}) {}

  explicit RegisterWorkload(const Hooks<W>& hooks) {
    const auto load = [hooks](const InputRequest& request) -> std::unique_ptr<Fixture> {
      return std::make_unique<TypedFixture<W, Job>>(request, hooks);
    };
    registry().add(
        WorkloadEntry{W::name, W::info(), load, W::generate, &typeid(Job), hooks.command,
                      hooks.program_files ? hooks.program_files().interface() : ProgramInterface{}});
  }
};

}  // namespace reprise
