"""Frames built by hand, for what a well-behaved client would never send."""

import struct
from collections import namedtuple

from harness import protos

MIB = 1 << 20
MAX_MESSAGE = 16 * MIB

DATA, HEADERS, RST_STREAM, SETTINGS, PING, GOAWAY = 0, 1, 3, 4, 6, 7
END_STREAM, END_HEADERS = 1, 4
MAX_HTTP2_FRAME = 16384

Http2Frame = namedtuple("Http2Frame", "kind flags stream payload")


def encode(name, **fields):
    return protos.message(name)(**fields).SerializeToString()


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def bytes_field(number, content):
    return varint(number << 3 | 2) + varint(len(content)) + content


def with_length(message):
    return struct.pack(">I", len(message)) + message


def tcp_call(method, body=b"", id=1, **fields):
    return with_length(
        encode("Request", id=id, method=protos.methods()[method], body=body, **fields)
    )


def http2_frame(kind, flags=0, stream=0, payload=b""):
    return struct.pack(">I", len(payload))[1:] + struct.pack(">BBI", kind, flags, stream) + payload


PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + http2_frame(SETTINGS)


def _hpack_string(text):
    size = len(text)
    return (bytes([size]) if size < 127 else b"\x7f" + varint(size - 127)) + text.encode()


def grpc_headers(stream, path, extra=None):
    fields = {":method": "POST", ":scheme": "http", ":authority": "segue", ":path": path}
    fields |= {"content-type": "application/grpc", **(extra or {})}
    block = b"".join(b"\0" + _hpack_string(k) + _hpack_string(v) for k, v in fields.items())
    return http2_frame(HEADERS, END_HEADERS, stream, block)


def grpc_data(stream, data, end=True, piece=MAX_HTTP2_FRAME):
    frames = [http2_frame(DATA, 0, stream, data[i:][:piece]) for i in range(0, len(data), piece)]
    return b"".join(frames) + (http2_frame(DATA, END_STREAM, stream) if end else b"")


def grpc_call(stream, method, message=b"", extra=None):
    headers = grpc_headers(stream, protos.methods()[method], extra)
    return headers + grpc_data(stream, b"\0" + with_length(message))


def http2_frames(connection):
    """What the server sends, until it closes."""
    with connection.makefile("rb") as source:
        while head := source.read(9):
            size = int.from_bytes(head[:3], "big")
            yield Http2Frame(*struct.unpack(">BBI", head[3:]), source.read(size))


def read_to_end(connection):
    with connection.makefile("rb") as source:
        return source.read()


def send_until_blocked(connection, data, limit):
    """Sends `data` over and over without reading, and returns how many bytes the server took."""
    sent, patience = 0, connection.gettimeout()
    connection.settimeout(0.5)
    try:
        while sent < limit:
            sent += connection.send(data[sent % len(data) :])
    except (TimeoutError, ConnectionError):
        pass
    connection.settimeout(patience)
    return sent
