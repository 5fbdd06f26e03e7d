#include "datasets/formats/other_formats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "reprise/errors.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

using namespace std::string_view_literals;

struct OtherFormat {
  const char* name;
  std::size_t offset;
  std::string_view signature;
  const char* advice;
  const char* endings = "";  // If there are any, the name must have one too, as the signature is weak.
};

constexpr const char* with_magick = "convert it with ImageMagick, as in `magick FILE out.png`";
constexpr const char* with_libheif = "convert it with libheif, as in `heif-convert FILE out.png`";
constexpr const char* with_libavif = "convert it with libavif, as in `avifdec FILE out.png`";
constexpr const char* with_libjxl = "convert it with libjxl, as in `djxl FILE out.png`";
constexpr const char* with_libraw = "convert it to TIFF with LibRaw, as in `dcraw_emu -T FILE`";
constexpr const char* with_openjpeg = "convert it with OpenJPEG, as in `opj_decompress -i FILE -o out.tif`";
constexpr const char* with_dcm2niix =
    "convert a series to NIfTI with `dcm2niix FOLDER`, or one picture with `dcmj2pnm +on2 FILE out.png`";
constexpr const char* with_h5py =
    "convert it in Python, as in `numpy.save('out.npy', h5py.File(FILE)[DATASET])`";
constexpr const char* with_scipy =
    "convert it in Python, as in `numpy.save('out.npy', scipy.io.loadmat(FILE)[NAME])`";
constexpr const char* expand_it = "expand it first";

// The first that fits is named, so the particular comes before the general.
constexpr std::array other_formats{
    OtherFormat{"AVIF", 4, "ftypavi", with_libavif},
    OtherFormat{"AVIF", 4, "ftyp", with_libavif, ".avif"},
    OtherFormat{"HEIC", 4, "ftyphe", with_libheif},
    OtherFormat{"HEIF (HEIC)", 4, "ftypmif1", with_libheif},
    OtherFormat{"HEIF (HEIC)", 4, "ftypmsf1", with_libheif},
    OtherFormat{"a camera's raw file", 4, "ftypcrx", with_libraw},
    OtherFormat{"a camera's raw file", 0, "FUJIFILM", with_libraw},
    OtherFormat{"a camera's raw file", 0, "II", with_libraw, camera_raw_endings},
    OtherFormat{"a camera's raw file", 0, "MM", with_libraw, camera_raw_endings},
    OtherFormat{"MP4 or QuickTime video", 4, "ftyp", with_ffmpeg},
    OtherFormat{"AVI video", 8, "AVI LIST", with_ffmpeg},
    OtherFormat{"JPEG XL", 4, "JXL \r\n", with_libjxl},
    OtherFormat{"JPEG XL", 0, "\xFF\x0A", with_libjxl, ".jxl"},
    OtherFormat{"JPEG 2000", 4, "jP  \r\n", with_openjpeg},
    OtherFormat{"JPEG 2000", 0, "\xFF\x4F\xFF\x51", with_openjpeg},
    OtherFormat{"GIF", 0, "GIF8", with_magick},
    OtherFormat{"Photoshop's PSD", 0, "8BPS", with_magick},
    OtherFormat{"OpenEXR", 0, "\x76\x2F\x31\x01", with_magick},
    OtherFormat{"Radiance HDR", 0, "#?RADIANCE", with_magick},
    OtherFormat{"Radiance HDR", 0, "#?RGBE", with_magick},
    OtherFormat{"Netpbm's PAM", 0, "P7\n", with_magick},
    OtherFormat{"PFM", 0, "PF\n", with_magick},
    OtherFormat{"PFM", 0, "Pf\n", with_magick},
    OtherFormat{"Sun's raster", 0, "\x59\xA6\x6A\x95", with_magick},
    OtherFormat{"PDF", 0, "%PDF-", "convert it with Poppler, as in `pdftoppm -png FILE out`"},
    OtherFormat{"SVG", 0, "<", with_magick, ".svg"},
    OtherFormat{"Targa", 0, "", with_magick, ".tga"},
    OtherFormat{"DICOM", 128, "DICM", with_dcm2niix},
    OtherFormat{"DICOM", 0, "\x08\0"sv, with_dcm2niix, ".dcm .ima"},
    OtherFormat{"HDF5", 0, "\x89HDF", with_h5py},
    OtherFormat{"MATLAB's HDF5", 512, "\x89HDF", with_h5py},
    OtherFormat{"MATLAB's MAT", 0, "MATLAB ", with_scipy},
    OtherFormat{"netCDF", 0, "CDF",
                "convert it in Python, as in `numpy.save('out.npy', xarray.open_dataset(FILE)[NAME])`",
                ".nc .cdf .mnc"},
    OtherFormat{"Zeiss's CZI", 0, "ZISRAWFILE", with_bio_formats},
    OtherFormat{"Nikon's ND2", 0, "\xDA\xCE\xBE\x0A", with_bio_formats},
    OtherFormat{"Leica's LIF", 0, "\x70\0\0\0"sv, with_bio_formats, ".lif"},
    OtherFormat{"Olympus's OIR", 0, "OLYMPUSRAW", with_bio_formats},
    OtherFormat{"Gatan's DigitalMicrograph", 0, "\0\0\0"sv, with_bio_formats, ".dm3 .dm4"},
    OtherFormat{"Amira's mesh", 0, "# AmiraMesh", with_bio_formats},
    OtherFormat{"Xradia's TXM", 0, "\xD0\xCF\x11\xE0", "convert it to TIFF in the scanner's viewer",
                ".txm .txrm"},
    OtherFormat{"Scanco's ISQ", 0, "CTDATA-HEADER", "convert it to TIFF in Fiji, with the BoneJ plugins"},
    OtherFormat{"VTK", 0, "# vtk DataFile", "convert it to NRRD in 3D Slicer"},
    OtherFormat{"NumPy's .npz", 0, "PK\3\4", "convert it to .npy files with `unzip FILE`", ".npz"},
    OtherFormat{"a ZIP archive", 0, "PK\3\4", expand_it},
    OtherFormat{"compressed with bzip2", 0, "BZh", expand_it, ".bz2"},
    OtherFormat{"compressed with xz", 1, "7zXZ", expand_it},
    OtherFormat{"compressed with Zstandard", 0, "\x28\xB5\x2F\xFD", expand_it}};

