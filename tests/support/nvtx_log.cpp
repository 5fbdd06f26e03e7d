// An NVTX injection library, as a profiler has. It writes what it is told to the file that REPRISE_NVTX_LOG
// names: "domain NAME", "thread NAME", "push THREAD COLOUR NAME" and "pop THREAD".
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>
#include <unistd.h>

#include <cstdlib>
#include <deque>
#include <fstream>
#include <mutex>
#include <string>

namespace {

std::mutex mutex;
std::deque<std::string> strings;

void log(const std::string& line) {
  const std::scoped_lock lock(mutex);
  if (const char* const file = std::getenv("REPRISE_NVTX_LOG"))
    std::ofstream(file, std::ios::app) << line + '\n';
}

template <class Handle>
Handle keep(const char* text) {
  const std::scoped_lock lock(mutex);
  return reinterpret_cast<Handle>(&strings.emplace_back(text));
}

nvtxStringHandle_t register_string(nvtxDomainHandle_t /*domain*/, const char* text) {
  return keep<nvtxStringHandle_t>(text);
}

// Libraries have domains of their own.
bool is_ours(nvtxDomainHandle_t domain) {
  return domain != nullptr && *reinterpret_cast<std::string*>(domain) == "reprise";
}

nvtxDomainHandle_t create_domain(const char* name) {
  log(std::string("domain ") + name);
  return keep<nvtxDomainHandle_t>(name);
}

int push(nvtxDomainHandle_t domain, const nvtxEventAttributes_t* range) {
  if (!is_ours(domain)) return 0;
  const bool is_registered = range->messageType == NVTX_MESSAGE_TYPE_REGISTERED;
  log("push " + std::to_string(gettid()) + ' ' +
      (range->colorType == NVTX_COLOR_ARGB ? std::to_string(range->color) : "none") + ' ' +
      (is_registered ? *reinterpret_cast<std::string*>(range->message.registered) : "unregistered"));
  return 0;
}

int pop(nvtxDomainHandle_t domain) {
  if (is_ours(domain)) log("pop " + std::to_string(gettid()));
  return 0;
}

void name_thread(std::uint32_t /*id*/, const char* name) { log(std::string("thread ") + name); }

void name_stream(void* /*stream*/, const char* name) { log(std::string("stream ") + name); }

}  // namespace

extern "C" int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table) {
  const auto* const callbacks = static_cast<const NvtxExportTableCallbacks*>(get_table(NVTX_ETID_CALLBACKS));
  const auto attach = [&](NvtxCallbackModule module, int id, auto* function) {
    NvtxFunctionTable table = nullptr;
    unsigned size = 0;
    callbacks->GetModuleFunctionTable(module, &table, &size);
    *table[id] = reinterpret_cast<NvtxFunctionPointer>(function);
  };
  attach(NVTX_CB_MODULE_CORE, NVTX_CBID_CORE_NameOsThreadA, name_thread);
  attach(NVTX_CB_MODULE_CUDART, NVTX_CBID_CUDART_NameCudaStreamA, name_stream);
  attach(NVTX_CB_MODULE_CORE2, NVTX_CBID_CORE2_DomainCreateA, create_domain);
  attach(NVTX_CB_MODULE_CORE2, NVTX_CBID_CORE2_DomainRegisterStringA, register_string);
  attach(NVTX_CB_MODULE_CORE2, NVTX_CBID_CORE2_DomainRangePushEx, push);
  attach(NVTX_CB_MODULE_CORE2, NVTX_CBID_CORE2_DomainRangePop, pop);
  return 1;
}
