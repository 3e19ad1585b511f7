find_package(FastFloat REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)

pilot_layer(runtime)
target_link_libraries(pilot_runtime PUBLIC pilot_lang PRIVATE Eigen3::Eigen TBB::tbb)
target_link_libraries(pilot_runtime PRIVATE $<BUILD_INTERFACE:FastFloat::fast_float>
                                            ${UTF8PROC_LIBRARY})
# Packing a few actions into one vector puts shuffles into the recurrence.
set_source_files_properties(infer/sweep.cpp PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)
