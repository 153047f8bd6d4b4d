# The MLIR host: the library pdlvm::MLIR, the pass plugin, and the package that `find_package(pdlvm)` finds.
cmake_minimum_required(VERSION 3.21)
project(pdlvm-mlir LANGUAGES C CXX)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
option(PDLVM_BUILD_TESTS "Build the tests of the MLIR host" OFF)

# Debian and Ubuntu keep each version in a folder of its own.
find_package(MLIR REQUIRED CONFIG PATHS /usr/lib/llvm-22 /usr/lib/llvm-21 /usr/lib/llvm-20)
if(LLVM_VERSION_MAJOR LESS 20)
  message(FATAL_ERROR "pdlvm needs MLIR 20 or later, and ${MLIR_DIR} has ${LLVM_VERSION}. Set MLIR_DIR to another.")
endif()

add_subdirectory(../capi capi)
include(GNUInstallDirs)
include(cmake/pdlvmMLIR.cmake)

add_library(PdlvmMLIR STATIC
  lib/Accelerate.cpp lib/Calls.cpp lib/Constants.cpp lib/Drivers.cpp lib/Editing.cpp lib/Patterns.cpp lib/Reading.cpp
  lib/Session.cpp)
add_library(pdlvm::MLIR ALIAS PdlvmMLIR)
# MLIR's headers take longer to compile than all of these files, so they are compiled as one.
set_target_properties(PdlvmMLIR PROPERTIES
  UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 POSITION_INDEPENDENT_CODE ON VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(PdlvmMLIR PUBLIC include)
target_link_libraries(PdlvmMLIR PUBLIC pdlvm::static)
pdlvm_use_mlir(PdlvmMLIR PUBLIC)

# The plugin takes MLIR from the program that loads it, so it links none of MLIR's libraries.
add_library(PdlvmPlugin MODULE plugin/Plugin.cpp $<TARGET_OBJECTS:PdlvmMLIR>)
set_target_properties(PdlvmPlugin PROPERTIES PREFIX "" VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(PdlvmPlugin PRIVATE include)
target_link_libraries(PdlvmPlugin PRIVATE pdlvm::static)
pdlvm_use_mlir_headers(PdlvmPlugin PRIVATE)
if(APPLE)
  target_link_options(PdlvmPlugin PRIVATE LINKER:-undefined,dynamic_lookup)
else()
  target_link_options(PdlvmPlugin PRIVATE LINKER:--exclude-libs,ALL)
endif()

foreach(target PdlvmMLIR PdlvmPlugin)
  target_compile_options(${target} PRIVATE -Wall -Wextra -fno-plt -fno-semantic-interposition)
endforeach()

install(TARGETS PdlvmMLIR PdlvmPlugin ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(DIRECTORY include/pdlvm TYPE INCLUDE)
configure_file(cmake/pdlvmMLIRTargets.cmake.in pdlvmMLIRTargets.cmake @ONLY)
install(FILES cmake/pdlvmMLIR.cmake ${PROJECT_BINARY_DIR}/pdlvmMLIRTargets.cmake
  DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/pdlvm)

if(PDLVM_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
