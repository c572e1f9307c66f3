version: v2
modules:
  - path: proto
lint:
  use:
    - STANDARD
  ignore:
    # gRPC fixes these names.
    - proto/grpc
breaking:
  use:
    - FILE
