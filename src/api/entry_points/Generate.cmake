# Turns the lists of entry points into files of macro calls, in ${WARPSIM_ENTRY_POINTS}:
#   runtime.inc, driver.inc           WARPSIM_CALL(name) and WARPSIM_PER_THREAD_CALL(name, plain): what libcuda defines
#   runtime_12.inc, runtime_13.inc    WARPSIM_ROUTE(name, definition): where each call of that runtime leads
#   cublas.inc, cublas_routes.inc     the same two for cuBLAS

set(WARPSIM_ENTRY_POINTS ${CMAKE_CURRENT_BINARY_DIR}/entry_points)

function(_warpsim_read_entry_points list lines)
  set(path ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${list}.txt)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(STRINGS ${path} found REGEX "^[_a-z]")
  set(${lines} ${found} PARENT_SCOPE)
endfunction()

function(_warpsim_write_entry_points name)
  list(JOIN ARGN "\n" text)
  file(CONFIGURE OUTPUT ${WARPSIM_ENTRY_POINTS}/${name}.inc CONTENT "${text}\n")
endfunction()

function(_warpsim_write_calls name)
  list(TRANSFORM ARGN REPLACE "^(.+)_pt(sz|ds)$" "WARPSIM_PER_THREAD_CALL(\\0, \\1)" OUTPUT_VARIABLE calls)
  list(TRANSFORM calls REPLACE "^[^(]+$" "WARPSIM_CALL(\\0)")
  _warpsim_write_entry_points(${name} ${calls})
endfunction()

function(_warpsim_generate_entry_points)
  _warpsim_read_entry_points(runtime lines)
  foreach(line ${lines})
    string(REGEX MATCH "^([^ ]+) ?(.*)$" _ "${line}")
    set(name ${CMAKE_MATCH_1})
    set(mark "${CMAKE_MATCH_2}")
    list(APPEND defined ${name})
    set(name_in_12 ${name})
    if(mark STREQUAL "differs")
      string(REPLACE "_ptsz_cuda12" "_cuda12_ptsz" name_in_12 ${name}_cuda12)
      list(APPEND defined ${name_in_12})
    endif()
    if(NOT mark STREQUAL "13")
      list(APPEND routes_12 "WARPSIM_ROUTE(${name}, ${name_in_12})")
    endif()
    if(NOT mark STREQUAL "12")
      list(APPEND routes_13 "WARPSIM_ROUTE(${name}, ${name})")
    endif()
  endforeach()
  _warpsim_write_calls(runtime ${defined})
  _warpsim_write_entry_points(runtime_12 ${routes_12})
  _warpsim_write_entry_points(runtime_13 ${routes_13})

  _warpsim_read_entry_points(driver names)
  _warpsim_write_calls(driver ${names})

  _warpsim_read_entry_points(cublas names)
  _warpsim_write_calls(cublas ${names})
  list(TRANSFORM names REPLACE "^.+$" "WARPSIM_ROUTE(\\0, \\0)")
  _warpsim_write_entry_points(cublas_routes ${names})
endfunction()

_warpsim_generate_entry_points()
