// What this binary was built from. CMake generates the definitions.
#pragma once

#include <map>
#include <string>

namespace reprise {

struct Revision {
  std::string version;
  std::string commit;  ///< Empty outside a git checkout.
  bool dirty = false;
};

struct Toolchain {
  std::string build_type;
  std::map<std::string, std::string> compilers;
  std::map<std::string, std::string> flags;
};

Revision revision();
Toolchain toolchain();

}  // namespace reprise
