file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(pilot_api SHARED ${sources})
add_library(pilot::pilot ALIAS pilot_api)
pilot_interface(pilot_api)
set_target_properties(pilot_api PROPERTIES OUTPUT_NAME pilot EXPORT_NAME pilot
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/api
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_sources(pilot_api PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR}/api
               FILES ${PROJECT_SOURCE_DIR}/api/pilot/pilot.hpp)
target_compile_features(pilot_api PUBLIC cxx_std_17)
