package history

import (
	"cmp"
	"context"

	"bellteam/deliverd/internal/bot"
	"bellteam/deliverd/internal/git"
	"bellteam/deliverd/internal/reach"
	"bellteam/internal/fault"
	"bellteam/internal/store/changelog"
	pb "bellteam/proto/bellteam/v1"
)

// PushBot commits what is due and pushes the branch.
func (s *Service) PushBot(ctx context.Context, request *pb.PushBotRequest) (*pb.PushBotResponse, error) {
	botID := request.GetBotId()
	remote, err := s.remoteOf(ctx, botID)
	if err != nil {
		return nil, err
	}
	// The last remote as it is shown stands for itself with its password.
	if given := cmp.Or(request.GetUrl(), remote.String()); given == "" || given != remote.String() {
		if remote, err = git.ParseRemote(given); err != nil {
			return nil, err
		}
	}
	if err := s.checkRemote(ctx, remote); err != nil {
		return nil, err
	}
	response := &pb.PushBotResponse{Remote: remote.String()}
	return response, s.use(ctx, botID, func(ctx context.Context, r *repository) error {
		if err := r.commitAll(ctx); err != nil {
			return err
		}
		if err := r.Push(ctx, remote, r.head); err != nil {
			return err
		}
		response.Pushed = r.head
		return s.Log.Write(ctx, func(tx *changelog.Tx) error { return saveRemote(ctx, tx, botID, remote) })
	})
}

// checkRemote refuses a local remote that a confined bot can write to, since a push runs the remote's hooks as the server.
func (s *Service) checkRemote(ctx context.Context, remote git.Remote) error {
	if remote.IsWithin(s.Bots.Root.Path()) {
		return fault.Invalid(git.CodeURLInvalid,
			"Choose a remote outside BellTeam's data folder. A push runs the remote's hooks, which a bot could write there.")
	}
	everyone, err := s.Bots.List(ctx)
	for _, other := range everyone {
		for _, folder := range reach.Folders(other.GetAccess()) {
			if folder.GetWrite() && remote.IsWithin(folder.GetPath()) {
				return fault.Invalid(git.CodeURLInvalid,
					"Choose a remote outside %s. A push runs the remote's hooks, which %s could write there.",
					folder.GetPath(), other.GetProfile().GetName())
			}
		}
	}
	return err
}

// remoteOf reads the database and not the repository's config, where the bot could choose it.
func (s *Service) remoteOf(ctx context.Context, botID string) (remote git.Remote, err error) {
	err = s.Log.QueryRowContext(ctx, `SELECT coalesce((SELECT url FROM remotes WHERE bot_id = ?), '')`, botID).Scan(&remote.URL)
	return remote, err
}

func saveRemote(ctx context.Context, tx *changelog.Tx, botID string, remote git.Remote) error {
	tx.Changed(bot.HistoryKind, botID)
	return tx.Exec(ctx, `REPLACE INTO remotes (bot_id, url) VALUES (?, ?)`, botID, remote.URL)
}
