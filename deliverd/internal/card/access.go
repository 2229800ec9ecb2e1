package card

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"bellteam/deliverd/internal/grant"
	"bellteam/deliverd/internal/reach"
	"bellteam/internal/content/text"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/runner"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

const (
	codeAccessInvalid = "ACCESS_REQUEST_INVALID"
	maxAccessReason   = 1000
)

// RequestAccess opens a card with which the calling bot asks for a folder or a colleague's chat, unless it has that.
func (s Service) RequestAccess(ctx context.Context, request *pb.RequestAccessRequest) (*pb.RequestAccessResponse, error) {
	reason := strings.TrimSpace(request.GetReason())
	if err := text.Check(text.Rule{Key: "reason", Code: codeAccessInvalid, Value: reason, Min: 1, Max: maxAccessReason}); err != nil {
		return nil, err
	}
	var wanted *pb.WantedAccess
	var err error
	switch folder, chat := strings.TrimSpace(request.GetFolder()), strings.TrimSpace(request.GetChat()); {
	case folder != "" && chat == "":
		wanted, err = s.wantedFolder(ctx, &pb.Folder{Path: folder, Write: request.GetWrite()})
	case chat != "" && folder == "" && !request.GetWrite():
		wanted, err = s.wantedChat(ctx, chat)
	default:
		err = fault.Invalid(codeAccessInvalid, "Give either folder, with write if you need it, or chat.")
	}
	if err != nil || wanted == nil {
		return &pb.RequestAccessResponse{Granted: true}, err
	}

	waiting, err := sqlite.All(ctx, s.Log, sqlite.Message[pb.Card],
		`SELECT card FROM cards WHERE open AND bot_id = ?`, rpc.PrincipalOf(ctx).BotID)
	if i := slices.IndexFunc(waiting, func(other *pb.Card) bool { return proto.Equal(other.GetWanted(), wanted) }); i >= 0 {
		return &pb.RequestAccessResponse{AwaitingApproval: waiting[i].GetId()}, nil
	} else if err != nil {
		return nil, err
	}
	opened, err := s.OpenForCaller(ctx, &pb.Card{
		Kind:    pb.CardKind_CARD_KIND_APPROVAL,
		Options: []string{Allow, Deny},
		Wanted:  wanted,
		Proposal: &pb.Proposal{
			Title:       "request_access",
			Reason:      reason,
			Detail:      s.describeWanted(wanted),
			Format:      pb.DetailFormat_DETAIL_FORMAT_TEXT,
			TargetBotId: wanted.GetChat(),
		},
	}, nil)
	return &pb.RequestAccessResponse{AwaitingApproval: opened.GetId()}, err
}

// wantedFolder gives nil for a folder that the caller reaches already.
func (s Service) wantedFolder(ctx context.Context, folder *pb.Folder) (*pb.WantedAccess, error) {
	if !filepath.IsAbs(folder.GetPath()) {
		return nil, fault.Invalid(codeAccessInvalid, "folder must be an absolute path, such as /srv/projects.")
	}
	caller := rpc.PrincipalOf(ctx)
	present, err := s.Reaches.Of(ctx, caller.BotID, caller.SeatID)
	if err != nil {
		return nil, err
	}
	switch path := reach.Resolve(filepath.Clean(folder.GetPath())); {
	case runner.Writes(present, path), !folder.GetWrite() && runner.Reads(present, path):
		return nil, nil
	case runner.Holds(reach.Resolve(s.Bots.Root.Path("shared", "tools")), path):
		return &pb.WantedAccess{SharedTools: true}, nil
	}
	checked, err := s.Reaches.CheckFolder(folder)
	return &pb.WantedAccess{Folder: checked}, err
}

// wantedChat gives nil for a chat that the caller reads already.
func (s Service) wantedChat(ctx context.Context, reference string) (*pb.WantedAccess, error) {
	other, err := s.Bots.Find(ctx, reference)
	if err != nil {
		return nil, err
	}
	if err := grant.CheckChat(ctx, s.Log, other.GetId()); !fault.Is(err, grant.CodeChatNotGranted) {
		return nil, err
	}
	return &pb.WantedAccess{Chat: other.GetId()}, nil
}

func (s Service) describeWanted(wanted *pb.WantedAccess) string {
	switch {
	case wanted.GetSharedTools():
		return "change the shared tools, which other bots run"
	case wanted.GetChat() != "":
		return fmt.Sprintf("read the chat of %s (%s)", s.Bots.Name(wanted.GetChat()), wanted.GetChat())
	case wanted.GetFolder().GetWrite():
		return "read and change the folder " + wanted.GetFolder().GetPath()
	}
	return "read the folder " + wanted.GetFolder().GetPath()
}

// settleAccess gives what an answered card asks for, if it was allowed, and tells the bot either way.
func (s Service) settleAccess(ctx context.Context, tx *changelog.Tx, card *pb.Card) (err error) {
	what := card.GetProposal().GetDetail()
	if card.GetAnswer() != Allow {
		return s.Tell(ctx, tx, card, "You may not "+what+". Do not try it another way."+whyDenied(card))
	}
	if otherID := card.GetWanted().GetChat(); otherID != "" {
		err = grant.SetChat(ctx, tx, card.GetBotId(), otherID, true)
	} else {
		err = s.widenReach(ctx, tx, card.GetBotId(), card.GetWanted())
	}
	if err != nil {
		return err
	}
	return s.Tell(ctx, tx, card, "You may now "+what+". Carry on.")
}

// widensReach reports whether a card's answer gives its bot something that only a new launch can reach.
func widensReach(card *pb.Card) bool {
	return card.GetAnswer() == Allow && card.GetWanted() != nil && card.GetWanted().GetChat() == ""
}

func (s Service) widenReach(ctx context.Context, tx *changelog.Tx, botID string, wanted *pb.WantedAccess) error {
	access, err := reach.Load(ctx, tx, s.Bots.Root, botID)
	if err != nil {
		return err
	}
	access.WritesSharedTools = access.GetWritesSharedTools() || wanted.GetSharedTools()
	if wanted.GetFolder() != nil {
		folder, err := s.Reaches.CheckFolder(wanted.GetFolder())
		if err != nil {
			return err
		}
		// The owner has allowed the path on the card, and not where a link that was put there since would lead.
		if shown := wanted.GetFolder().GetPath(); folder.GetPath() != shown {
			return fault.Conflict("BOT_FOLDER_INVALID", "%s has become a link since the bot asked. Deny this card.", shown)
		}
		access.Folders = append(access.Folders, folder)
		if access.Folders, err = s.Reaches.CheckFolders(access.GetFolders(), access.GetFolders()); err != nil {
			return err
		}
	}
	return reach.Save(ctx, tx, s.Bots.Root, botID, access)
}
