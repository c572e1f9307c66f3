# C code for the protos, generated into the build folder.

find_program(PROTOC protoc REQUIRED)
find_path(WELL_KNOWN_PROTOS google/protobuf/timestamp.proto REQUIRED)

file(GLOB_RECURSE protos CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.proto)
set(all ${protos} google/protobuf/timestamp.proto google/protobuf/field_mask.proto)
list(TRANSFORM all REPLACE "\\.proto$" ".pb-c.c" OUTPUT_VARIABLE sources)
list(TRANSFORM all REPLACE "\\.proto$" ".pb-c.h" OUTPUT_VARIABLE headers)

add_custom_command(OUTPUT ${sources} ${headers} DEPENDS ${protos} VERBATIM
  COMMAND ${PROTOC} -I ${CMAKE_CURRENT_SOURCE_DIR} -I ${WELL_KNOWN_PROTOS} --c_out=. ${all})

add_library(segue_proto STATIC ${sources})
target_include_directories(segue_proto SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(segue_proto PUBLIC segue_dependencies)
