add_library(reprise_support STATIC activity.cpp files.cpp host_array.cpp job_limits.cpp memory_budget.cpp memory_room.cpp numbers.cpp
  outputs.cpp page_cache.cpp parameters.cpp privacy.cpp scratch.cpp staged_file.cpp suggestion.cpp text.cpp text_lines.cpp)
target_link_libraries(reprise_support PUBLIC fmt::fmt)

# Everything links this, so it carries what our headers need, in this tree or another.
target_include_directories(reprise_support PUBLIC
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR};${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:include;include/reprise>")
target_compile_features(reprise_support PUBLIC cxx_std_20)
# A flag, since CMake before 3.25.2 has no cuda_std_20.
target_compile_options(reprise_support INTERFACE "$<$<AND:$<COMPILE_LANGUAGE:CUDA>,$<NOT:$<BOOL:$<TARGET_PROPERTY:CUDA_STANDARD>>>>:-std=c++20>")
target_compile_options(reprise_support PUBLIC "$<$<COMPILE_LANGUAGE:CUDA>:-lineinfo;--expt-relaxed-constexpr>")

reprise_unity(reprise_support support activity.cpp files.cpp host_array.cpp job_limits.cpp memory_budget.cpp memory_room.cpp numbers.cpp
  outputs.cpp page_cache.cpp parameters.cpp privacy.cpp scratch.cpp staged_file.cpp suggestion.cpp text.cpp text_lines.cpp)
