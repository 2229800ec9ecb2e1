package rpc

import (
	"path"
	"slices"
	"strings"

	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"bellteam/internal/fault"
	pb "bellteam/proto/bellteam/v1"
)

// CodeNotAllowed is the fault of a call whose method does not allow its principal.
const CodeNotAllowed = "NOT_ALLOWED"

// admit refuses a principal that the method does not allow.
func admit(principal Principal, fullMethod string) error {
	if principal.Kind == "" || !principal.isComplete() {
		return fault.Forbidden(CodeNotAllowed, "%s was called in nobody's name.", path.Base(fullMethod))
	}
	if !slices.Contains(Allowed(fullMethod), string(principal.Kind)) {
		return fault.Forbidden(CodeNotAllowed, "%s is not open to this %s.", path.Base(fullMethod), principal.Kind)
	}
	return nil
}

// Allowed gives the kinds of principal that a method, named as "/package.Service/Method", declares in proto.
func Allowed(fullMethod string) []string {
	service, method := path.Dir(fullMethod)[1:], path.Base(fullMethod)
	if service == grpc_health_v1.Health_ServiceDesc.ServiceName { // It is gRPC's own, and cannot have our option.
		return []string{string(KindDaemon)}
	}
	declared, err := protoregistry.GlobalFiles.FindDescriptorByName(protoreflect.FullName(service + "." + method))
	if err != nil {
		return nil
	}
	return strings.Fields(proto.GetExtension(declared.Options(), pb.E_Allow).(string))
}
