#include "harness/run/program/manifest.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "harness/digest.hpp"
#include "harness/results/checked_json.hpp"
#include "support/suggestion.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

constexpr std::string_view name_characters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";

bool has(const Names& names, const std::string& name) { return std::ranges::count(names, name) > 0; }

template <class Specs>
Names names_in(const Specs& specs) {
  Names names;
  for (const auto& spec : specs) names.push_back(spec.name);
  return names;
}

std::string one_of(const CheckedJson& place, const std::string& typed, const Names& names) {
  std::string name = lower_case(typed);
  if (!has(names, name)) place.reject(fmt::format("there is no '{}'{}", typed, choices(typed, names)));
  return name;
}

// A file, or a folder with those below it. Hidden ones and Python's caches change while the program does not.
void add_tree(Digest& digest, const Path& path) {
  digest.add_file(path);
  if (!fs::is_directory(path)) return;
  std::set<Path> folders;
  for (fs::recursive_directory_iterator entry(path); entry != fs::end(entry); ++entry) {
    const std::string name = entry->path().filename();
    if (name.starts_with('.') || name == "__pycache__") {
      entry.disable_recursion_pending();
    } else if (entry->is_directory()) {
      folders.insert(entry->path());
    }
  }
  for (const Path& folder : folders) digest.add(folder.lexically_relative(path).string()).add_file(folder);
}

Names words_of(const CheckedJson& list) {
  if (!list.is_list())
    list.reject(R"(must be a list of words, such as ["python3", "mine.py"], as no shell will split it)");
  Names words;
  for (const CheckedJson& word : list.elements()) {
    if (words.emplace_back(word.text()).find('\0') != std::string::npos)
      word.reject("holds a null character");
  }
  if (words.empty()) list.reject("is empty");
  return words;
}

// The file that the system will run for this word, when it starts in `folder`.
Path find_executable(const CheckedJson& place, const std::string& word, const Path& folder) {
  const bool is_path = word.find('/') != std::string::npos;
  const char* const search = std::getenv("PATH");  // NOLINT(concurrency-mt-unsafe): nothing sets it.
  for (const std::string& start :
       is_path ? Names{""} : split(search != nullptr ? search : "/bin:/usr/bin", ":")) {
    std::error_code unreachable;
    if (Path file = folder / start / word;
        fs::is_regular_file(file, unreachable) && access(file.c_str(), X_OK) == 0)
      return file;
  }
  if (word.find(' ') != std::string::npos)
    place.reject(fmt::format("there is no program '{}'; make each word an element of the list", word));
  std::error_code unreachable;
  if (!fs::is_regular_file(folder / word, unreachable))
    place.reject(
        fmt::format("'{}' {}", word, is_path ? "does not exist" : "is not installed, or not on the PATH"));
  place.reject(
      is_path
          ? fmt::format("'{}' may not be executed; use chmod +x, or name its interpreter first", word)
          : fmt::format("'{0}' is not on the PATH; for the file beside the manifest, write './{0}'", word));
}

class ManifestReader {
 public:
  explicit ManifestReader(const Path& file)
      : text_(read_text_file(file, /*limit_mib=*/1)),
        json_(CheckedJson::parse(text_, file)),
        manifest_{.file = fs::absolute(file)} {}

  Manifest read() && {
    json_.allow_keys({"name", "workload", "needs", "command", "description", "resident", "outputs",
                      "algorithm", "parameters", "version", "files"});
    const WorkloadEntry& workload = read_workload();
    manifest_.info = {.name = read_name(),
                      .description = json_.has("description") ? json_.at("description").text() : "",
                      .needs = read_needs(),
                      .parameters = read_parameters(workload)};
    manifest_.is_resident = json_.has("resident") && json_.at("resident").boolean();
    manifest_.command = words_of(json_.at("command"));
    read_outputs(workload.programs, read_placeholders(workload));
    read_algorithm(workload.programs.truth);
    read_version();
    manifest_.digest = digest();
    return std::move(manifest_);
  }

 private:
  const WorkloadEntry& read_workload() {
    Names names;
    for (const WorkloadEntry* workload : registry().workloads()) names.push_back(workload->name);
    const CheckedJson place = json_.at("workload");
    manifest_.workload = one_of(place, place.text(), names);
    const WorkloadEntry& workload = registry().workload(manifest_.workload);
    if (workload.programs.outputs.empty())
      place.reject(workload.name + " has no files for its input and output, so it takes no programs");
    return workload;
  }

