package hook

import (
	"context"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/schedulerd/internal/schedule"
)

const (
	maxPerHolder = 100
	// deletionsKept is how long a deletion is recognised when it comes again.
	deletionsKept = 7 * 24 * time.Hour
)

// A scope is the holder that a request names, once it has been confirmed.
type scope struct {
	holder  schedule.Holder
	members []string
}

func (s *Service) scopeOf(ctx context.Context, named *pb.ScheduleHolder) (scope, error) {
	holder := schedule.Holder{Kind: schedule.Bots, ID: named.GetBotId()}
	if named.GetRoomId() != "" {
		holder = schedule.Holder{Kind: schedule.Rooms, ID: named.GetRoomId()}
	}
	members, err := s.world.Members(ctx, holder)
	return scope{holder, members}, err
}

func (in scope) hooks(ctx context.Context, db sqlite.Querier) ([]*hook, error) {
	return readHooks(ctx, db, `holder = ?`, in.holder.String())
}

// find takes an id or a name.
func (in scope) find(ctx context.Context, db sqlite.Querier, wanted string) (*hook, error) {
	hooks, err := in.hooks(ctx, db)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(hooks, func(h *hook) bool { return h.id == wanted })
	if i < 0 {
		i = slices.IndexFunc(hooks, func(h *hook) bool { return strings.EqualFold(h.GetName(), wanted) })
	}
	if i < 0 {
		return nil, fault.NotFound(codeNotFound, "There is no webhook %.100q here. The list of webhooks has their ids.", wanted)
	}
	return hooks[i], nil
}

// store checks a hook, and saves it.
func (in scope) store(ctx context.Context, tx *changelog.Tx, h *hook) error {
	if err := tidy(h.HookSettings); err != nil {
		return err
	}
	others, err := in.hooks(ctx, tx)
	if err != nil {
		return err
	}
	others = slices.DeleteFunc(others, func(other *hook) bool { return other.id == h.id })
	if len(others) >= maxPerHolder {
		return fault.Invalid("HOOK_LIMIT_REACHED", "A bot or room can have at most %d webhooks. Delete some first.", maxPerHolder)
	}
	if slices.ContainsFunc(others, func(other *hook) bool { return strings.EqualFold(other.GetName(), h.GetName()) }) {
		return fault.Conflict("HOOK_NAME_TAKEN", "There is a webhook named %q here already. Choose another name.", h.GetName())
	}
	return h.save(ctx, tx)
}

// show leaves out the targets that have left the room.
func (s *Service) show(ctx context.Context, in scope, h *hook) (*pb.Hook, error) {
	shown := &pb.Hook{
		Id:        h.id,
		Settings:  proto.CloneOf(h.HookSettings),
		Url:       s.publicURL + "/hooks/" + h.token,
		LocalOnly: isLoopback(s.publicURL),
	}
	shown.Settings.Targets = slices.DeleteFunc(shown.Settings.Targets, func(id string) bool { return !slices.Contains(in.members, id) })
	var err error
	shown.Waiting, err = sqlite.One[int32](ctx, s.log, `SELECT count(*) FROM hook_events WHERE hook_id = ? AND status = 'waiting'`, h.id)
	return shown, err
}

func isLoopback(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil {
		return false
	}
	host, _ := netip.ParseAddr(parsed.Hostname()) // A name gives the zero address, which is not loopback.
	return host.IsLoopback() || parsed.Hostname() == "localhost"
}

func (s *Service) ListHooks(ctx context.Context, request *pb.ListHooksRequest) (*pb.ListHooksResponse, error) {
	in, err := s.scopeOf(ctx, request.GetHolder())
	if err != nil {
		return nil, err
	}
	hooks, err := in.hooks(ctx, s.log)
	list := new(pb.ListHooksResponse)
	for _, h := range hooks {
		shown, err := s.show(ctx, in, h)
		if err != nil {
			return nil, err
		}
		list.Hooks = append(list.Hooks, shown)
	}
	return list, err
}

