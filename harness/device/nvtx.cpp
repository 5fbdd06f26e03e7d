#include "harness/device/nvtx.hpp"

#ifdef REPRISE_HAVE_NVTX
#include <nvtx3/nvToolsExt.h>
#endif

namespace reprise::nvtx {

#ifdef REPRISE_HAVE_NVTX
namespace {

// Null if no tool is attached.
nvtxDomainHandle_t domain() {
  static auto* const handle = nvtxDomainCreateA("reprise");
  return handle;
}

}  // namespace

bool has_tool() { return domain() != nullptr; }

String register_string(const char* text) { return nvtxDomainRegisterStringA(domain(), text); }

void push(String name, std::uint32_t colour) {
  nvtxEventAttributes_t range{};
  range.version = NVTX_VERSION;
  range.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
  range.colorType = NVTX_COLOR_ARGB;
  range.color = colour;
  range.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
  range.message.registered = static_cast<nvtxStringHandle_t>(name);
  nvtxDomainRangePushEx(domain(), &range);
}

void pop() { nvtxDomainRangePop(domain()); }

void name_thread(std::uint32_t id, const char* name) { nvtxNameOsThreadA(id, name); }
#else
bool has_tool() { return false; }
String register_string(const char* /*text*/) { return nullptr; }
void push(String /*name*/, std::uint32_t /*colour*/) {}
void pop() {}
void name_thread(std::uint32_t /*id*/, const char* /*name*/) {}
#endif

}  // namespace reprise::nvtx
