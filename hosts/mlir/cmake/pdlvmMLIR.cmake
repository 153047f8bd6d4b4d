# The functions of the MLIR host's package. `find_package(MLIR)` must come first.

function(pdlvm_use_mlir_headers target scope)
  target_include_directories(${target} SYSTEM ${scope} ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS})
  target_compile_features(${target} ${scope} cxx_std_17)
  if(NOT LLVM_ENABLE_RTTI)
    target_compile_options(${target} ${scope} $<$<COMPILE_LANGUAGE:CXX>:-fno-rtti>)
  endif()
endfunction()

# A program must have all of MLIR from its shared library or all from its static ones. The first is used if there is one,
# unless MLIR_LINK_MLIR_DYLIB is set and false.
function(pdlvm_use_mlir target scope)
  pdlvm_use_mlir_headers(${target} ${scope})
  if(TARGET MLIR AND (MLIR_LINK_MLIR_DYLIB OR NOT DEFINED MLIR_LINK_MLIR_DYLIB))
    target_link_libraries(${target} ${scope} MLIR $<TARGET_NAME_IF_EXISTS:LLVM>)
  else()
    target_link_libraries(${target} ${scope}
      MLIRAsmParser MLIRIR MLIRInferTypeOpInterface MLIRParser MLIRRewrite MLIRSideEffectInterfaces)
  endif()
endfunction()

# pdlvm_add_patterns(TARGET FILE... [INCLUDE_DIRS FOLDER...])
#
# Compiles each NAME.pdll when TARGET is built, to NAME.h.inc for its sources to include, and links pdlvm::MLIR.
function(pdlvm_add_patterns target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" INCLUDE_DIRS)
  if(NOT given_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "pdlvm_add_patterns(${target}) names no file of patterns")
  endif()
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}.patterns)
  file(MAKE_DIRECTORY ${folder})
  get_directory_property(inherited INCLUDE_DIRECTORIES)
  set(flags)
  foreach(included IN LISTS given_INCLUDE_DIRS inherited MLIR_INCLUDE_DIRS)
    cmake_path(ABSOLUTE_PATH included NORMALIZE)
    list(APPEND flags -I ${included})
  endforeach()

  foreach(patterns IN LISTS given_UNPARSED_ARGUMENTS)
    cmake_path(ABSOLUTE_PATH patterns NORMALIZE)
    cmake_path(GET patterns STEM LAST_ONLY name)
    set(output ${folder}/${name}.h.inc)
    # A `.td` file must be read by the TableGen of the MLIR that it belongs to.
    add_custom_command(OUTPUT ${output}
      COMMAND ${CMAKE_COMMAND} -E env "PATH=${LLVM_TOOLS_BINARY_DIR}:$ENV{PATH}"
        $<TARGET_FILE:pdlvm::pdlvm> compile ${patterns} ${flags} --emit cpp --strip-definitions
        -o ${output} --depfile ${output}.d
      DEPENDS ${patterns} pdlvm::pdlvm
      DEPFILE ${output}.d
      COMMENT "Compiling the patterns of ${name}"
      VERBATIM)
    target_sources(${target} PRIVATE ${output})
  endforeach()
  target_include_directories(${target} PRIVATE ${folder})
  target_link_libraries(${target} PRIVATE pdlvm::MLIR)
endfunction()
