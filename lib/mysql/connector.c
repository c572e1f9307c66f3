#include "mysql/connector.h"

#include <openssl/x509.h>
#include <pthread.h>

static void init_library(void)
{
    CHECK(mysql_library_init(0, NULL, NULL) == 0);
}

void db_connector_init(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, init_library);
}

#ifdef LIBMARIADB

/* Without verification this client falls back to plain text, so the session checks afterwards. */
static void set_tls_mode(MYSQL *handle, const db_config *config)
{
    mysql_options(handle, MYSQL_OPT_SSL_ENFORCE, &(my_bool){(my_bool)(config->tls != DB_TLS_OFF)});
    mysql_options(handle, MYSQL_OPT_SSL_VERIFY_SERVER_CERT,
                  &(my_bool){(my_bool)(config->tls == DB_TLS_VERIFY)});
}

int db_connector_socket(MYSQL *handle)
{
    return mysql_get_socket(handle);
}

#else

static void set_tls_mode(MYSQL *handle, const db_config *config)
{
    const unsigned modes[] = {
        [DB_TLS_OFF] = SSL_MODE_DISABLED,
        [DB_TLS_REQUIRED] = config->ca_file ? SSL_MODE_VERIFY_CA : SSL_MODE_REQUIRED,
        [DB_TLS_VERIFY] = SSL_MODE_VERIFY_IDENTITY,
    };
    mysql_options(handle, MYSQL_OPT_SSL_MODE, &modes[config->tls]);
    if (config->tls == DB_TLS_VERIFY && !config->ca_file) {
        mysql_options(handle, MYSQL_OPT_SSL_CAPATH, X509_get_default_cert_dir());
    }
    /* caching_sha2_password needs it where there is no TLS. */
    mysql_options(handle, MYSQL_OPT_GET_SERVER_PUBLIC_KEY, &(bool){true});
}

int db_connector_socket(MYSQL *handle)
{
    return handle->net.fd;
}

#endif

MYSQL *db_connector_new(const db_config *config, unsigned connect_timeout, unsigned timeout)
{
    MYSQL *handle = mysql_init(NULL);
    CHECK(handle != NULL);
    /* Otherwise "localhost" means a Unix socket, whatever the port. */
    mysql_options(handle, MYSQL_OPT_PROTOCOL, &(unsigned){MYSQL_PROTOCOL_TCP});
    mysql_options(handle, MYSQL_OPT_LOCAL_INFILE, &(unsigned){0});
    mysql_options(handle, MYSQL_SET_CHARSET_NAME, "utf8mb4");
    mysql_options(handle, MYSQL_OPT_CONNECT_TIMEOUT, &connect_timeout);
    if (timeout) {
        mysql_options(handle, MYSQL_OPT_READ_TIMEOUT, &timeout);
        mysql_options(handle, MYSQL_OPT_WRITE_TIMEOUT, &timeout);
    }
    if (config->tls != DB_TLS_OFF && config->ca_file) {
        mysql_options(handle, MYSQL_OPT_SSL_CA, config->ca_file);
    }
    set_tls_mode(handle, config);
    return handle;
}
