# What a program that links reprise needs too. scripts/lib/packages.sh and environment.yml name the packages.
#
# This build needs all of them. A project that finds an installed reprise needs only those of the targets that it links,
# so there a missing library is no error yet, and REPRISE_MISSING_FOR_<component> lists it.
if(REPRISE_FINDING_INSTALLED)
  set(reprise_need QUIET)
else()
  set(reprise_need REQUIRED)
endif()

# Every library of ours needs these.
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(hwy REQUIRED IMPORTED_TARGET libhwy)

# reprise::pulsar also needs FFTW.
pkg_check_modules(fftw ${reprise_need} IMPORTED_TARGET fftw3f)
if(fftw_FOUND AND NOT TARGET reprise::fftw_openmp)
  find_library(FFTW_OPENMP_LIBRARY fftw3f_omp HINTS ${fftw_LIBDIR})
  if(FFTW_OPENMP_LIBRARY)
    add_library(reprise::fftw_openmp UNKNOWN IMPORTED)
    set_target_properties(reprise::fftw_openmp PROPERTIES IMPORTED_LOCATION ${FFTW_OPENMP_LIBRARY}
      INTERFACE_LINK_LIBRARIES PkgConfig::fftw)
  elseif(NOT REPRISE_FINDING_INSTALLED)
    message(FATAL_ERROR "FFTW was found, but not its OpenMP library, fftw3f_omp")
  endif()
endif()
set(REPRISE_MISSING_FOR_pulsar "")
if(NOT TARGET reprise::fftw_openmp)
  set(REPRISE_MISSING_FOR_pulsar fftw3f)
endif()

if(REPRISE_LIBRARIES_ONLY)
  return()
endif()

# A program with reprise's commands also needs the file formats and the benchmark's libraries.
find_package(BZip2 ${reprise_need})
find_package(ZLIB ${reprise_need})
find_package(benchmark ${reprise_need})
find_package(nlohmann_json ${reprise_need})
pkg_check_modules(cfitsio ${reprise_need} IMPORTED_TARGET cfitsio)
pkg_check_modules(hwloc ${reprise_need} IMPORTED_TARGET hwloc)
pkg_check_modules(tiff ${reprise_need} IMPORTED_TARGET libtiff-4>=4.5)
pkg_check_modules(png ${reprise_need} IMPORTED_TARGET libpng)
pkg_check_modules(jpeg ${reprise_need} IMPORTED_TARGET libjpeg)
pkg_check_modules(webp ${reprise_need} IMPORTED_TARGET libwebp libwebpdemux)
pkg_check_modules(exif ${reprise_need} IMPORTED_TARGET libexif)
pkg_check_modules(pugixml ${reprise_need} IMPORTED_TARGET pugixml)
pkg_check_modules(xxhash ${reprise_need} IMPORTED_TARGET libxxhash)
set(REPRISE_MISSING_FOR_program ${REPRISE_MISSING_FOR_pulsar})
foreach(reprise_library BZip2 ZLIB benchmark nlohmann_json cfitsio hwloc tiff png jpeg webp exif pugixml xxhash)
  if(NOT ${reprise_library}_FOUND)
    list(APPEND REPRISE_MISSING_FOR_program ${reprise_library})
  endif()
endforeach()
