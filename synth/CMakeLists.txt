pilot_layer(synth)
target_link_libraries(pilot_synth PUBLIC pilot_runtime pilot_jit PRIVATE Eigen3::Eigen)
# Wide vectors pass only between functions that are inlined.
target_compile_options(pilot_synth PRIVATE -Wno-psabi -fopenmp-simd $<$<CONFIG:Release>:-O2>)
set_source_files_properties(features/values.cpp objective/scorer.cpp search/panel.cpp search/screen.cpp
                            PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
