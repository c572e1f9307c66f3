cmake_minimum_required(VERSION 3.20)
project(segue VERSION 0.1.0 LANGUAGES C)

set(SEGUE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
option(SEGUE_WERROR "Treat compiler warnings as errors" OFF)
option(SEGUE_TESTS "Build the unit tests and the tests' helper programs" OFF)
option(SEGUE_FUZZ "Build the libFuzzer targets (needs clang)" OFF)

include(GNUInstallDirs)
include(cmake/Flags.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

add_subdirectory(proto)
add_subdirectory(lib)
file(GLOB parts CONFIGURE_DEPENDS services/*/CMakeLists.txt cli/CMakeLists.txt
     deploy/CMakeLists.txt)
if(SEGUE_TESTS)
  enable_testing()
  file(GLOB extras CONFIGURE_DEPENDS tests/*/CMakeLists.txt bench/CMakeLists.txt
       examples/CMakeLists.txt)
endif()
foreach(part IN LISTS parts extras)
  get_filename_component(folder ${part} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
