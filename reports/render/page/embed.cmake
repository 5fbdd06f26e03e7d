# Builds the templates and Vega into the program, so that a copy of it needs no other file.

find_file(VEGA_FILE NAMES vega-parser.min.js vega.min.js REQUIRED
  PATH_SUFFIXES share/javascript/vega lib/node_modules/vega-cli/node_modules/vega/build)
set(vega "/* Vega: copyright University of Washington Interactive Data Lab. D3: copyright Mike Bostock. BSD 3-Clause and ISC licences. */\n")
if(VEGA_FILE MATCHES "vega.min.js$")
  file(READ ${VEGA_FILE} code)
  string(APPEND vega "${code}")
else()
  # Debian's Vega is a file for each module, and they are joined here in order of dependence.
  cmake_path(GET VEGA_FILE PARENT_PATH folder)
  string(APPEND vega "const vegaModules = {};\n")
  foreach(name util canvas time format loader statistics dataflow transforms scale scenegraph view-transforms encode
          expression selection functions runtime view event-selector parser)
    file(READ ${folder}/vega-${name}.min.js code)
    string(REGEX REPLACE "^selection$" "selections" name ${name})
    string(APPEND vega "((exports, module, require) => {${code}\n})(vegaModules['vega-${name}'] = {}, {}, (name) => vegaModules[name]);\n")
  endforeach()
  string(APPEND vega [[
const vega = Object.assign({}, vegaModules['vega-view'], vegaModules['vega-parser'], vegaModules['vega-functions']);
Object.assign(vegaModules['vega-dataflow'].transforms, vegaModules['vega-transforms'], vegaModules['vega-view-transforms'], vegaModules['vega-encode']);
]])
endif()
string(REGEX REPLACE "//# sourceMappingURL[^\n]*" "" vega "${vega}")

set(entries "{\"vega.js\", R\"page(${vega})page\"},\n")
foreach(name charts.js junit.xml layout.js report.css report.html report.tex)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/${name})
  file(READ ${CMAKE_CURRENT_LIST_DIR}/${name} text)
  string(APPEND entries "{\"${name}\", R\"page(${text})page\"},\n")
endforeach()
file(CONFIGURE OUTPUT embedded_page.cpp @ONLY CONTENT [[
#include <map>
#include <string>
namespace reprise {
std::string_view embedded_page_file(const std::string& name) {
  static const std::map<std::string, const char*> files{@entries@};
  return files.at(name);
}
}
]])
