package document

import (
	"cmp"
	"context"
	"time"

	"bellteam/internal/content/shareddoc"
	"bellteam/internal/content/untrusted"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/quota"
)

const (
	maxDocuments = 1000
	// guestQuota is the size of a room's versions past which no guest adds one.
	guestQuota = 200 << 20
	// leastCharge is what the smallest version counts as, so that the quota also bounds their number.
	leastCharge = 4 << 10
)

var saves = quota.Rate{Name: "save", Limit: 60, Span: time.Minute, Reason: "An account can save 60 times a minute."}

// isBefore reports whether a version is from before a reader's time.
func isBefore(version *pb.Document, since time.Time) bool {
	return version.GetAt().AsTime().Before(since)
}

// checkGuest refuses a guest's text that would show it an earlier one in a merge, or pass for BellTeam's words.
func (e *edit) checkGuest(text string, since time.Time) error {
	switch {
	case !untrusted.IsGuest(e.author.GetId()):
	case e.head.isLive() && isBefore(e.head.Document, since):
		return fault.Conflict("DOCUMENT_NAME_TAKEN", "%s is the name of a document from before you joined. Choose another.", e.at.Name)
	case untrusted.Defuse(text) != text:
		return fault.Invalid(shareddoc.CodeTextInvalid,
			"A guest's text may hold no tag that begins with <bellteam. Write its < as &lt;.")
	}
	return nil
}

// checkQuota never holds up the owner or a bot.
func (e *edit) checkQuota(ctx context.Context, tx *changelog.Tx) error {
	if !untrusted.IsGuest(e.author.GetId()) {
		return nil
	}
	if err := saves.Take(ctx, tx, rpc.PrincipalOf(ctx).AccountID); err != nil {
		return err
	}
	used, err := sqlite.One[int64](ctx, tx, `SELECT coalesce(sum(max(octet_length(content), ?)), 0) FROM document_versions
		WHERE room_id = ?`, leastCharge, e.at.roomID)
	if most := cmp.Or(e.GuestQuota, guestQuota); used >= most {
		return fault.Conflict("DOCUMENT_QUOTA_REACHED",
			"The versions of this room's documents take %d MiB, past which guests cannot save. Go on in another room.", most>>20)
	}
	return err
}

// checkRoom refuses a new document in a room that is full.
func (e *edit) checkRoom(ctx context.Context, tx *changelog.Tx) error {
	if e.head.isLive() {
		return nil
	}
	count, err := sqlite.One[int](ctx, tx, `SELECT count(*) FROM documents WHERE room_id = ? AND NOT deleted`, e.at.roomID)
	if count >= maxDocuments {
		return fault.Conflict("DOCUMENT_LIMIT_REACHED", "The room has %d documents, which is the limit. Delete one first.", count)
	}
	return err
}