[[noreturn]] void refuse_as(const Path& path, const char* name, const char* advice) {
  throw InputError(fmt::format("{}: is {}, which is not read; {}", path.string(), name, advice));
}

}  // namespace

void refuse_other_format(const Path& path) {
  for (const char* mark : {".zarray", ".zgroup", "zarr.json"}) {
    if (std::error_code absent; std::filesystem::exists(path / mark, absent))
      refuse_as(path, "Zarr", "convert it in Python, as in `numpy.save('out.npy', zarr.open(FOLDER)[...])`");
  }
  if (std::error_code absent; !std::filesystem::is_regular_file(path, absent)) return;
  const std::string start = read_start(path, 520);
  for (const OtherFormat& format : other_formats) {
    if (start.size() <= format.offset ||
        !std::string_view(start).substr(format.offset).starts_with(format.signature))
      continue;
    const auto endings = split(format.endings, " ");
    if (endings.empty() || std::ranges::count(endings, lower_case(path.extension())) > 0)
      refuse_as(path, format.name, format.advice);
  }
}

void refuse_array_format(const Path& path) {
  const std::string start = read_start(path, 9);
  const auto refuse = [&](const char* name, const char* array) {
    throw InputError(
        fmt::format("{}: is {}, which is not read as a picture; convert it in Python, as in "
                    "`tifffile.imwrite('out.tif', {}(FILE))`",
                    path.string(), name, array));
  };
  if (start == "SIMPLE  =") refuse("FITS", "astropy.io.fits.getdata");
  if (start.starts_with("\x93NUMPY")) refuse("NumPy's .npy", "numpy.load");
}

}  // namespace reprise
