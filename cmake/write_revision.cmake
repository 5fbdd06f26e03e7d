# Writes the commit being built to OUTPUT, touching it only when it changes.
execute_process(COMMAND git -C ${ROOT} rev-parse --verify --quiet HEAD
                OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
execute_process(COMMAND git -C ${ROOT} status --porcelain --untracked-files=no OUTPUT_VARIABLE changes ERROR_QUIET)
set(dirty false)
if(changes)
  set(dirty true)
endif()
file(CONFIGURE OUTPUT ${OUTPUT} @ONLY CONTENT [[
#include "harness/run/build_info.hpp"
reprise::Revision reprise::revision() { return {"@VERSION@", "@commit@", @dirty@}; }
]])
