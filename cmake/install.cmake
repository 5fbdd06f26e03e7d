# Components: `program` and `development` are an ordinary install. A bundle is `program` and `libraries`, and perhaps
# `cuda-libraries` and `tests`.
install(TARGETS reprise DESTINATION bin COMPONENT program)
install(PROGRAMS scripts/slurm DESTINATION bin RENAME reprise-slurm COMPONENT program)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION share/doc/reprise COMPONENT program)
install(DIRECTORY docs results DESTINATION share/doc/reprise COMPONENT program)

get_property(whole GLOBAL PROPERTY REPRISE_INSTALLED_TARGETS)
install(TARGETS ${whole} reprise_datasets reprise_device reprise_fields reprise_formats reprise_generators reprise_harness reprise_reports reprise_results reprise_runner
  reprise_simd reprise_support EXPORT reprise DESTINATION lib COMPONENT development)
install(DIRECTORY include/reprise DESTINATION include COMPONENT development)
include(cmake/installed_headers.cmake)
foreach(header IN LISTS REPRISE_INSTALLED_HEADERS)
  cmake_path(GET header PARENT_PATH folder)
  install(FILES ${header} DESTINATION include/reprise/${folder} COMPONENT development)
endforeach()
install(DIRECTORY examples DESTINATION share/doc/reprise COMPONENT development)
install(EXPORT reprise NAMESPACE reprise:: FILE targets.cmake DESTINATION lib/cmake/reprise COMPONENT development)
include(CMakePackageConfigHelpers)
configure_file(cmake/reprise-config.cmake.in reprise-config.cmake @ONLY)
write_basic_package_version_file(reprise-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/reprise-config.cmake ${PROJECT_BINARY_DIR}/reprise-config-version.cmake
  cmake/linked_libraries.cmake cmake/program.cmake DESTINATION lib/cmake/reprise COMPONENT development)

install(CODE "set(program \"$<TARGET_FILE:reprise>\")\nset(architecture \"${CMAKE_LIBRARY_ARCHITECTURE}\")
include(\"${PROJECT_SOURCE_DIR}/cmake/bundle_libraries.cmake\")"
  COMPONENT libraries EXCLUDE_FROM_ALL)
if(REPRISE_HAVE_CUDA)
  file(GLOB cuda_libraries ${CUDAToolkit_LIBRARY_DIR}/libcufft.so.?? ${CUDAToolkit_LIBRARY_DIR}/libcublas.so.??
    ${CUDAToolkit_LIBRARY_DIR}/libcublasLt.so.??)
  foreach(library IN LISTS cuda_libraries)
    cmake_path(GET library FILENAME name)
    file(REAL_PATH ${library} library)
    install(FILES ${library} DESTINATION lib/reprise RENAME ${name} COMPONENT cuda-libraries EXCLUDE_FROM_ALL)
  endforeach()
endif()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The reprise project")
set(CPACK_PACKAGE_FILE_NAME reprise-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_SOURCE_DIR}/cmake/package_contents.cmake)
set(CPACK_REPRISE_HAVE_CUDA ${REPRISE_HAVE_CUDA})
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
