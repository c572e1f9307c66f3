/* The web console's files: its page at /, and the rest under /console/. */
#pragma once

#include "http/server.h"

/* Answers a GET or HEAD for one of them. For any other request it returns false and does nothing.
 */
bool console_serve(http_request *request);
