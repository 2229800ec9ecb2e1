package document_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"bellteam/internal/content/mirror"
	"bellteam/internal/content/shareddoc"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/document"
	"bellteam/roomd/internal/schema"
)

const guestID = "m_1"

type allowAll struct{ document.Authorizer }

func (allowAll) Reader(context.Context, string) (time.Time, error) { return time.Time{}, nil }
func (allowAll) Author(ctx context.Context, _ string) (*pb.Identity, error) {
	return &pb.Identity{Id: rpc.PrincipalOf(ctx).AccountID, Name: "Someone"}, nil
}

// A world is one document, the real store, and mirrors whose calls the test can disturb.
type world struct {
	*rapid.T
	*document.Service
	roomID  string
	folders []*mirror.Folder
	// words were each saved once, in a file or by a call, and nobody deletes any.
	words []string
	// overwritten counts the first words, which the settling of a conflict may have left only in the history.
	overwritten int
	// acknowledged has the digests that the store has answered a save with, by version.
	acknowledged map[int32]string
	// during runs in the next call of a mirror, after the store has done its part.
	during func() error
}

func (w *world) must(err error) {
	if err != nil {
		w.Helper()
		w.Fatal(err)
	}
}

func (w *world) disturb(err error) error {
	during := w.during
	if w.during = nil; err != nil || during == nil {
		return err
	}
	return during()
}

func (w *world) GetDocument(ctx context.Context, request *pb.GetDocumentRequest) (*pb.GetDocumentResponse, error) {
	found, err := w.Service.GetDocument(ctx, request)
	return found, w.disturb(err)
}

func (w *world) SaveDocument(ctx context.Context, request *pb.SaveDocumentRequest) (*pb.SaveDocumentResponse, error) {
	saved, err := w.Service.SaveDocument(ctx, request)
	w.acknowledged[saved.GetDocument().GetVersion()] = saved.GetDocument().GetDigest()
	return saved, w.disturb(err)
}

func (w *world) read(version int32) *pb.GetDocumentResponse {
	found, err := w.Service.GetDocument(w.Context(), &pb.GetDocumentRequest{RoomId: w.roomID, Kind: "spec", Name: "plan", Version: version})
	w.must(err)
	return found
}

func (w *world) save(base int32, text string) {
	caller := rapid.SampledFrom([]rpc.Principal{rpc.Owner, rpc.Owner, rpc.Account(guestID)}).Draw(w.T, "principal")
	_, err := w.SaveDocument(rpc.NewRequest(rpc.WithPrincipal(w.Context(), caller)), &pb.SaveDocumentRequest{RoomId: w.roomID, Kind: "spec", Name: "plan", Content: text, BaseVersion: base})
	w.must(err)
}

// edited adds a new word to a text, on a line of its own or in one that is there.
func (w *world) edited(text string) string {
	word := fmt.Sprintf("w%d.", len(w.words))
	w.words = append(w.words, word)
	lines := strings.Split(strings.TrimSpace(strings.NewReplacer("\r", "", "\ufeff", "").Replace(text)), "\n")
	if at := rapid.IntRange(0, 2*len(lines)).Draw(w.T, "place"); at%2 == 0 {
		lines = slices.Insert(lines, at/2, word)
	} else {
		lines[at/2] += " " + word
	}
	return strings.Join(lines, "\n") + "\n"
}

func fileOf(folder *mirror.Folder) string { return filepath.Join(folder.Dir(), "spec", "plan.md") }

func (w *world) editFile(folder *mirror.Folder) {
	path := fileOf(folder)
	old, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	w.must(err)
	switch text := w.edited(string(old)); rapid.SampledFrom([]string{"in place", "by rename", "from Windows"}).Draw(w.T, "saved") {
	case "in place":
		w.must(os.WriteFile(path, []byte(text), 0o600))
	case "by rename":
		w.must(errors.Join(os.WriteFile(path+"~", []byte(text), 0o600), os.Rename(path+"~", path)))
	default:
		w.must(os.WriteFile(path, []byte("\ufeff"+strings.ReplaceAll(text, "\n", "\r\n")), 0o600))
	}
}

func (w *world) sync(folders ...*mirror.Folder) {
	for _, folder := range folders {
		_, err := folder.Sync(w.Context())
		w.must(err)
	}
}

