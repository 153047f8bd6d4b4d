cmake_minimum_required(VERSION 3.21)
project(my-opt LANGUAGES C CXX)

find_package(pdlvm REQUIRED)

add_executable(my-opt my-opt.cpp)
pdlvm_add_patterns(my-opt simplify.pdll)
# These are in MLIR's shared library, if it has one.
if(NOT TARGET MLIR)
  target_link_libraries(my-opt PRIVATE MLIROptLib MLIRArithDialect MLIRFuncDialect)
endif()
