add_library(reprise_support STATIC files.cpp host_array.cpp numbers.cpp text.cpp text_lines.cpp)
target_link_libraries(reprise_support PUBLIC fmt::fmt)
