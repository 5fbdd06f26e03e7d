// Formats that scanners, microscopes and phones write, but that are not read.
#pragma once

#include "support/files.hpp"

namespace reprise {

constexpr const char* camera_raw_endings =
    ".dng .cr2 .cr3 .nef .nrw .arw .sr2 .orf .raf .rw2 .pef .srw .3fr .iiq";

constexpr const char* with_bio_formats = "convert it with Bio-Formats, as in `bfconvert FILE out.ome.tif`";
constexpr const char* with_ffmpeg =
    "convert it to pictures with FFmpeg, as in `ffmpeg -i FILE frames/%05d.png`";

/// If the file or folder is in one of them, throws an InputError that names the format and a way to convert
/// it.
void refuse_other_format(const Path& path);

/// The same for FITS and .npy, which are read as volumes but not as pictures.
void refuse_array_format(const Path& path);

}  // namespace reprise
