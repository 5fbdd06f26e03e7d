#include "support/staged_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <vector>

#include "reprise/errors.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

bool write_all(const FileDescriptor& file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(file.number(), bytes.data(), bytes.size());
    if (count < 0) return false;
    bytes.remove_prefix(count);
  }
  return file.is_open();
}

// A descriptor that closes on exec is one of our own, and not one that the caller passed.
bool was_passed_for_writing(int descriptor) {
  return fcntl(descriptor, F_GETFD) == 0 && (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY;
}

}  // namespace

Destination::Destination(const Path& name) : file(follow_links(name == "-" ? "/dev/stdout" : name)) {
  if (is_descriptor_name(file)) {
    descriptor = static_cast<int>(std::clamp(parse_number(file.filename().string()).value_or(-1), -1.0, 1e9));
    is_stream = true;
    if (!was_passed_for_writing(*descriptor)) throw InputError(name.string() + ": is not open for writing");
    return;
  }
  std::error_code missing;
  const std::filesystem::file_status status = std::filesystem::status(file, missing);
  is_stream = is_fifo(status) || is_character_file(status);
  if (exists(status)) {
    if (!is_stream && !is_regular_file(status))
      throw InputError(name.string() + ": exists and is not a regular file");
    if (access(file.c_str(), W_OK) != 0) throw_file_error(name, "be written");
  }
  if (!is_stream && access((file.parent_path() / ".").c_str(), W_OK | X_OK) != 0)
    throw_file_error(name, "be written");
}

StagedFile::StagedFile(const Path& destination)
    : name_(destination),
      destination_(destination),
      folder_(destination_.is_stream ? temporary_folder() : destination_.file.parent_path()) {}

void StagedFile::write(std::string_view text) const {
  const FileDescriptor file(open(path().c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!write_all(file, text) || fsync(file.number()) != 0) throw_file_error(name_, "be written");
}

void StagedFile::take(const Path& file) const {
  std::error_code error;
  std::filesystem::rename(file, path(), error);
  if (error == std::errc::cross_device_link) std::filesystem::copy_file(file, path(), error);
  if (error) throw_file_error(name_, "be written", error);
}

void StagedFile::commit() const {
  if (destination_.is_stream) {
    copy_to_stream();
    return;
  }
  take_permissions();
  if (std::rename(path().c_str(), destination_.file.c_str()) != 0) throw_file_error(name_, "be written");
}

// Opening /dev/stdout by its name would start again at the beginning of a file that the shell appends to.
void StagedFile::copy_to_stream() const {
  static_cast<void>(std::fflush(stdout));
  const FileDescriptor stream(destination_.descriptor
                                  ? fcntl(*destination_.descriptor, F_DUPFD_CLOEXEC, 0)
                                  : open(destination_.file.c_str(), O_WRONLY | O_CLOEXEC));
  if (!stream.is_open()) throw_file_error(name_, "be written");
  std::ifstream staged(path(), std::ios::binary);
  std::vector<char> block(std::size_t{1} << 20U);
  while (staged.read(block.data(), std::ssize(block)) || staged.gcount() > 0) {
    if (!write_all(stream, {block.data(), static_cast<std::size_t>(staged.gcount())}))
      throw_file_error(name_, "be written");
  }
}

// Each step may fail on a file system that has no such thing, and there it has nothing to protect.
void StagedFile::take_permissions() const {
  constexpr const char* access_list = "system.posix_acl_access";
  const Path staged = path();
  struct stat earlier{};
  if (stat(destination_.file.c_str(), &earlier) != 0) return;
  const bool has_its_group = chown(staged.c_str(), earlier.st_uid, earlier.st_gid) == 0 ||
                             chown(staged.c_str(), static_cast<uid_t>(-1), earlier.st_gid) == 0;
  std::vector<char> list(std::size_t{1} << 16U);
  if (const ssize_t size = getxattr(destination_.file.c_str(), access_list, list.data(), list.size());
      size > 0) {
    setxattr(staged.c_str(), access_list, list.data(), size, 0);
  } else {
    removexattr(staged.c_str(), access_list);
  }
  // Another group must not gain what the earlier one was allowed, so it gets what everyone gets.
  const mode_t mode = earlier.st_mode & 0777U;
  chmod(staged.c_str(), has_its_group ? mode : (mode & 0707U) | (mode & 07U) << 3U);
}

void require_writable(const Path& path) {
  // Only a write finds a full disk or a spent quota. The trial is too large for a file system to keep in an
  // inode.
  const StagedFile trial(path);
  if (!(std::ofstream(trial.path()) << std::string(4096, ' ')).flush()) throw_file_error(path, "be written");
}

void write_text_file(const Path& path, std::string_view text) {
  const StagedFile file(path);
  file.write(text);
  file.commit();
}

}  // namespace reprise
