# A project of its own. It takes an installed pilot or, given -DPILOT_GIT=URL, builds one.
cmake_minimum_required(VERSION 3.25)
project(learn LANGUAGES CXX)

if(PILOT_GIT)
  include(FetchContent)
  FetchContent_Declare(pilot GIT_REPOSITORY ${PILOT_GIT} GIT_TAG origin/HEAD)
  FetchContent_MakeAvailable(pilot)
else()
  find_package(pilot 1 REQUIRED)
endif()

add_executable(learn learn.cpp)
target_link_libraries(learn PRIVATE pilot::pilot)
