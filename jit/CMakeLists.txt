find_package(LLVM 19.1 REQUIRED CONFIG HINTS /usr/lib/llvm-19)
pilot_layer(jit)
target_compile_options(pilot_jit PRIVATE ${PILOT_COLD_CODE})
target_include_directories(pilot_jit SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
# Static, since loading the shared libLLVM would take longer than most commands do.
llvm_map_components_to_libnames(llvm_libraries OrcJIT nativecodegen)
target_link_libraries(pilot_jit PUBLIC pilot_lang PRIVATE ${llvm_libraries})
target_link_options(pilot_jit INTERFACE LINKER:--gc-sections,--as-needed)
