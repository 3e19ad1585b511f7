# The libFuzzer targets: a project of their own, since all that they link must be instrumented.
cmake_minimum_required(VERSION 3.25)
project(pilot_fuzz LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
add_compile_options(-O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS -fno-sanitize-recover=all
                    -fsanitize=fuzzer-no-link,address,undefined)
add_link_options(-fsanitize=fuzzer,address,undefined)
add_subdirectory(../.. pilot EXCLUDE_FROM_ALL)

add_executable(fuzz_parse parse.cpp mutate.cpp)
target_link_libraries(fuzz_parse PRIVATE pilot_lang)

add_executable(fuzz_csv csv.cpp)
target_link_libraries(fuzz_csv PRIVATE pilot_runtime)
