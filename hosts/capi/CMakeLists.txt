# Builds the C library and the `pdlvm` command with cargo, and installs them with a CMake package and a pkg-config file.
cmake_minimum_required(VERSION 3.21)
cmake_path(SET workspace NORMALIZE ${CMAKE_CURRENT_SOURCE_DIR}/../../)
file(STRINGS ${workspace}Cargo.toml version REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9.]+" version ${version})
project(pdlvm VERSION ${version} LANGUAGES C)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
include(cmake/pdlvmTargets.cmake)

find_program(PDLVM_CARGO cargo HINTS $ENV{HOME}/.cargo/bin REQUIRED)
set(PDLVM_CARGO_TARGET_DIR ${workspace}target CACHE PATH "Where cargo builds")
set(built ${PDLVM_CARGO_TARGET_DIR}/hosts)
set(libraries ${built}/libpdlvm_c.a ${built}/libpdlvm_c${CMAKE_SHARED_LIBRARY_SUFFIX})

# Only cargo knows whether anything has changed, so it always runs.
add_custom_target(pdlvm_cargo ALL
  COMMAND ${PDLVM_CARGO} build --locked --profile hosts --package pdlvm-capi --package pdlvm
    --target-dir ${PDLVM_CARGO_TARGET_DIR}
  BYPRODUCTS ${libraries} ${built}/pdlvm
  WORKING_DIRECTORY ${workspace}
  USES_TERMINAL VERBATIM)
pdlvm_import(${built} ${built} ${PROJECT_SOURCE_DIR}/include GLOBAL)
foreach(target pdlvm::static pdlvm::shared pdlvm::pdlvm)
  add_dependencies(${target} pdlvm_cargo)
endforeach()

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/pdlvm)
configure_package_config_file(cmake/pdlvmConfig.cmake.in pdlvmConfig.cmake INSTALL_DESTINATION ${package}
  PATH_VARS CMAKE_INSTALL_BINDIR CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(pdlvmConfigVersion.cmake COMPATIBILITY SameMinorVersion)
file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(pdlvm.pc.in pdlvm.pc @ONLY)

install(PROGRAMS ${built}/pdlvm TYPE BIN)
install(FILES ${libraries} TYPE LIB)
install(FILES include/pdlvm.h TYPE INCLUDE)
install(FILES ${PROJECT_BINARY_DIR}/pdlvm.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES cmake/pdlvmTargets.cmake ${PROJECT_BINARY_DIR}/pdlvmConfig.cmake ${PROJECT_BINARY_DIR}/pdlvmConfigVersion.cmake
  DESTINATION ${package})
