// NVTX, which needs no GPU. In a build that lacks its header, these do nothing.
#pragma once

#include <cstdint>

namespace reprise::nvtx {

using String = void*;

bool has_tool();
String register_string(const char* text);
void push(String name, std::uint32_t colour);
void pop();
void name_thread(std::uint32_t id, const char* name);

}  // namespace reprise::nvtx
