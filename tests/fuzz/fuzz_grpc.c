/* Whatever follows HTTP/2's preface, every stream and call is released. */
#include "rpc_rig.h"

static void discard(struct evbuffer *output)
{
    evbuffer_drain(output, evbuffer_get_length(output));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    buf input = {0};
    buf_add(&input, STR("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\4\0\0\0\0\0"));
    buf_add(&input, (str){(const char *)data, size});
    rig_run(&grpc_protocol, buf_str(&input), discard);
    buf_free(&input);
    return 0;
}
