file(GLOB sources CONFIGURE_DEPENDS load/*.c)
segue_executable(segue-load ${sources})
set_target_properties(segue-load PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bench)
