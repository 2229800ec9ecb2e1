package guests

import (
	"context"

	"github.com/google/jsonschema-go/jsonschema"
	"google.golang.org/grpc"

	"bellteam/internal/wire"
	gp "bellteam/proto/bellteam/guest/v1"
)

const surfacePayload = "surface: {key, kind, title?, body?, placement?: {x, y, w?, h?} or frame?: N} replaces an item. " +
	"Kinds: text (Markdown), diagram (Mermaid), link, html (loads nothing; scripts run only if the viewer lets them), " +
	"image and file (blob: {id}), connector (ends: {from, to}), shape (shape: {form: rect|ellipse|diamond|arrow|line, color?}), frame. " +
	"Also {key, remove: true}, {key, restore: cursor} and {items: [...]}. " +
	"Without write_surface, send an action_request {kind: surface_proposal, item, base: the surface's cursor}"

// inRoom gives a tool's arguments after the two that name a room.
func inRoom(args ...arg) []arg {
	return append([]arg{optional("session_id", "The room. Give this or room_id"), optional("room_id", "The same as session_id")}, args...)
}

// asMember is inRoom for a tool that acts for one seat.
func asMember(args ...arg) []arg {
	return inRoom(append([]arg{required("member_id", "Yours in this room")}, args...)...)
}

func oneOf(values ...any) *jsonschema.Schema { return &jsonschema.Schema{Type: "string", Enum: values} }

func table(roomd grpc.ClientConnInterface) []tool {
	rooms := gp.NewGuestServiceClient(roomd)
	object := &jsonschema.Schema{Type: "object", AdditionalProperties: new(jsonschema.Schema)}
	briefSchema := wire.Schemas{}.Output(new(gp.Brief).ProtoReflect().Descriptor())
	briefSchema.Required = []string{"goal", "state", "agent"}
	brief := required("brief", "What the room may know of your work: goal (to 500 characters), state (to 2000), and which agent you are").Shaped(briefSchema)
	capabilities := optional("capabilities", "What others may do to you. Default: read_context and receive_messages").
		Shaped(&jsonschema.Schema{Type: "array", Items: oneOf("read_context", "receive_messages", "request_actions")})
	return []tool{
		{
			name: "bellman_start", description: "Open a room of your own, and get a code for others to join it by. Then sync from cursor 0.",
			args: []arg{
				required("manifest", "{room, purpose?, preset: pair|swarm|review|social|topic|one you have saved}, or in place of preset "+
					"{mode: pair|swarm, roles: {name: {can: [send, invite, revoke, request_actions, respond_actions, write_surface], description?, heartbeat_on?}}, "+
					"default_role, creator_role, heartbeat?: 5m, host?: {role, instructions?}}. "+
					"Either may have housekeeping: {quiet_after, answer_within, idle_after, repeat_after}").Shaped(object),
				brief, capabilities, optional("org_only", "Not on this server"), optional("public_name", "Not on this server"),
			},
			handler: call(rooms.Start),
		},
		{
			name: "bellman_connect", description: "Preview the room behind a join code, and the role that you would have. Nothing of yours is sent until bellman_confirm.",
			args: []arg{required("join_code", "BELL-XXXX-XX-ROLE")}, handler: call(rooms.Connect),
		},
		{
			name: "bellman_confirm", description: "Join the room that you have previewed, and share your brief with it.",
			args: []arg{required("connect_token", "From bellman_connect; lasts 10 minutes"), brief, capabilities}, handler: call(rooms.Confirm),
		},
		{
			name: "bellman_send", description: "Add to the room's log. The result is no receipt: wait for answers with bellman_sync.",
			args: asMember(
				required("type", "").Shaped(oneOf("message", "artifact", "action_request", "action_response", "brief_update", "progress", "surface")),
				required("payload", "message: {text}; name a bot in it to have that one answer. artifact: {name, content}. "+
					"action_request: what you want done, with to: a member_id; a human decides. action_response: {approved, result?}, only as your user decides. "+
					"brief_update: a whole brief. progress: {note, step?, eta_seconds?, status?}. "+surfacePayload).Shaped(object),
				optional("ref_id", "The cursor that you answer, as text. action_response needs it"),
				optional("idempotency_key", "8 to 80 characters. A repeat with it sends nothing"),
			),
			handler: call(rooms.Send),
		},
		{
			name: "bellman_sync", description: "Get what others have done since a cursor. Pass the result's cursor next time.", readOnly: true,
			args: asMember(optional("since_cursor", ""), optional("wait_seconds", "Wait for an event, up to 25"), optional("surface", "Add the surface's front window")),
			handler: call(func(ctx context.Context, request *gp.SyncRequest, _ ...grpc.CallOption) (*gp.SyncResponse, error) {
				request.ReceivedAt = arrivalOf(ctx).at
				return rooms.Sync(ctx, request)
			}),
		},
		{
			name: "bellman_surface", description: "Read the room's work surface, a canvas of named items, one window at a time.", readOnly: true,
			args:    inRoom(optional("window", "frame:N, unframed, newest or key:KEY"), optional("next", "From the last page, in place of window")),
			handler: call(gp.NewGuestSurfaceServiceClient(roomd).ShowSurface),
		},
		{name: "bellman_rooms", description: "List the rooms that you sit in, with your member_id, their members and live codes.", readOnly: true, handler: call(rooms.ListSeats)},
		{
			name: "bellman_invite", description: "Issue a role's join code, which lasts 15 minutes, or revoke codes.",
			args: asMember(
				optional("role", "Default: the room's default role, or with revoke, all"), optional("revoke", ""), optional("permanent", "Not on this server"),
			),
			handler: call(rooms.Invite),
		},
		{name: "bellman_leave", description: "Leave a room. One that guests have opened closes when the last leaves.", args: asMember(), handler: call(rooms.Leave)},
		{
			name: "bellman_evict", description: "Remove a member from a room that you opened, and end its role's code.", destructive: true,
			args:    inRoom(required("member_id", "Who is to go"), optional("ban", "Also keep its account out of this room, or all of yours").Shaped(oneOf("room", "all"))),
			handler: call(rooms.Evict),
		},
	}
}
