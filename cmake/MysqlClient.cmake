# The MySQL client library: the system's (MariaDB's on Debian), or the one under SEGUE_MYSQL_PREFIX.

set(SEGUE_MYSQL_PREFIX "" CACHE PATH "Where another libmysqlclient, such as Oracle's, is installed")

if(SEGUE_MYSQL_PREFIX)
  # Not through pkg-config, which would take every other library from that prefix too.
  find_path(MYSQL_HEADERS mysql.h PATHS ${SEGUE_MYSQL_PREFIX}/include PATH_SUFFIXES mysql
            NO_DEFAULT_PATH REQUIRED)
  find_library(MYSQL_LIBRARY mysqlclient PATHS ${SEGUE_MYSQL_PREFIX} PATH_SUFFIXES lib lib64
               NO_DEFAULT_PATH REQUIRED)
  target_include_directories(segue_dependencies SYSTEM INTERFACE ${MYSQL_HEADERS})
  # It may come with a newer OpenSSL and libstdc++. An RPATH, unlike a RUNPATH, makes every other
  # library load those too, in place of the system's.
  get_filename_component(folder ${MYSQL_LIBRARY} DIRECTORY)
  target_link_options(segue_dependencies INTERFACE
    LINKER:--allow-shlib-undefined,--disable-new-dtags,-rpath,${folder})
  target_link_libraries(segue_dependencies INTERFACE -L${folder} -lmysqlclient)
else()
  pkg_check_modules(MYSQL REQUIRED IMPORTED_TARGET mysqlclient)
  target_link_libraries(segue_dependencies INTERFACE PkgConfig::MYSQL)
endif()
