/* Shortens a URL over protobuf/TCP, with nothing but protobuf-c. From the root of the repository,
 * after `make` has generated the messages:
 *
 *     cc -Ibuild/proto examples/shorten_tcp.c build/proto/libsegue_proto.a -lprotobuf-c \
 *         -o build/shorten-tcp
 *     SEGUE_API_KEY=... build/shorten-tcp 127.0.0.1 7071 https://example.com/
 */
#include <arpa/inet.h>
#include <err.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "segue/v1/frame.pb-c.h"
#include "segue/v1/link.pb-c.h"

#define MAX_FRAME (16 << 20)

static int connect_to(const char *host, const char *port)
{
    struct addrinfo *found = NULL;
    int problem = getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (problem) {
        errx(EXIT_FAILURE, "%s: %s", host, gai_strerror(problem));
    }
    int fd = socket(found->ai_family, SOCK_STREAM, 0);
    if (fd < 0 || connect(fd, found->ai_addr, found->ai_addrlen) != 0) {
        err(EXIT_FAILURE, "%s:%s", host, port);
    }
    freeaddrinfo(found);
    return fd;
}

static ProtobufCBinaryData pack(const ProtobufCMessage *message)
{
    uint8_t *bytes = malloc(protobuf_c_message_get_packed_size(message) + 1);
    if (!bytes) {
        err(EXIT_FAILURE, "malloc");
    }
    return (ProtobufCBinaryData){protobuf_c_message_pack(message, bytes), bytes};
}

static void send_request(int fd, const Segue__V1__Request *request)
{
    ProtobufCBinaryData frame = pack(&request->base);
    uint32_t length = htonl((uint32_t)frame.len);
    if (send(fd, &length, sizeof length, MSG_MORE) != sizeof length ||
        send(fd, frame.data, frame.len, 0) != (ssize_t)frame.len) {
        err(EXIT_FAILURE, "send");
    }
    free(frame.data);
}

/* NULL if the connection ends, or what comes is no Response. */
static Segue__V1__Response *receive_response(int fd)
{
    static uint8_t frame[MAX_FRAME];
    uint32_t length = 0;
    if (recv(fd, &length, sizeof length, MSG_WAITALL) != sizeof length) {
        return NULL;
    }
    length = ntohl(length);
    if (length > MAX_FRAME || recv(fd, frame, length, MSG_WAITALL) != length) {
        return NULL;
    }
    return segue__v1__response__unpack(NULL, length, frame);
}

static int print_answer(const Segue__V1__Response *response)
{
    if (response->status != 0) {
        warnx("%s: %s", response->reason, response->message);
        return EXIT_FAILURE;
    }
    Segue__V1__ShortenResponse *answer =
        segue__v1__shorten_response__unpack(NULL, response->body.len, response->body.data);
    if (!answer || !answer->link) {
        errx(EXIT_FAILURE, "the answer holds no link");
    }
    puts(answer->link->short_url);
    segue__v1__shorten_response__free_unpacked(answer, NULL);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    char *key = getenv("SEGUE_API_KEY");
    if (argc != 4 || !key) {
        errx(2, "usage: SEGUE_API_KEY=KEY shorten-tcp HOST PORT URL");
    }
    int fd = connect_to(argv[1], argv[2]);

    Segue__V1__ShortenRequest shorten = SEGUE__V1__SHORTEN_REQUEST__INIT;
    shorten.url = argv[3];
    Segue__V1__Request request = SEGUE__V1__REQUEST__INIT;
    request.id = 1;
    request.method = "/segue.v1.LinkService/Shorten";
    request.token = key;
    request.body = pack(&shorten.base);
    send_request(fd, &request);
    free(request.body.data);

    Segue__V1__Response *response = receive_response(fd);
    if (!response) {
        errx(EXIT_FAILURE, "no answer");
    }
    int result = print_answer(response);
    segue__v1__response__free_unpacked(response, NULL);
    close(fd);
    return result;
}
