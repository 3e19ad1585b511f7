find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)
add_subdirectory(report/web)

# What the command line, the C++ library and Python share.
file(GLOB sources CONFIGURE_DEPENDS jobs/*.cpp show/*.cpp report/*.cpp verify/*.cpp system/*.cpp)
add_library(pilot_jobs STATIC ${sources})
target_link_libraries(pilot_jobs PUBLIC pilot_synth nlohmann_json::nlohmann_json
                                 PRIVATE fmt::fmt ZLIB::ZLIB ${UTF8PROC_LIBRARY} ${CMAKE_DL_LIBS})
target_include_directories(pilot_jobs PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/report/web)
target_compile_options(pilot_jobs PRIVATE ${PILOT_COLD_CODE})
# This one runs once a frame.
set_source_files_properties(report/packing.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)

# A library over the jobs. It exports only what the exports.map beside it lists, so that the LLVM
# inside cannot clash with a caller's own.
function(pilot_interface target)
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  target_link_libraries(${target} PRIVATE pilot_jobs fmt::fmt)
  target_link_options(${target} PRIVATE LINKER:--version-script=${exports})
  target_compile_options(${target} PRIVATE ${PILOT_COLD_CODE})
  target_compile_definitions(${target} PRIVATE PILOT_VERSION="${PROJECT_VERSION}")
  set_target_properties(${target} PROPERTIES LINK_DEPENDS ${exports})
endfunction()

add_subdirectory(library)
if(PILOT_PYTHON)
  add_subdirectory(python)
endif()
