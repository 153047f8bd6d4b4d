find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME plugin
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/plugin.py
    ${LLVM_TOOLS_BINARY_DIR}/mlir-opt $<TARGET_FILE:PdlvmPlugin> $<TARGET_FILE:pdlvm::pdlvm>)

# The same PDLL goes through MLIR's own compiler, whose output must work unchanged.
add_custom_command(OUTPUT by-mlir-pdll.h.inc
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/mlir-pdll -x=cpp ${CMAKE_CURRENT_SOURCE_DIR}/natives.pdll -I ${MLIR_INCLUDE_DIRS}
    -o by-mlir-pdll.h.inc
  DEPENDS natives.pdll
  VERBATIM)

add_executable(api EXCLUDE_FROM_ALL Api.cpp by-mlir-pdll.h.inc)
pdlvm_add_patterns(api natives.pdll classes.pdll)
target_include_directories(api SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(api PRIVATE -Wall -Wextra)
add_test(NAME api COMMAND api)
set_tests_properties(api PROPERTIES ENVIRONMENT TSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/races.supp)
