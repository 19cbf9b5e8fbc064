# A user's project in C, with examples/merge.c as its program. It fetches sparsemark from URL, or finds it installed.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES C)

if(URL)
  include(FetchContent)
  FetchContent_Declare(sparsemark GIT_REPOSITORY ${URL} GIT_TAG main)
  FetchContent_MakeAvailable(sparsemark)
else()
  find_package(sparsemark 1.0 REQUIRED COMPONENTS static ${COMPONENTS})
endif()

add_executable(with_shared ${EXAMPLES}/merge.c)
add_executable(with_static ${EXAMPLES}/merge.c)
target_link_libraries(with_shared PRIVATE sparsemark::sparsemark m)
target_link_libraries(with_static PRIVATE sparsemark::static m)
set_target_properties(with_shared PROPERTIES EXPORT_COMPILE_COMMANDS ON)
