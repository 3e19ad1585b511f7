find_package(Catch2 REQUIRED)
find_package(nlohmann_json REQUIRED)
include(Catch)

# Tests spend their time in the product, so optimizing them would only slow the build.
add_compile_options(-O0)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(pilot_test_support OBJECT ${support})
target_link_libraries(pilot_test_support PUBLIC pilot_jobs fmt::fmt TBB::tbb ${CMAKE_DL_LIBS}
  nlohmann_json::nlohmann_json
  $<IF:$<VERSION_LESS:${Catch2_VERSION},3>,Catch2::Catch2,Catch2::Catch2WithMain>)
# Only one file knows these paths, so that moving the checkout recompiles little.
set_source_files_properties(support/testing.cpp PROPERTIES COMPILE_DEFINITIONS
  "PILOT_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";PILOT_BINARY_DIR=\"${PROJECT_BINARY_DIR}\"")

# Each folder with *_test.cpp files is one test program.
file(GLOB all_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.cpp)
list(TRANSFORM all_tests REPLACE "/.*" "" OUTPUT_VARIABLE suites)
list(REMOVE_DUPLICATES suites)
foreach(suite IN LISTS suites)
  file(GLOB sources CONFIGURE_DEPENDS ${suite}/*.cpp)
  add_executable(${suite}_tests ${sources})
  target_link_libraries(${suite}_tests PRIVATE pilot_test_support)
  add_dependencies(${suite}_tests pilot examples)
  # Catch2 2 cannot skip a test, so one that lacks something warns "skipped: …" and returns.
  catch_discover_tests(${suite}_tests TEST_PREFIX "${suite}: "
                       PROPERTIES SKIP_REGULAR_EXPRESSION "skipped:")
endforeach()
target_link_libraries(api_tests PRIVATE pilot::pilot)

# The fuzzers are linked by a project of their own. Here the compiler and clang-tidy check them.
file(GLOB fuzzers CONFIGURE_DEPENDS fuzz/*.cpp)
add_library(fuzzers OBJECT ${fuzzers})
target_link_libraries(fuzzers PRIVATE pilot_runtime fmt::fmt)

# A program written for release 1.0.0, built on that release's header and on today's.
foreach(header IN ITEMS released current)
  add_executable(header_${header} api/1.0.0/program.cpp)
  target_link_libraries(header_${header} PRIVATE pilot::pilot)
  set_target_properties(header_${header} PROPERTIES CXX_STANDARD 17)
  add_test(NAME "api: a program for 1.0.0 works on the ${header} header" COMMAND header_${header})
endforeach()
target_include_directories(header_released BEFORE PRIVATE api/1.0.0)

if(PILOT_PYTHON)
  file(GLOB scripts CONFIGURE_DEPENDS python/test_*.py)
  foreach(script IN LISTS scripts)
    cmake_path(GET script STEM name)
    add_test(NAME "python: ${name}"
             COMMAND ${Python_EXECUTABLE} -B -m pytest -q -p no:cacheprovider ${script})
    set_tests_properties("python: ${name}" PROPERTIES ENVIRONMENT
      "PYTHONPATH=${PROJECT_BINARY_DIR}/python;PILOT_COMMAND=${PROJECT_BINARY_DIR}/pilot")
  endforeach()
endif()

# Debian's own Python is the one that has Debian's selenium.
find_program(PILOT_TEST_PYTHON python3 HINTS /usr/bin)
foreach(part IN ITEMS page timeline)
  add_test(NAME "browser: ${part}" COMMAND ${PILOT_TEST_PYTHON} -B -m pytest -q -p no:cacheprovider
           ${CMAKE_CURRENT_SOURCE_DIR}/browser/${part}_test.py)
  set_tests_properties("browser: ${part}" PROPERTIES
                       ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${PROJECT_BINARY_DIR})
endforeach()
