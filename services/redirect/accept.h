#pragma once

#include "base/str.h"

/* Whether an Accept header names JSON, and ranks it above HTML. Of equals, the first counts. */
bool accept_prefers_json(str accept);
