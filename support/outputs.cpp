#include "support/outputs.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <mutex>

#include "reprise/errors.hpp"
#include "support/staged_file.hpp"

namespace reprise {
namespace {

// A batch may learn of an input while its jobs are claiming their outputs.
std::mutex inputs_mutex;

// It is equal for all names of one file, whether that file exists yet or not.
std::string identity_of(const Path& path) {
  struct stat about{};
  return stat(path.c_str(), &about) == 0 ? fmt::format("{}:{}", about.st_dev, about.st_ino) : path.string();
}

}  // namespace

void Outputs::protect(const Path& input) {
  std::string identity = identity_of(split_file_part(input).file);
  const std::scoped_lock lock(inputs_mutex);
  inputs_.insert(std::move(identity));
}

Outputs Outputs::for_one_job() const {
  Outputs own;
  own.batch_ = this;
  own.overwrite = overwrite;
  return own;
}

bool Outputs::is_input(const std::string& identity) const {
  const std::scoped_lock lock(inputs_mutex);
  return inputs_.contains(identity) || (batch_ != nullptr && batch_->inputs_.contains(identity));
}

void Outputs::claim(const Path& path, const std::string& kind,
                    const std::function<bool(const Path&)>& is_ours) {
  const Destination destination(path);
  if (destination.file == "/dev/null") return;
  const std::string identity = identity_of(destination.file);
  if (is_input(identity)) throw InputError(path.string() + ": is an input, so it cannot be an output");
  if (!claimed_.insert(identity).second) throw InputError(path.string() + ": is named for two outputs");
  require_writable(path);
  has_standard_output_ = has_standard_output_ || destination.descriptor == STDOUT_FILENO;
  if (destination.is_stream || !std::filesystem::exists(path) || std::filesystem::is_empty(path)) return;
  const bool may_be_an_input = is_input(identity_of(destination.file.parent_path()));
  if ((overwrite && !may_be_an_input) || is_ours(path)) return;
  throw InputError(fmt::format("{}: is not {}{}, so it is left as it is; choose another name{}",
                               path.string(), kind, may_be_an_input ? ", and may be an input" : "",
                               has_overwrite_option && !may_be_an_input ? ", or give --overwrite" : ""));
}

}  // namespace reprise