// restart leaves a mirror only what it has on disk.
func (w *world) restart(folder *mirror.Folder) {
	*folder = mirror.Folder{Base: folder.Base, Path: "room", RoomID: w.roomID, Server: w, Tell: func(_ context.Context, trouble mirror.Trouble) error {
		if !strings.Contains(trouble.String(), " are kept") && !strings.Contains(trouble.String(), "lacked a change") {
			w.Errorf("a mirror says %s", trouble)
		}
		return nil
	}}
}

func TestConcurrentEditsAndRestartsLoseNothing(t *testing.T) {
	database := filepath.Join(t.TempDir(), "roomd.db")
	service := &document.Service{Store: new(document.Store), Authorizer: allowAll{}}
	openStore := func() (err error) {
		service.Log, err = changelog.Open(t.Context(), database, schema.Migrations, func(bool) {})
		return err
	}
	if err := openStore(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = service.Log.Close() })

	rooms := 0
	rapid.Check(t, func(rt *rapid.T) {
		rooms++
		w := &world{T: rt, Service: service, roomID: fmt.Sprint(rooms), acknowledged: map[int32]string{}}
		w.save(0, "one\ntwo\nthree\nfour\n")
		for range 2 {
			w.folders = append(w.folders, &mirror.Folder{Base: t.TempDir()})
			w.restart(w.folders[len(w.folders)-1])
		}
		steps := []string{"edit", "edit", "sync", "sync", "edit during a sync", "lose an answer", "lose the ledger's update", "save", "empty", "restart", "stale editor"}
		for _, step := range rapid.SliceOfN(rapid.SampledFrom(steps), 4, 16).Draw(rt, "steps") {
			folder := w.folders[rapid.IntRange(0, 1).Draw(rt, "folder")]
			switch step {
			case "edit":
				w.editFile(folder)
			case "sync":
				w.sync(folder)
			case "edit during a sync":
				w.during = func() error { w.editFile(folder); return nil }
				w.sync(folder)
			case "lose an answer":
				w.during = func() error { return errors.New("cut off") }
				_, _ = folder.Sync(rt.Context())
			case "lose the ledger's update":
				path := filepath.Join(folder.Dir(), ".mirror", "ledger.json")
				before, _ := os.ReadFile(path)
				w.sync(folder)
				w.must(os.WriteFile(path, before, 0o600))
				w.restart(folder)
			case "save":
				base := w.read(rapid.Int32Range(1, w.read(0).GetDocument().GetVersion()).Draw(rt, "base"))
				w.save(base.GetDocument().GetVersion(), w.edited(base.GetContent()))
			case "stale editor":
				w.sync(folder)
				held, err := os.ReadFile(fileOf(folder))
				w.must(err)
				other := w.folders[1-slices.Index(w.folders, folder)]
				w.editFile(other)
				w.sync(other, folder)
				if w.read(0).GetDocument().GetConflict() { // A save on top of a conflict settles it.
					w.overwritten = len(w.words)
				}
				w.must(os.WriteFile(fileOf(folder), []byte(w.edited(string(held))), 0o600))
			case "empty":
				w.sync(folder)
				w.must(os.RemoveAll(folder.Dir()))
			case "restart":
				w.must(errors.Join(service.Log.Close(), openStore()))
				w.restart(folder)
			}
			w.during = nil
		}

		w.sync(w.folders[0], w.folders[1], w.folders[0])
		head, history := w.read(0), ""
		final := shareddoc.Marked(head.GetContent(), head.GetDocument().GetUntrusted())
		for version := range head.GetDocument().GetVersion() {
			history += w.read(version + 1).GetContent()
		}
		for i, word := range w.words {
			if !strings.Contains(history, word) || i >= w.overwritten && !strings.Contains(final, word) {
				rt.Fatalf("%s is lost from\n%s", word, final)
			}
		}
		for _, folder := range w.folders {
			if text, _ := os.ReadFile(fileOf(folder)); strings.NewReplacer("\r", "", "\ufeff", "").Replace(string(text)) != final {
				rt.Fatalf("a mirror has\n%s\nand the server\n%s", text, final)
			}
		}
		for version, digest := range w.acknowledged {
			if got := w.read(version).GetDocument().GetDigest(); got != digest {
				rt.Fatalf("version %d was %s, and is now %s", version, digest, got)
			}
		}
	})
}

func openService(t *testing.T) *document.Service {
	log, err := changelog.Open(t.Context(), filepath.Join(t.TempDir(), "roomd.db"), schema.Migrations, func(bool) {})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = log.Close() })
	return &document.Service{Store: &document.Store{Log: log}, Authorizer: allowAll{}}
}