func (s *Service) CreateHook(ctx context.Context, request *pb.CreateHookRequest) (*pb.CreateHookResponse, error) {
	in, err := s.scopeOf(ctx, request.GetHolder())
	if err != nil {
		return nil, err
	}
	h := &hook{HookSettings: new(pb.HookSettings), id: rpc.DeriveID("hook", rpc.RequestID(ctx)), holder: in.holder, token: newSecret()}
	proto.Merge(h.HookSettings, request.GetSettings())
	err = s.log.Write(ctx, func(tx *changelog.Tx) error {
		if made, err := in.find(ctx, tx, h.id); !fault.Is(err, codeNotFound) {
			h = made
			return err
		}
		if err := checkTargets(h.GetTargets(), in.members); err != nil {
			return err
		}
		return in.store(ctx, tx, h)
	})
	if err != nil {
		return nil, err
	}
	shown, err := s.show(ctx, in, h)
	return &pb.CreateHookResponse{Hook: shown}, err
}

// edit changes one hook in a transaction, and has its worker follow.
func (s *Service) edit(
	ctx context.Context, named *pb.ScheduleHolder, id string, apply func(*changelog.Tx, scope, *hook) error,
) (*pb.Hook, error) {
	in, err := s.scopeOf(ctx, named)
	if err != nil {
		return nil, err
	}
	var h *hook
	err = s.log.Write(ctx, func(tx *changelog.Tx) (err error) {
		if h, err = in.find(ctx, tx, id); err != nil {
			return err
		}
		return apply(tx, in, h)
	})
	if err != nil {
		return nil, err
	}
	// A Resume after this request must not release a turn that the request has called off.
	if withdrawn := s.withdrawIfCalledOff(s.wake(h.id)); withdrawn != nil {
		select {
		case <-withdrawn:
		case <-ctx.Done():
		}
	}
	return s.show(ctx, in, h)
}

func (s *Service) UpdateHook(ctx context.Context, request *pb.UpdateHookRequest) (*pb.UpdateHookResponse, error) {
	shown, err := s.edit(ctx, request.GetHolder(), request.GetHookId(), func(tx *changelog.Tx, in scope, h *hook) error {
		if err := checkTargets(request.GetSettings().GetTargets(), in.members); err != nil {
			return err
		}
		wasOn := h.GetEnabled()
		change(h.HookSettings, request.GetSettings(), request.GetUpdateMask().GetPaths())
		if err := in.store(ctx, tx, h); err != nil || h.GetEnabled() || !wasOn {
			return err
		}
		if err := tx.Exec(ctx, `UPDATE hook_turns SET called_off = TRUE WHERE hook_id = ?`, h.id); err != nil {
			return err
		}
		return endEvents(ctx, tx, h.id, "", "", schedule.ErrHookOff)
	})
	return &pb.UpdateHookResponse{Hook: shown}, err
}

func (s *Service) ReplaceHookSecret(ctx context.Context, request *pb.ReplaceHookSecretRequest) (*pb.ReplaceHookSecretResponse, error) {
	shown, err := s.edit(ctx, request.GetHolder(), request.GetHookId(), func(tx *changelog.Tx, in scope, h *hook) error {
		if h.renewedBy == rpc.RequestID(ctx) {
			return nil
		}
		h.token, h.SigningSecret, h.renewedBy = newSecret(), "", rpc.RequestID(ctx)
		return in.store(ctx, tx, h)
	})
	return &pb.ReplaceHookSecretResponse{Hook: shown}, err
}

func (s *Service) DeleteHook(ctx context.Context, request *pb.DeleteHookRequest) (*pb.DeleteHookResponse, error) {
	isRepeat, err := sqlite.One[bool](ctx, s.log, `SELECT EXISTS (SELECT 1 FROM hook_deletions WHERE request = ?)`, rpc.RequestID(ctx))
	if err != nil || isRepeat {
		return new(pb.DeleteHookResponse), err
	}
	_, err = s.edit(ctx, request.GetHolder(), request.GetHookId(), func(tx *changelog.Tx, _ scope, h *hook) error {
		now := s.clock.Now()
		err := tx.Exec(ctx, `DELETE FROM hook_deletions WHERE at < ?1; INSERT INTO hook_deletions (request, at) VALUES (?2, ?3)`,
			now.Add(-deletionsKept).UnixMilli(), rpc.RequestID(ctx), now.UnixMilli())
		if err != nil {
			return err
		}
		return h.remove(ctx, tx)
	})
	return new(pb.DeleteHookResponse), err
}
