# At install time: copies the shared libraries of `program` beside it, with their licences.
set(licences ${CMAKE_INSTALL_PREFIX}/share/doc/reprise/licenses)

# The host's own C and C++ runtimes and driver must serve.
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${program} RESOLVED_DEPENDENCIES_VAR libraries CONFLICTING_DEPENDENCIES_PREFIX twice
  PRE_EXCLUDE_REGEXES "^(ld-linux.*|lib(c|m|dl|rt|pthread|resolv|stdc\\+\\+|gcc_s|cuda|nvidia-.*))\\.so")
foreach(name IN LISTS twice_FILENAMES)
  list(GET twice_${name} 0 library)
  list(APPEND libraries ${library})
endforeach()
file(INSTALL ${libraries} DESTINATION ${CMAKE_INSTALL_PREFIX}/lib/reprise FOLLOW_SYMLINK_CHAIN MESSAGE_NEVER)

# The importer of Nsight Systems needs these two, and a GPU host may lack them. Only `profile --tool nsys` uses the folder.
file(GLOB importer_libraries /usr/lib/${architecture}/libdw.so.1 /usr/lib/${architecture}/libelf.so.1)
file(INSTALL ${importer_libraries} DESTINATION ${CMAKE_INSTALL_PREFIX}/lib/reprise/nsight FOLLOW_SYMLINK_CHAIN MESSAGE_NEVER)
list(APPEND libraries ${importer_libraries})

# These are compiled in.
set(packages libjs-vega libcli11-dev nlohmann-json3-dev libeigen3-dev)
foreach(library IN LISTS libraries)
  cmake_path(GET library FILENAME name)
  execute_process(COMMAND dpkg-query --search */${name} OUTPUT_VARIABLE owner ERROR_QUIET)
  string(REGEX MATCH "^[^:]+" package "${owner}")
  list(APPEND packages ${package})
endforeach()
foreach(package IN LISTS packages)
  if(EXISTS /usr/share/doc/${package}/copyright)
    file(READ /usr/share/doc/${package}/copyright text)
    file(WRITE $ENV{DESTDIR}${licences}/${package} "${text}")
  endif()
endforeach()
file(WRITE $ENV{DESTDIR}${licences}/README [[
The source of reprise is under the BSD 3-Clause licence. These programs link FFTW, which is under the GNU General
Public License, version 2 or later, so this bundle as a whole is under that licence too. Whoever passes it on must
offer the source of reprise and of FFTW. Any of cuFFT and cuBLAS here are under NVIDIA's licence for the CUDA toolkit.
]])
file(CREATE_LINK reprise $ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/bin/hotpants SYMBOLIC)
file(TOUCH $ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/lib/reprise/.bundle)
