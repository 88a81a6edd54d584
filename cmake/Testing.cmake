# The three kinds of test: unit tests of a library, CUDA programs beside their output, and Python tests of the command.
# Each test carries its folder's name as a label, and `ninja LABEL_tests` builds what that folder's tests need.

find_package(GTest REQUIRED)
include(GoogleTest)

set(WARPSIM ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/warpsim)
set(WARPSIM_PROGRAMS ${PROJECT_BINARY_DIR}/programs)
set(WARPSIM_TEST_SECONDS 600)
set(WARPSIM_TEST_ENVIRONMENT
    WARPSIM=${WARPSIM} WARPSIM_PROGRAMS=${WARPSIM_PROGRAMS} PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support
    PYTHONDONTWRITEBYTECODE=1 XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache WARPSIM_SANITIZER=${WARPSIM_SANITIZER})

add_custom_target(tests)
warpsim_precompile(test_headers ${WARPSIM_COMMON_HEADERS} <gtest/gtest.h> <gmock/gmock.h>)
target_link_libraries(test_headers PRIVATE GTest::gmock)
target_compile_options(test_headers PRIVATE -O0)

macro(_warpsim_folder_label)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME label)
  if(NOT TARGET ${label}_tests)
    add_custom_target(${label}_tests)
    add_dependencies(tests ${label}_tests)
  endif()
endmacro()

# warpsim_unit_tests(TARGET...): one GoogleTest program from the folder's .cpp files, linked with the targets.
function(warpsim_unit_tests)
  _warpsim_folder_label()
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${label}_test EXCLUDE_FROM_ALL ${sources})
  set_target_properties(${label}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  target_include_directories(${label}_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_options(${label}_test PRIVATE -O0 -fPIC)
  target_link_libraries(${label}_test PRIVATE ${ARGN} GTest::gmock_main)
  target_precompile_headers(${label}_test REUSE_FROM test_headers)
  set_target_properties(${label}_test PROPERTIES POSITION_INDEPENDENT_CODE OFF) # -fPIC, as the header was compiled
  add_dependencies(${label}_tests ${label}_test)
  gtest_discover_tests(${label}_test TEST_PREFIX ${label}. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       NO_PRETTY_VALUES PROPERTIES LABELS ${label} TIMEOUT ${WARPSIM_TEST_SECONDS})
endfunction()

# warpsim_cuda_programs(SOURCE... [FLAGS FLAG...]): builds each as build/programs/FOLDER/STEM, as a user would.
# Without FLAGS, a first line `// nvcc: FLAG...` gives them.
function(warpsim_cuda_programs)
  cmake_parse_arguments(ARG "" "" "FLAGS" ${ARGN})
  _warpsim_folder_label()
  file(MAKE_DIRECTORY ${WARPSIM_PROGRAMS}/${label})
  foreach(source ${ARG_UNPARSED_ARGUMENTS})
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source STEM stem)
    set(flags ${ARG_FLAGS})
    file(STRINGS ${source} first_line LIMIT_COUNT 1)
    if(NOT flags AND first_line MATCHES "^// nvcc:(.*)")
      separate_arguments(flags UNIX_COMMAND "${CMAKE_MATCH_1}")
    endif()
    set(program ${WARPSIM_PROGRAMS}/${label}/${stem})
    add_custom_command(OUTPUT ${program} DEPENDS ${source} DEPFILE ${program}.d VERBATIM
                       COMMAND ${NVCC} -w ${flags} -I${PROJECT_SOURCE_DIR}/tests/support -MMD -MF ${program}.d
                               -MT ${program} ${source} -o ${program}
                       COMMENT "Building CUDA program ${label}/${stem}")
    add_custom_target(${label}.${stem} DEPENDS ${program})
    add_dependencies(${label}_tests ${label}.${stem})
  endforeach()
endfunction()

# warpsim_test(NAME COMMAND...): any command, in the tests' environment.
function(warpsim_test name)
  _warpsim_folder_label()
  add_test(NAME ${label}.${name} COMMAND ${ARGN})
  set_tests_properties(${label}.${name} PROPERTIES LABELS ${label} TIMEOUT ${WARPSIM_TEST_SECONDS}
                                                   ENVIRONMENT "${WARPSIM_TEST_ENVIRONMENT}")
endfunction()

# warpsim_output_tests(VARIANT SOURCE... UNDER WORD...): `warpsim WORD... PROGRAM` must print STEM.out, which stands
# beside the source and ends in the line `exit STATUS`.
function(warpsim_output_tests variant)
  cmake_parse_arguments(ARG "" "" "UNDER" ${ARGN})
  _warpsim_folder_label()
  foreach(source ${ARG_UNPARSED_ARGUMENTS})
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source STEM stem)
    cmake_path(REPLACE_EXTENSION source .out OUTPUT_VARIABLE expected)
    warpsim_test(${stem}.${variant} sh ${PROJECT_SOURCE_DIR}/tests/support/expect-output ${expected}
                 ${WARPSIM} ${ARG_UNDER} ${WARPSIM_PROGRAMS}/${label}/${stem})
  endforeach()
endfunction()

# warpsim_python_tests(): each test_*.py of the folder, a `unittest` module that imports tests/support/harness.py.
function(warpsim_python_tests)
  file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
  foreach(script ${scripts})
    cmake_path(GET script STEM stem)
    warpsim_test(${stem} ${Python3_EXECUTABLE} -m unittest discover -s ${CMAKE_CURRENT_SOURCE_DIR} -p ${stem}.py)
  endforeach()
endfunction()
