/* The client's side of TLS, always with the certificate and its name verified. */
#pragma once

#include <openssl/ssl.h>

/* Trusts `ca_file`, or the system's authorities if that is NULL or empty. NULL if the file holds no
 * certificate. Any thread may use it; release with SSL_CTX_free. */
SSL_CTX *tls_context_new(const char *ca_file);

/* A session over the non-blocking `fd` that accepts only a certificate for `host`, a name or an IP
 * address. Its first read or write starts the handshake. Release with SSL_free. */
SSL *tls_session_new(SSL_CTX *context, int fd, const char *host);

/* Why the session's last call failed. */
const char *tls_problem(const SSL *session);
