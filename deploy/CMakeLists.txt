# What is installed besides the programs.

install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY balancers monitoring mysql ${PROJECT_SOURCE_DIR}/proto
        DESTINATION ${CMAKE_INSTALL_DATADIR}/segue PATTERN CMakeLists.txt EXCLUDE)

# The units name the prefix, which is known only when installing.
install(CODE "set(bindir \"${CMAKE_INSTALL_BINDIR}\")")
install(SCRIPT systemd/install.cmake)
