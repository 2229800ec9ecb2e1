version: v2
plugins:
  - local: [go, tool, protoc-gen-go]
    out: proto
    opt: paths=source_relative
  - local: [go, tool, protoc-gen-go-grpc]
    out: proto
    opt: [paths=source_relative, require_unimplemented_servers=false]
