file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(segue_lib STATIC ${sources})
target_compile_options(segue_lib PRIVATE ${SEGUE_WARNINGS})
target_include_directories(segue_lib PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(segue_lib PUBLIC SEGUE_VERSION="${PROJECT_VERSION}")
target_link_libraries(segue_lib PUBLIC segue_proto segue_dependencies)

file(GLOB migrations CONFIGURE_DEPENDS store/migrations/*.sql)
segue_embed(segue_lib migration_files ${migrations})
