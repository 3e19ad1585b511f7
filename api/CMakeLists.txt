find_package(nlohmann_json REQUIRED)

# What the command line shares with the library.
file(GLOB sources CONFIGURE_DEPENDS jobs/*.cpp show/*.cpp report/*.cpp verify/*.cpp)
add_library(pilot_jobs STATIC ${sources})
target_link_libraries(pilot_jobs PUBLIC pilot_synth nlohmann_json::nlohmann_json
                                 PRIVATE fmt::fmt ${CMAKE_DL_LIBS})
target_compile_options(pilot_jobs PRIVATE ${PILOT_COLD_CODE})

add_library(pilot_api SHARED pilot.cpp recordings.cpp)
add_library(pilot::pilot ALIAS pilot_api)
set_target_properties(pilot_api PROPERTIES OUTPUT_NAME pilot EXPORT_NAME pilot
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                      LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_sources(pilot_api PUBLIC FILE_SET HEADERS FILES pilot/pilot.hpp)
target_compile_features(pilot_api PUBLIC cxx_std_17)
target_compile_definitions(pilot_api PRIVATE PILOT_VERSION="${PROJECT_VERSION}")
target_link_libraries(pilot_api PRIVATE pilot_synth fmt::fmt)
target_link_options(pilot_api PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
