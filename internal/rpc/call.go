// Package rpc is how BellTeam's processes call each other: gRPC on Unix sockets. A request keeps its id
// and its principal through all the calls that it leads to, and a call outlasts a restart of the other side.
//
// A unary call that is cut off is sent again under the same request id. So every method must be
// safe to repeat: one that creates something derives the new id from RequestID.
package rpc

import (
	"context"
	"strconv"

	"github.com/google/uuid"
	"google.golang.org/grpc/metadata"
)

const (
	requestHeader    = "bellteam-request"
	kindHeader       = "bellteam-principal"
	botHeader        = "bellteam-bot"
	seatHeader       = "bellteam-seat"
	accountHeader    = "bellteam-account"
	credentialHeader = "bellteam-credential"
	personHeader     = "bellteam-person"
	deviceHeader     = "bellteam-device-bin" // gRPC takes any text only under a name that ends so.
)

// maxMessageBytes allows for the largest page of history: 200 messages of 1 MiB.
const maxMessageBytes = 256 << 20

type requestKey struct{}

// NewRequest begins a request, with an id of its own.
func NewRequest(ctx context.Context) context.Context {
	return context.WithValue(ctx, requestKey{}, uuid.NewString())
}

// SubRequest begins one of the calls that a request holds, under the same id if that is repeated.
func SubRequest(ctx context.Context, parts ...string) context.Context {
	return context.WithValue(ctx, requestKey{}, DeriveID(append(parts, RequestID(ctx))...))
}

// KeyedRequest begins a request that its sender may repeat. The same parts give it the same id.
func KeyedRequest(ctx context.Context, parts ...string) context.Context {
	return context.WithValue(ctx, requestKey{}, DeriveID(parts...))
}

// RequestID is the id of the request that ctx belongs to, or "".
func RequestID(ctx context.Context) string {
	id, _ := ctx.Value(requestKey{}).(string)
	return id
}

// DeriveID gives the same UUID for the same parts, so that a repeated call finds what it made.
func DeriveID(parts ...string) string {
	id := uuid.NameSpaceURL
	for _, part := range parts {
		id = uuid.NewSHA1(id, []byte(part))
	}
	return id.String()
}

func outgoing(ctx context.Context) context.Context {
	if RequestID(ctx) == "" {
		ctx = NewRequest(ctx)
	}
	principal := PrincipalOf(ctx)
	return metadata.AppendToOutgoingContext(ctx,
		requestHeader, RequestID(ctx),
		kindHeader, string(principal.Kind),
		botHeader, principal.BotID,
		seatHeader, principal.SeatID,
		accountHeader, principal.AccountID,
		credentialHeader, principal.CredentialID,
		personHeader, strconv.FormatBool(principal.IsPerson),
		deviceHeader, principal.Device)
}

func incoming(ctx context.Context) context.Context {
	header := func(name string) string {
		if values := metadata.ValueFromIncomingContext(ctx, name); len(values) > 0 {
			return values[0]
		}
		return ""
	}
	ctx = WithPrincipal(ctx, Principal{
		Kind:         Kind(header(kindHeader)),
		BotID:        header(botHeader),
		SeatID:       header(seatHeader),
		AccountID:    header(accountHeader),
		CredentialID: header(credentialHeader),
		IsPerson:     header(personHeader) == "true",
		Device:       header(deviceHeader),
	})
	if id := header(requestHeader); id != "" {
		return context.WithValue(ctx, requestKey{}, id)
	}
	return NewRequest(ctx)
}