  [[nodiscard]] std::string read_name() const {
    const CheckedJson place = json_.at("name");
    std::string name = lower_case(place.text());
    if (name.empty() || name.size() > 64 || name.starts_with('-') ||
        name.find_first_not_of(std::string(name_characters) + ".+") != std::string::npos)
      place.reject("must be up to 64 letters, digits and the signs - _ . +, and not start with a hyphen");
    if (registry().all_variants().contains({manifest_.workload, name}))
      place.reject(fmt::format("{} has a variant named '{}' already", manifest_.workload, name));
    return name;
  }

  [[nodiscard]] Needs read_needs() const {
    Names names;
    for (const Needs needs : {Needs::OneThread, Needs::Threads, Needs::Gpu, Needs::GpuAndThreads})
      names.push_back(to_string(needs));
    const CheckedJson place = json_.at("needs");
    const auto found = std::ranges::find(names, lower_case(place.text()));
    // All are listed, as the nearest to "cpu" would be "gpu".
    if (found == names.end())
      place.reject(
          fmt::format("there is no '{}'; it must be one of {}", place.text(), fmt::join(names, ", ")));
    return static_cast<Needs>(found - names.begin());
  }

  // The names that a placeholder may have, but for the program's own parameters.
  static Names workloads_names(const WorkloadEntry& workload) {
    Names names = names_in(workload.programs.inputs);
    std::ranges::copy(names_in(workload.programs.outputs), std::back_inserter(names));
    std::ranges::copy(names_in(workload.info.parameters), std::back_inserter(names));
    std::ranges::copy(names_in(workload.programs.derived), std::back_inserter(names));
    names.emplace_back("threads");
    return names;
  }

  [[nodiscard]] std::vector<ParameterSpec> read_parameters(const WorkloadEntry& workload) const {
    std::vector<ParameterSpec> specs;
    for (const std::string& name : json_.has("parameters") ? json_.at("parameters").keys() : Names{}) {
      const CheckedJson place = json_.at("parameters").at(name);
      if (name.empty() ||
          name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos)
        place.reject("a name must consist of small letters, digits and underscores");
      if (has(workloads_names(workload), name) || name == multiprocessors_parameter ||
          name == deadline_parameter)
        place.reject("the workload has that name already; give its value with --set");
      if (!place.is_list()) {
        specs.push_back({.name = name,
                         .default_value = place.number(),
                         .numbers = Numbers::Real,
                         .low = -1e15,
                         .high = 1e15});
        continue;
      }
      if (!std::ranges::all_of(place.elements(), &CheckedJson::is_text))
        place.reject(fmt::format("give one number as the default, and sweep it with --set {}=A,B", name));
      const Names words = words_of(place);
      for (const std::string& word : words) {
        if (word.empty() || word != lower_case(word) || word.find_first_of(" ,") != std::string::npos)
          place.reject("each word must be in lower case, with no space or comma");
      }
      specs.push_back(choice(name, "", words));
    }
    return specs;
  }

  // Returns the names that the command uses.
  [[nodiscard]] Names read_placeholders(const WorkloadEntry& workload) const {
    Names known = workloads_names(workload);
    std::ranges::copy(names_in(manifest_.info.parameters), std::back_inserter(known));
    const ProgramInterface& files = workload.programs;
    Names used;
    for (const CheckedJson& word : json_.at("command").elements()) {
      fill_placeholders(word.text(), [&](const std::string& name) {
        if (!has(known, name))
          word.reject(fmt::format("{} has no input, output or parameter '{}'{}", workload.name, name,
                                  choices(name, known)));
        if (has(files.truth.withheld, name))
          word.reject(fmt::format("'{}' is a part of the answer, so no program is told it", name));
        if (manifest_.is_resident &&
            (has(names_in(files.inputs), name) || has(names_in(files.outputs), name)))
          word.reject(
              fmt::format("a resident program is told of '{}' with each job, and not in its command", name));
        return used.emplace_back(name);
      });
    }
    return used;
  }

