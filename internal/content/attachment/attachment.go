// Package attachment keeps the files that come with messages. Unlike a picture, a file is never looked into.
package attachment

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"bellteam/internal/fault"
	"bellteam/internal/store/layout"
	"bellteam/internal/store/userfile"
	pb "bellteam/proto/bellteam/v1"
)

// MaxBytes is the limit of one file.
const MaxBytes = 25 << 20

// A file's address is this, its sender, its stored name and its name.
const urlPrefix = "/api/message-files/"

// TooLarge is the fault for a file of more than MaxBytes.
func TooLarge(name string) error {
	return fault.Invalid("FILE_TOO_LARGE", "%q is larger than %d MiB. Send a smaller file, or split it.", Name(name), MaxBytes>>20)
}

// Offer is the files that a sender wants to send.
type Offer struct {
	// Uploads are the owner's, in the spool.
	Uploads []*pb.Upload
	// BotPath is a bot's, in the folder of the seat that sends it.
	BotPath, SeatID string
}

func (o Offer) IsEmpty() bool { return len(o.Uploads) == 0 && o.BotPath == "" }

// New gives the name and the address of a message's nth file. The message's id must be a UUID.
func New(senderID, messageID string, n int, givenName string) *pb.Attachment {
	name := Name(givenName)
	stored := fmt.Sprintf("%s-%d-%s", messageID, n, onDisk(name))
	return &pb.Attachment{Name: name, Url: urlPrefix + senderID + "/" + url.PathEscape(stored) + "/" + url.PathEscape(name)}
}

// Keep copies the files of a message among its sender's assets: all or none.
func Keep(root layout.Root, senderID, messageID string, offer Offer) (kept []*pb.Attachment, err error) {
	uploads, open := offer.Uploads, os.Open
	if offer.BotPath != "" {
		uploads = []*pb.Upload{{Name: offer.BotPath, Path: offer.BotPath}}
		open = func(path string) (*os.File, error) { return OpenWithin(root.Workplace(senderID, offer.SeatID), path) }
	}
	folder := userfile.Folder(root.Sender(senderID))
	for i, upload := range uploads {
		file := New(senderID, messageID, i+1, upload.GetName())
		kept = append(kept, file)
		source, err := open(upload.GetPath())
		if err == nil {
			err = errors.Join(store(folder, source, file), source.Close())
		}
		if err != nil {
			for _, file := range kept {
				_ = folder.Remove(assetOf(file))
			}
			return nil, err
		}
	}
	return kept, nil
}

// OpenWithin opens only what is in a bot's folder, links followed. The bot can read the copy, so any
// other path would let it read a file without asking the owner.
func OpenWithin(folder, path string) (*os.File, error) {
	name := path
	if filepath.IsAbs(path) {
		// A CLI may know its folder by the path that is left when the links in it are resolved.
		resolved, _ := filepath.EvalSymlinks(folder)
		name = strings.TrimPrefix(strings.TrimPrefix(path, folder+"/"), resolved+"/")
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // It may be a pipe.
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.Invalid("FILE_NOT_FOUND", "There is no file %.300q in your folder.", path)
	} else if err != nil {
		return nil, fault.Invalid("FILE_PATH_INVALID",
			"%.300q is not a file that can be read in your folder. Copy it there first.", path)
	}
	return file, nil
}

// store copies source into the sender's folder, durably, and sets the file's size.
func store(folder userfile.Folder, source *os.File, file *pb.Attachment) (err error) {
	switch info, err := source.Stat(); {
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fault.Invalid("FILE_PATH_INVALID", "%q is not a plain file. To send a folder, make an archive of it.", file.GetName())
	case info.Size() > MaxBytes:
		return TooLarge(file.GetName())
	}
	file.Size, err = folder.Copy(assetOf(file), io.LimitReader(source, MaxBytes))
	return NotKept(err)
}

// NotKept makes a fault of a write that a link in the sender's folder has prevented. Other errors stay as they are.
func NotKept(err error) error {
	if errors.Is(err, fs.ErrInvalid) {
		return fault.Conflict("FILE_NOT_KEPT", "%v.", err)
	}
	return err
}

// Path is where a kept file is.
func Path(root layout.Root, file *pb.Attachment) string {
	sender, _, _ := strings.Cut(strings.TrimPrefix(file.GetUrl(), urlPrefix), "/")
	return filepath.Join(root.Sender(sender), assetOf(file))
}

// assetOf is Path within the sender's folder.
func assetOf(file *pb.Attachment) string {
	stored, _ := url.PathUnescape(path.Base(path.Dir(file.GetUrl()))) // New has escaped it.
	return layout.Asset(stored)
}

// LabelName is the name of Labels.
const LabelName = "file"

// Labels say where, within the data folder, the files of a message are.
func Labels(files []*pb.Attachment) (labels []*pb.Label) {
	for _, file := range files {
		labels = append(labels, &pb.Label{Name: LabelName, Value: Path(layout.Relative, file)})
	}
	return labels
}

// Caption is an item's text, else what it forwards, else the names of its files, for wherever a line stands for it.
func Caption(item *pb.Item) string {
	if item.GetMessage() != "" {
		return item.GetMessage()
	}
	if quote := item.GetQuote(); quote.GetForwarded() && quote.GetText() != "" {
		return "“" + quote.GetText() + "”"
	}
	return Names(item.GetFiles())
}

// Names lists files in one line.
func Names(files []*pb.Attachment) string {
	var names []string
	for _, file := range files {
		names = append(names, file.GetName())
	}
	return strings.Join(names, ", ")
}
