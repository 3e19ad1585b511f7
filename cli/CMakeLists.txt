find_package(CLI11 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(pilot ${sources})
set_target_properties(pilot PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_definitions(pilot PRIVATE PILOT_VERSION="${PROJECT_VERSION}")
target_link_libraries(pilot PRIVATE pilot_jobs CLI11::CLI11
                                    fmt::fmt TBB::tbb ${CMAKE_DL_LIBS})
target_compile_options(pilot PRIVATE ${PILOT_COLD_CODE})
