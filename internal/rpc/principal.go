package rpc

import (
	"context"

	"google.golang.org/grpc"
)

// Kind is a kind of principal, as the option "allow" in access.proto names it.
type Kind string

// The kinds of principal.
const (
	KindOwner   Kind = "owner"
	KindBot     Kind = "bot"
	KindAccount Kind = "account"
	KindVisitor Kind = "visitor"
	KindDaemon  Kind = "daemon"
)

// A Principal is the one on whose behalf a call is made. The door at which a request comes in names
// it, and every call that the request leads to carries it on. A call with the zero Principal is refused.
type Principal struct {
	Kind Kind
	// BotID and SeatID are set for a bot. A bot's scheduled command has no seat.
	BotID, SeatID string
	// AccountID is set for an account.
	AccountID string
	// CredentialID names the key, token or device with which an account has come in.
	CredentialID string
	// IsPerson is set if that is a browser which is signed in. Any other credential is the account's agent's.
	IsPerson bool
	// Device names the device or token by which the owner has come in, where there is one.
	Device string
}

// The principals that need no id.
var (
	Owner   = Principal{Kind: KindOwner}
	Visitor = Principal{Kind: KindVisitor}
	Daemon  = Principal{Kind: KindDaemon}
)

// Bot is the principal of a bot that calls from one of its seats.
func Bot(botID, seatID string) Principal {
	return Principal{Kind: KindBot, BotID: botID, SeatID: seatID}
}

// Account is the principal of a person, or their agent, who has shown a credential.
func Account(id string) Principal { return Principal{Kind: KindAccount, AccountID: id} }

// IsBot reports whether the principal is a bot.
func (p Principal) IsBot() bool { return p.Kind == KindBot }

// isComplete reports whether the principal has the id that its kind needs, and no other kind's.
func (p Principal) isComplete() bool {
	return p.IsBot() == (p.BotID != "") && (p.Kind == KindAccount) == (p.AccountID != "")
}

type principalKey struct{}

// WithPrincipal names the principal of the calls that are made with the returned context.
func WithPrincipal(ctx context.Context, principal Principal) context.Context {
	return context.WithValue(ctx, principalKey{}, principal)
}

// PrincipalOf says on whose behalf the work of ctx is done.
func PrincipalOf(ctx context.Context) Principal {
	principal, _ := ctx.Value(principalKey{}).(Principal)
	return principal
}

// AsDaemon gives a connection whose calls a daemon makes in its own name, whoever it is serving. The
// other side then applies none of its rules for that principal, so use it only for the daemon's own needs.
func AsDaemon(conn grpc.ClientConnInterface) grpc.ClientConnInterface { return daemonConn{conn} }

type daemonConn struct{ conn grpc.ClientConnInterface }

func (c daemonConn) Invoke(ctx context.Context, method string, request, reply any, options ...grpc.CallOption) error {
	return c.conn.Invoke(WithPrincipal(ctx, Daemon), method, request, reply, options...)
}

func (c daemonConn) NewStream(ctx context.Context, desc *grpc.StreamDesc, method string, options ...grpc.CallOption) (grpc.ClientStream, error) {
	return c.conn.NewStream(WithPrincipal(ctx, Daemon), desc, method, options...)
}
