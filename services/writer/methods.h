/* Every operation of the writer, with the scope that it needs. */
#pragma once

#include "rpc/call.h"

extern const rpc_method writer_methods[];
extern const size_t writer_method_count;