func replace(ctx context.Context, service *document.Service, text string) error {
	_, err := service.SaveDocument(rpc.NewRequest(ctx), &pb.SaveDocumentRequest{RoomId: "room", Kind: "spec", Name: "plan", Content: text, Overwrite: true})
	return err
}

func TestAnEditorThatMissedManyUpdatesUndoesNone(t *testing.T) {
	service, text := openService(t), "Title\nList\n"
	folder := &mirror.Folder{Base: t.TempDir(), Path: "room", RoomID: "room", Server: service}
	folder.Tell = func(context.Context, mirror.Trouble) error { return nil }
	sync := func(before error) {
		if _, err := folder.Sync(t.Context()); errors.Join(before, err) != nil {
			t.Fatal(before, err)
		}
	}
	sync(replace(t.Context(), service, text))
	for i := range 12 {
		text += fmt.Sprintf("item %c\n", 'a'+i)
		sync(replace(t.Context(), service, text))
	}
	sync(os.WriteFile(fileOf(folder), []byte("Plan\nList\n"), 0o600))
	if got, _ := os.ReadFile(fileOf(folder)); string(got) != strings.Replace(text, "Title", "Plan", 1) {
		t.Errorf("the file holds\n%s", got)
	}
}

func TestACopyThatIsPutBackKeepsWhatWasAppendedMeanwhile(t *testing.T) {
	service, told := openService(t), ""
	folder := &mirror.Folder{Base: t.TempDir(), Path: "room", RoomID: "room", Server: service}
	folder.Tell = func(_ context.Context, trouble mirror.Trouble) error {
		told += trouble.String()
		return nil
	}
	syncs := func(before error, want string) {
		t.Helper()
		_, err := folder.Sync(t.Context())
		if got, _ := os.ReadFile(fileOf(folder)); errors.Join(before, err) != nil || string(got) != want {
			t.Fatalf("the file holds %q, want %q (%v, %v)", got, want, before, err)
		}
	}
	const plan, owners, bots = "Plan\n", "A line by the owner\n", "A line by the bot\n"
	syncs(replace(t.Context(), service, plan), plan)
	syncs(replace(t.Context(), service, plan+owners), plan+owners)
	syncs(os.WriteFile(fileOf(folder), []byte(plan+bots), 0o600), plan+owners+bots)
	if !strings.Contains(told, "lacked a change") {
		t.Errorf("the writer is told %q", told)
	}
	// It goes on in its copy.
	syncs(os.WriteFile(fileOf(folder), []byte(plan+bots+"More\n"), 0o600), plan+owners+bots+"More\n")
	// And now takes the line out on purpose.
	text := plan + bots + "More\n"
	syncs(os.WriteFile(fileOf(folder), []byte(text), 0o600), text)

	// A copy that comes back unchanged, as with cp -r, undoes nothing until its writer has been told.
	syncs(replace(t.Context(), service, text+"Urgent\n"), text+"Urgent\n")
	told = ""
	syncs(os.WriteFile(fileOf(folder), []byte(text), 0o600), text+"Urgent\n")
	if !strings.Contains(told, "lacked a change") {
		t.Errorf("the writer is told %q", told)
	}
	syncs(os.WriteFile(fileOf(folder), []byte(text), 0o600), text)

	// Both begin the day's entry with the same heading.
	const day = "## 2 January\n"
	syncs(replace(t.Context(), service, text+day+"Call Ana\n"), text+day+"Call Ana\n")
	syncs(os.WriteFile(fileOf(folder), []byte(text+day+"Tests pass\n"), 0o600), text+day+"Call Ana\n"+day+"Tests pass\n")
}

func TestOnlyGuestsStopAtTheQuota(t *testing.T) {
	service, guest := openService(t), rpc.WithPrincipal(t.Context(), rpc.Account(guestID))
	service.GuestQuota = 8 << 10
	if err := errors.Join(replace(guest, service, "one"), replace(guest, service, "two")); err != nil {
		t.Fatal(err)
	}
	if err := replace(guest, service, "three"); !fault.Is(err, "DOCUMENT_QUOTA_REACHED") {
		t.Errorf("the guest's third save gave %v", err)
	}
	if err := replace(t.Context(), service, "four"); err != nil {
		t.Errorf("the owner's save gave %v", err)
	}
}
