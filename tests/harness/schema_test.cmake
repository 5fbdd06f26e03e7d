# Holds fresh results with every status, and the committed ones, to results/schema.json.
set(folder ${BUILD}/schema-test)
file(REMOVE_RECURSE ${folder})
execute_process(COMMAND ${BUILD}/reprise reproduce subtraction-table-3 minkowski-streams --quick --samples 2 --out ${folder}
                OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${BUILD}/reprise-faulty run toy --timeout 2 --samples 3 --out ${folder}/faults.json OUTPUT_QUIET)
execute_process(COMMAND ${BUILD}/reprise-faulty run toy --variant serial --samples 3 --sustain 0.1 --out ${folder}/sustained.json
                OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)

function(validate file expected)
  execute_process(COMMAND ${JSONSCHEMA} -i ${file} ${ROOT}/results/schema.json RESULT_VARIABLE status ERROR_VARIABLE why)
  if(NOT status EQUAL expected)
    message(SEND_ERROR "${file}: the validator exited with ${status}, not ${expected}\n${why}")
  endif()
endfunction()

file(GLOB_RECURSE committed ${ROOT}/results/*.json)
list(FILTER committed EXCLUDE REGEX "/schema\\.json$")
foreach(file IN LISTS committed ITEMS ${folder}/result.json ${folder}/faults.json ${folder}/sustained.json)
  validate(${file} 0)
endforeach()

# The schema must be able to fail: here, a wrong case keeps its speedup.
file(READ ${folder}/faults.json text)
string(JSON text SET "${text}" cases 0 status "\"wrong\"")
string(JSON text SET "${text}" cases 0 reason "\"on purpose\"")
file(WRITE ${folder}/broken.json "${text}")
validate(${folder}/broken.json 1)
