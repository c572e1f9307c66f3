/* All that differs between MariaDB Connector/C and Oracle's libmysqlclient. Private to lib/mysql.
 */
#pragma once

#include <mysql.h>

#include "mysql/config.h"

/* Before the first connection. Safe to repeat. */
void db_connector_init(void);

/* A handle with the URL's options, ready for mysql_real_connect. Times are in seconds; 0 is no
 * bound. */
MYSQL *db_connector_new(const db_config *config, unsigned connect_timeout, unsigned timeout);

int db_connector_socket(MYSQL *handle);
