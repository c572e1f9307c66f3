"""Shortens a URL over gRPC. From the root of the repository, with grpcio and protobuf installed:

    mkdir -p build/python
    protoc -Iproto --python_out=build/python proto/segue/v1/link.proto
    SEGUE_API_KEY=... PYTHONPATH=build/python \\
        python3 examples/shorten_grpc.py 127.0.0.1 7081 https://example.com/
"""

import os
import sys

import grpc
from segue.v1 import link_pb2


def main(host: str, port: str, url: str) -> None:
    metadata = [("authorization", f"Bearer {os.environ['SEGUE_API_KEY']}")]
    with grpc.insecure_channel(f"{host}:{port}") as channel:
        # With grpcio-tools' stubs, this is LinkServiceStub(channel).Shorten.
        shorten = channel.unary_unary(
            "/segue.v1.LinkService/Shorten",
            request_serializer=link_pb2.ShortenRequest.SerializeToString,
            response_deserializer=link_pb2.ShortenResponse.FromString,
        )
        try:
            response = shorten(link_pb2.ShortenRequest(url=url), timeout=5, metadata=metadata)
        except grpc.RpcError as error:
            reason = dict(error.trailing_metadata()).get("segue-reason", error.code().name)
            sys.exit(f"{reason}: {error.details()}")
    print(response.link.short_url)


if __name__ == "__main__":
    if len(sys.argv) != 4 or "SEGUE_API_KEY" not in os.environ:
        sys.exit("usage: SEGUE_API_KEY=KEY shorten_grpc.py HOST PORT URL")
    main(*sys.argv[1:])
