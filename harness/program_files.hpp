// A workload's input and output as files, which is how a program outside the harness takes and gives them.
// docs/programs.md describes such programs.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "harness/results/values.hpp"
#include "harness/workload_info.hpp"

namespace reprise {

/// Files by the names of the inputs or outputs that they hold.
using NamedFiles = std::map<std::string, Path>;

struct FileSpec {
  std::string name;
  std::string description;
  std::string ending = ".npy";
  bool is_generated = false;  ///< The workload's generate() writes these values, or the parameters give them.
};

/// A value that follows from the parameters, in the form that an established program wants.
struct DerivedValue {
  std::string name;
  std::string description;
};

/// The looser check, for a program that uses another algorithm or gives only a part of the answer.
struct TruthSpec {
  std::string output;       ///< The one that is judged. It is empty if the workload has no such check.
  std::string description;  ///< It completes the words "it was checked only for this:".
  /// The parameters that would give the truth away, and that no program is told.
  std::vector<std::string> withheld;
  /// Moves the truth, if another seed alone would leave it where it is.
  void (*vary)(Parameters& parameters, std::uint64_t seed) = nullptr;
};

/// What a manifest may name. A workload that takes no programs has no outputs here.
struct ProgramInterface {
  std::vector<FileSpec> inputs;
  std::vector<FileSpec> outputs;
  std::vector<DerivedValue> derived;
  TruthSpec truth;
};

/// A workload gives this to its Hooks. A function that reads a program's file throws InputError if the file
/// is malformed.
template <class W>
struct ProgramFiles {
  using Input = typename W::Input;
  using Output = typename W::Output;

  struct InputForm {
    FileSpec spec;
    /// It may change the ending of `file`. It throws Unavailable if the format cannot hold this input.
    void (*write)(const Input&, Path& file);
  };
  struct OutputForm {
    FileSpec spec;
    void (*write)(const Input&, const Output&, const Path& file);
    bool (*is_wanted)(const Input&) = [](const Input& /*input*/) { return true; };
  };

  std::vector<InputForm> inputs;
  std::vector<OutputForm> outputs;
  /// Holds the outputs that a program gave, which may be only some, to the baseline's.
  Checks (*check)(const Input&, const Output& reference, const NamedFiles& given) = nullptr;
  /// Changes an altered input by an amount that `share`, a random number from 0 to 1, sets. A workload needs
  /// this if it takes a user's files, or has an input that no seed changes, so that no cache can know the
  /// result.
  void (*perturb)(Input&, double share) = nullptr;
  /// Replaces each "auto" among the parameters by the value that it stands for, and adds the derived values.
  void (*resolve)(const Input&, Parameters&) = nullptr;
  std::vector<DerivedValue> derived;
  TruthSpec truth;
  /// `request` is what the input was generated from.
  Checks (*check_truth)(const InputRequest& request, const Input&, const Output& reference,
                        const Path& given) = nullptr;

  [[nodiscard]] ProgramInterface interface() const {
    ProgramInterface described{.derived = derived, .truth = truth};
    for (const InputForm& input : inputs) described.inputs.push_back(input.spec);
    for (const OutputForm& output : outputs) described.outputs.push_back(output.spec);
    return described;
  }
};

/// ProgramFiles, bound to one input and its reference, with their types hidden.
class FileExchange {
 public:
  FileExchange() = default;
  FileExchange(const FileExchange&) = delete;
  FileExchange& operator=(const FileExchange&) = delete;
  virtual ~FileExchange() = default;

  /// These two write into `folder` under the name's own file name, and return the file.
  [[nodiscard]] virtual Path write_input(const std::string& name, const Path& folder) const = 0;
  [[nodiscard]] virtual Path write_reference(const std::string& name, const Path& folder) const = 0;
  /// The outputs that this problem has.
  [[nodiscard]] virtual std::vector<std::string> wanted_outputs() const = 0;
  [[nodiscard]] virtual Parameters resolved(Parameters parameters) const = 0;
  [[nodiscard]] virtual Checks check(const NamedFiles& given) const = 0;
  [[nodiscard]] virtual Checks check_truth(const InputRequest& request, const Path& given) const = 0;
};

template <class W>
class TypedFileExchange final : public FileExchange {
 public:
  /// `input` and `reference` must outlive it.
  TypedFileExchange(ProgramFiles<W> forms, const typename W::Input& input,
                    const typename W::Output& reference)
      : forms_(std::move(forms)), input_(input), reference_(reference) {}

  [[nodiscard]] Path write_input(const std::string& name, const Path& folder) const override {
    const auto& form = named(forms_.inputs, name);
    Path file = folder / (name + form.spec.ending);
    form.write(input_, file);
    return file;
  }
  [[nodiscard]] Path write_reference(const std::string& name, const Path& folder) const override {
    const auto& form = named(forms_.outputs, name);
    Path file = folder / (name + form.spec.ending);
    form.write(input_, reference_, file);
    return file;
  }
  [[nodiscard]] std::vector<std::string> wanted_outputs() const override {
    std::vector<std::string> names;
    for (const auto& form : forms_.outputs) {
      if (form.is_wanted(input_)) names.push_back(form.spec.name);
    }
    return names;
  }
  [[nodiscard]] Parameters resolved(Parameters parameters) const override {
    if (forms_.resolve) forms_.resolve(input_, parameters);
    return parameters;
  }
  [[nodiscard]] Checks check(const NamedFiles& given) const override {
    return forms_.check(input_, reference_, given);
  }
  [[nodiscard]] Checks check_truth(const InputRequest& request, const Path& given) const override {
    return forms_.check_truth(request, input_, reference_, given);
  }

 private:
  template <class Form>
  static const Form& named(const std::vector<Form>& forms, const std::string& name) {
    for (const Form& form : forms) {
      if (form.spec.name == name) return form;
    }
    throw std::logic_error("the workload has no file named " + name);
  }

  ProgramFiles<W> forms_;
  const typename W::Input& input_;
  const typename W::Output& reference_;
};

}  // namespace reprise
