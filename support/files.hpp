#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace reprise {

using Path = std::filesystem::path;

/// A name such as "mosaic.fits[3]": a file, and the part of it that is meant.
struct FilePart {
  Path file;
  std::string part;  ///< Empty for the whole file.
};

/// A file that really has brackets in its name is taken whole.
FilePart split_file_part(const Path& name);

/// Throws InputError unless `path` is a file that can be read.
void require_readable(const Path& path);

/// Throws InputError unless a file can be created or replaced at `path`.
void require_writable(const Path& path);

/// The same, and a file that is there must be empty or satisfy `is_ours`. `kind` says what that is, as in "a
/// trace".
void require_replaceable(const Path& path, const std::string& kind,
                         const std::function<bool(const Path&)>& is_ours);

/// The first bytes, or as many as there are. Empty if the file cannot be read.
std::string read_start(const Path& path, std::size_t bytes);

/// Whether the first 512 bytes hold a match of a regular expression.
bool starts_like(const Path& path, const std::string& pattern);

/// Creates a folder and its parents. Throws InputError.
void make_folder(const Path& path);

/// Whether two names lead to one file, through links too. The file need not exist.
bool same_file(const Path& first, const Path& second);

/// Throws InputError if the file is unreadable or larger than 256 MiB.
std::string read_text_file(const Path& path);

/// Replaces `path` in one step: a reader, or a crash, sees the old text or the new, never a part.
void write_text_file(const Path& path, std::string_view text);

/// A new, private folder, removed with its contents on destruction.
class ScratchFolder {
 public:
  explicit ScratchFolder(const Path& parent = std::filesystem::temp_directory_path());
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  [[nodiscard]] const Path& path() const { return path_; }

 private:
  Path path_;
};

/// An output that is written under a temporary name beside its destination, and takes its own name only on
/// commit(). Without a commit nothing is left, and an earlier file of that name is untouched.
class StagedFile {
 public:
  explicit StagedFile(const Path& destination);

  /// Where to write. No file exists there yet.
  [[nodiscard]] Path path() const { return folder_.path() / "staged"; }
  [[nodiscard]] const Path& destination() const { return destination_; }
  void write(std::string_view text) const;
  void commit() const;

 private:
  Path destination_;
  Path resolved_;
  ScratchFolder folder_;
};

}  // namespace reprise
