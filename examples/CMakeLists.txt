add_executable(shorten-tcp shorten_tcp.c)
target_compile_options(shorten-tcp PRIVATE ${SEGUE_WARNINGS})
target_link_libraries(shorten-tcp PRIVATE segue_proto)
