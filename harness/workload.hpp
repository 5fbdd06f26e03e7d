// All that a workload's file needs of the harness.
#pragma once

#include <concepts>
#include <cstring>
#include <fstream>
#include <optional>
#include <span>

#include "harness/digest.hpp"
#include "harness/job.hpp"
#include "harness/variant.hpp"
#include "support/errors.hpp"

namespace reprise {

/// A typed problem. `Output::fields(visit)` passes each member to `visit`: a plain value, or a vector of
/// them, with no padding. That lets the harness poison, fingerprint and store an output.
///
/// Optional members: `read(input)` and `write(input, output)`, which are timed as stages around every run,
/// for a paper whose times include its files, with `remove_written(input)`, which is not; `metrics`, `series`
/// and `previews`, each of `(input, output)`. An input's `notes` go into each case's.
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

template <WorkloadType W>
class TypedJob final : public Job {
 public:
  explicit TypedJob(const InputRequest& request) : input_(W::load(request)) {}

  [[nodiscard]] std::string input_digest() const override {
    Digest digest;
    W::digest(input_, digest);
    return digest.hex();
  }
  [[nodiscard]] Work work() const override { return W::work(input_); }
  [[nodiscard]] std::vector<std::string> input_notes() const override {
    if constexpr (requires { input_.notes; }) return input_.notes;
    return {};
  }
  void alter_input() override { W::alter(input_); }

  void set_up(const VariantEntry& variant, const Parameters& parameters) override {
    variant_.reset();
    output_ = W::allocate(input_);
    variant_ = make_variant<W>(variant, {input_, output_, parameters});
  }

  void run(Stages& stages) override {
    if constexpr (requires { W::read(input_); }) file_stage(stages, "read", [&] { W::read(input_); });
    variant_->run(input_, output_, stages);
    if constexpr (requires { W::write(input_, output_); })
      file_stage(stages, "write", [&] { W::write(input_, output_); });
  }

  void poison_output() override {
    poison(output_);
    if constexpr (requires { W::remove_written(input_); }) W::remove_written(input_);
  }

  [[nodiscard]] std::string output_digest() override {
    Digest digest;
    output_.fields([&](auto& field) { digest.add_bytes(bytes_of(field)); });
    return digest.hex();
  }

  void save_output(const Path& file) override {
    const StagedFile staged(file);
    std::ofstream stream(staged.path(), std::ios::binary);
    output_.fields([&](auto& field) {
      const auto bytes = bytes_of(field);
      const std::streamsize size = std::ssize(bytes);
      stream.write(reinterpret_cast<const char*>(&size), sizeof size);
      stream.write(reinterpret_cast<const char*>(bytes.data()), size);
    });
    if (!stream.flush()) throw FileFailure(file.string() + ": cannot be written; is its disk full?");
    staged.commit();
  }

  void load_reference(const Path& file) override {
    std::ifstream stream(file, std::ios::binary);
    stream.exceptions(std::ios::failbit | std::ios::badbit);
    reference_ = W::allocate(input_);
    reference_.fields([&]<class Field>(Field& field) {
      std::streamsize size = 0;
      stream.read(reinterpret_cast<char*>(&size), sizeof size);
      if constexpr (!std::is_trivially_copyable_v<Field>)
        field.resize(size / sizeof(typename Field::value_type));
      const auto bytes = bytes_of(field);
      stream.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes));
    });
  }

  [[nodiscard]] Checks check_against_reference() const override {
    return W::check(input_, reference_, output_);
  }
  [[nodiscard]] Checks check_alone() const override { return W::check_alone(input_, output_); }

  [[nodiscard]] Metrics metrics() const override {
    Metrics metrics = variant_->metrics();
    if constexpr (requires { W::metrics(input_, output_); }) metrics.merge(W::metrics(input_, output_));
    return metrics;
  }

  [[nodiscard]] std::vector<Series> series() const override {
    if constexpr (requires { W::series(input_, output_); }) return W::series(input_, output_);
    return {};
  }

  [[nodiscard]] std::vector<Preview> previews() const override {
    if constexpr (requires { W::previews(input_, output_); }) return W::previews(input_, output_);
    return {};
  }

 private:
  template <class Action>
  static void file_stage(Stages& stages, const char* name, Action action) {
    const auto scope = stages.scope(name);
    try {
      action();
    } catch (const InputError& error) {
      throw FileFailure(error.what());
    }
  }

  typename W::Input input_;
  typename W::Output output_;
  typename W::Output reference_;
  std::unique_ptr<Variant<W>> variant_;  // Last, as it may hold pins on the input and output.
};

/// Defining one of these at namespace scope adds the workload to every command.
template <WorkloadType W>
struct RegisterWorkload {
  RegisterWorkload() {
    const auto load = [](const InputRequest& request) -> std::unique_ptr<Job> {
      return std::make_unique<TypedJob<W>>(request);
    };
    registry().add(WorkloadEntry{W::name, W::info(), load, W::generate});
  }
};

}  // namespace reprise
