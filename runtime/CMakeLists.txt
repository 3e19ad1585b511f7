pilot_layer(runtime)
target_link_libraries(pilot_runtime PUBLIC pilot_lang PRIVATE Eigen3::Eigen TBB::tbb)
