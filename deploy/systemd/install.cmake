# Installs a unit and an environment file for each service and for the migration.

get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}/" ABSOLUTE)
get_filename_component(bindir "${bindir}" ABSOLUTE BASE_DIR "${prefix}")
if(prefix STREQUAL "/usr")
  set(confdir /etc/segue)
else()
  set(confdir "${prefix}/etc/segue")
endif()
file(READ "${CMAKE_CURRENT_LIST_DIR}/sandbox.conf" sandbox)
string(STRIP "${sandbox}" sandbox)

foreach(name idgen writer redirect migrate)
  set(template service.in)
  if(name STREQUAL "migrate")
    set(template migrate.in)
  endif()
  set(unit "$ENV{DESTDIR}${prefix}/lib/systemd/system/segue-${name}.service")
  message(STATUS "Installing: ${unit}")
  configure_file("${CMAKE_CURRENT_LIST_DIR}/${template}" "${unit}" @ONLY NO_SOURCE_PERMISSIONS)

  # These come to hold the operator's secrets: never replace one, and let only root read it.
  if(NOT EXISTS "$ENV{DESTDIR}${confdir}/${name}.env")
    file(INSTALL "${CMAKE_CURRENT_LIST_DIR}/${name}.env" DESTINATION "${confdir}"
         FILE_PERMISSIONS OWNER_READ OWNER_WRITE)
  endif()
endforeach()
