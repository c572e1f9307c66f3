#include "net/tls.h"

#include <openssl/err.h>
#include <openssl/x509v3.h>

#include "base/core.h"

SSL_CTX *tls_context_new(const char *ca_file)
{
    SSL_CTX *context = SSL_CTX_new(TLS_client_method());
    CHECK(context != NULL);
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
    SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
    SSL_CTX_set_read_ahead(context, 1);
    int loaded = ca_file && *ca_file ? SSL_CTX_load_verify_locations(context, ca_file, NULL)
                                     : SSL_CTX_set_default_verify_paths(context);
    if (!loaded) {
        ERR_clear_error();
        SSL_CTX_free(context);
        return NULL;
    }
    return context;
}

SSL *tls_session_new(SSL_CTX *context, int fd, const char *host)
{
    SSL *session = SSL_new(context);
    CHECK(session != NULL && SSL_set_fd(session, fd));
    if (!X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(session), host)) {
        SSL_set_hostflags(session, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
        CHECK(X509_VERIFY_PARAM_set1_host(SSL_get0_param(session), host, 0));
        SSL_set_tlsext_host_name(session, host);
    }
    SSL_set_connect_state(session);
    return session;
}

const char *tls_problem(const SSL *session)
{
    long verdict = SSL_get_verify_result(session);
    const char *reason = verdict != X509_V_OK ? X509_verify_cert_error_string(verdict)
                                              : ERR_reason_error_string(ERR_peek_error());
    ERR_clear_error();
    return reason ? reason : "the connection was closed";
}
