file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(pilot_bench_support STATIC ${support})
target_link_libraries(pilot_bench_support PUBLIC pilot_synth fmt::fmt)

# Each source here is one program, bench_NAME.
add_custom_target(benchmarks)
add_dependencies(benchmarks pilot)
file(GLOB programs CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS programs)
  cmake_path(GET source STEM name)
  add_executable(bench_${name} ${source})
  target_link_libraries(bench_${name} PRIVATE pilot_bench_support fmt::fmt TBB::tbb ${CMAKE_DL_LIBS})
  add_dependencies(benchmarks bench_${name})
endforeach()