  void read_outputs(const ProgramInterface& files, const Names& placeholders) {
    const Names all = names_in(files.outputs);
    Names listed;
    if (json_.has("outputs")) {
      const CheckedJson place = json_.at("outputs");
      for (const CheckedJson& element : place.elements())
        listed.push_back(one_of(element, element.text(), all));
      if (listed.empty()) place.reject("is empty");
      for (const std::string& name : all) {
        if (!manifest_.is_resident && has(listed, name) != has(placeholders, name))
          place.reject(fmt::format("it and the command disagree on '{}'; the command alone is enough", name));
      }
    }
    const Names& given = json_.has("outputs") ? listed : (manifest_.is_resident ? all : placeholders);
    std::ranges::copy_if(all, std::back_inserter(manifest_.outputs),
                         [&](const std::string& name) { return has(given, name); });
    if (manifest_.outputs.empty())
      json_.at("command").reject(fmt::format(
          R"(names no output, such as {{{}}}; or, if it takes job after job, add "resident": true)",
          all.front()));
  }

  void read_algorithm(const TruthSpec& truth) {
    if (!json_.has("algorithm")) return;
    const CheckedJson place = json_.at("algorithm");
    manifest_.has_other_algorithm = one_of(place, place.text(), {"same", "other"}) == "other";
    if (!manifest_.has_other_algorithm) return;
    if (truth.output.empty())
      place.reject(manifest_.workload +
                   " has one right answer, which any algorithm must give; leave this key out");
    if (!has(manifest_.outputs, truth.output))
      place.reject(
          fmt::format("another algorithm is judged by the output '{}', which it lacks", truth.output));
  }

  void read_version() {
    if (!json_.has("version")) return;
    const CheckedJson place = json_.at("version");
    if (place.is_list()) {
      manifest_.version_command = words_of(place);
      find_executable(place, manifest_.version_command.front(), manifest_.file.parent_path());
    } else {
      manifest_.version = place.text();
    }
  }

  [[nodiscard]] std::string digest() const {
    const Path folder = manifest_.file.parent_path();
    Digest digest;
    digest.add(text_).add_file(find_executable(json_.at("command"), manifest_.command.front(), folder));
    std::error_code unreachable;
    for (const std::string& word : std::span(manifest_.command).subspan(1)) {
      if (fs::is_regular_file(folder / word, unreachable)) digest.add_file(folder / word);
    }
    if (!json_.has("files")) return digest.hex();
    const CheckedJson place = json_.at("files");
    for (const std::string& name : words_of(place))
      add_tree(digest,
               fs::exists(folder / name, unreachable) ? folder / name : find_executable(place, name, folder));
    return digest.hex();
  }

  std::string text_;
  CheckedJson json_;
  Manifest manifest_;
};

}  // namespace

ProgramRecord Manifest::record() const {
  return {.manifest = file.filename(),
          .clock = is_resident ? Clock::Warm : Clock::Cold,
          .check = has_other_algorithm ? Scrutiny::Truth : Scrutiny::Full,
          .outputs = outputs,
          .version = version,
          .digest = digest};
}

Manifest read_manifest(const Path& file) { return ManifestReader(file).read(); }

const VariantEntry& register_program(const Path& file) {
  const auto manifest = std::make_shared<const Manifest>(read_manifest(file));
  registry().add(VariantEntry{.workload = manifest->workload, .info = manifest->info, .program = manifest});
  return registry().variant(manifest->workload, manifest->info.name);
}

const Manifest* program_of(const CaseKey& key) {
  return registry().variant(key.workload, key.variant).program.get();
}

std::string fill_placeholders(const std::string& word,
                              const std::function<std::string(const std::string& name)>& value_of) {
  std::string filled;
  for (std::size_t at = 0; at < word.size();) {
    const std::size_t braces = word.compare(at, 2, "{{") == 0 ? 2 : 1;
    const std::size_t end =
        word[at] == '{' ? word.find_first_not_of(name_characters, at + braces) : std::string::npos;
    if (end == std::string::npos || end == at + braces || word.compare(end, braces, "}}", braces) != 0) {
      filled += word[at++];
      continue;
    }
    const std::string name = word.substr(at + braces, end - at - braces);
    filled += braces == 2 ? '{' + name + '}' : value_of(name);
    at = end + braces;
  }
  return filled;
}

}  // namespace reprise
