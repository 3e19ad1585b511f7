find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 2.10 REQUIRED CONFIG)

set(package ${PROJECT_BINARY_DIR}/python/pilot)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
pybind11_add_module(pilot_python NO_EXTRAS ${sources})
pilot_interface(pilot_python)
set_target_properties(pilot_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})

# Links, so that an edit needs no build.
file(MAKE_DIRECTORY ${package})
file(GLOB files CONFIGURE_DEPENDS pilot/*.py pilot/*.pyi pilot/py.typed)
foreach(file IN LISTS files)
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
endforeach()

# Only the wheel asks for this.
install(TARGETS pilot_python DESTINATION pilot COMPONENT python EXCLUDE_FROM_ALL)
