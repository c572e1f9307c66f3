# The MySQL client library.

pkg_check_modules(MYSQL REQUIRED IMPORTED_TARGET mysqlclient)
target_link_libraries(segue_dependencies INTERFACE PkgConfig::MYSQL)
