# The sources in examples/NAME make one program, generate_NAME, which writes synthetic data.
add_custom_target(examples)
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */generate.cpp)
list(TRANSFORM folders REPLACE "/.*" "")
foreach(name IN LISTS folders)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_executable(generate_${name} ${sources})
  set_target_properties(generate_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_link_libraries(generate_${name} PRIVATE pilot_runtime fmt::fmt)
  add_dependencies(examples generate_${name})
endforeach()

add_executable(learn embed/learn.cpp)
target_link_libraries(learn PRIVATE pilot::pilot)
