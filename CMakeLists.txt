cmake_minimum_required(VERSION 3.25)
project(pilot VERSION 1.0.0 LANGUAGES C CXX
        DESCRIPTION "Learns readable probabilistic policies from demonstrations")

option(PILOT_DEVELOP "Build the tests, examples and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(PILOT_PYTHON "Build the Python package, in the folder python" OFF)
option(PILOT_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# Fused multiply-add would move values across thresholds, and the exported C must agree.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
                    -ffp-contract=off -fno-math-errno -fno-trapping-math
                    -fno-semantic-interposition $<$<BOOL:${PILOT_WERROR}>:-Werror>)

# GCC 12 warns falsely inside std::string (its bug 105329), and `??(` is pilot's own syntax.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-restrict> -Wno-trigraphs)
# A parent project that names no build type would get an engine many times as slow.
add_compile_options("$<$<CONFIG:>:-O3;-DNDEBUG>")
# For code that runs once, not once a frame: it builds in half the time.
set(PILOT_COLD_CODE $<$<NOT:$<CONFIG:Debug>>:-O1>)

find_package(fmt REQUIRED)
find_package(TBB REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)

# A layer is one static library, made of the sources in its folder.
function(pilot_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  add_library(pilot_${name} STATIC ${sources})
  target_include_directories(pilot_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_link_libraries(pilot_${name} PRIVATE fmt::fmt)
endfunction()

add_subdirectory(stdlib)
add_subdirectory(lang)
add_subdirectory(runtime)
add_subdirectory(jit)
add_subdirectory(synth)
add_subdirectory(api)
add_subdirectory(cli)
if(PROJECT_IS_TOP_LEVEL)
  include(cli/install.cmake)
endif()

if(PILOT_DEVELOP)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(benchmarks)
  add_subdirectory(tests)
endif()
