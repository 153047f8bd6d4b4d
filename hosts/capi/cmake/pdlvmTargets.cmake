# Makes targets of what cargo has built, in its folder or where it is installed. Further arguments go to `IMPORTED`.
function(pdlvm_import bin lib include)
  add_executable(pdlvm::pdlvm IMPORTED ${ARGN})
  set_target_properties(pdlvm::pdlvm PROPERTIES IMPORTED_LOCATION "${bin}/pdlvm")

  add_library(pdlvm::shared SHARED IMPORTED ${ARGN})
  set_target_properties(pdlvm::shared PROPERTIES
    IMPORTED_LOCATION "${lib}/libpdlvm_c${CMAKE_SHARED_LIBRARY_SUFFIX}" INTERFACE_INCLUDE_DIRECTORIES "${include}")

  add_library(pdlvm::static STATIC IMPORTED ${ARGN})
  set_target_properties(pdlvm::static PROPERTIES
    IMPORTED_LOCATION "${lib}/libpdlvm_c.a" INTERFACE_INCLUDE_DIRECTORIES "${include}")
  target_link_libraries(pdlvm::static INTERFACE pthread m ${CMAKE_DL_LIBS})
  # The archive holds all of each crate, of which a program needs a small part.
  target_link_options(pdlvm::static INTERFACE $<$<PLATFORM_ID:Linux>:LINKER:--gc-sections>)
endfunction()
