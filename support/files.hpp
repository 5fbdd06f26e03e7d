#pragma once

#include <cerrno>
#include <filesystem>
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

/// Throws an InputError such as "a.fits: cannot be read: Permission denied".
[[noreturn]] void throw_file_error(const Path& path, std::string_view action,
                                   std::error_code cause = {errno, std::generic_category()});

/// Throws InputError unless `path` is a file that can be read.
void require_readable(const Path& path);

/// The first bytes, or as many as there are. Empty if the file cannot be read.
std::string read_start(const Path& path, std::size_t bytes);

/// Whether the first 512 bytes hold a match of a regular expression.
bool starts_like(const Path& path, const std::string& pattern);

/// Creates a folder and its parents. Throws InputError.
void make_folder(const Path& path);

/// The absolute name of the file that `path` leads to, which need not exist. It stops at the name of an open
/// descriptor. Throws InputError.
Path follow_links(const Path& path);

/// Whether a name that follow_links() gave stands for one of this process's descriptors.
bool is_descriptor_name(const Path& followed);

/// Throws InputError if the file is unreadable or larger than the limit.
std::string read_text_file(const Path& path, std::uintmax_t limit_mib = 256);

/// Writes through a StagedFile, so a reader, or a crash, sees the old text or the new, and never a part.
void write_text_file(const Path& path, std::string_view text);

}  // namespace reprise
