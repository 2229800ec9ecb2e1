// Package shareddoc is what roomd and every mirror must agree on: how a shared document is named,
// which texts are sound, and when two are the same.
package shareddoc

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"bellteam/internal/fault"
	"bellteam/internal/store/userfile"
	pb "bellteam/proto/bellteam/v1"
)

const (
	// MaxBytes is the limit of a text.
	MaxBytes = 1 << 20
	// MaxFileBytes allows for such a text in UTF-16 with CRLF.
	MaxFileBytes = 4 * MaxBytes

	// With what a mirror adds, these fit in a file name of 255 bytes.
	maxKindBytes = 50
	maxNameBytes = 150

	extension = ".md"
)

// The faults of a name and of a text.
const (
	CodeNameInvalid = "DOCUMENT_NAME_INVALID"
	CodeTextInvalid = "DOCUMENT_TEXT_INVALID"
)

// instructionNames are those of the files that CLIs load by themselves, from subfolders too.
var instructionNames = []string{"agents", "agents.override", "claude", "claude.local", "gemini", "qwen"}

// Name is a document's place in its room.
type Name struct{ Kind, Name string }

// ParseName checks a kind and a name, which may end in .md. Both become file names on other machines.
func ParseName(kind, name string) (Name, error) {
	if IsFileName(name) {
		name = name[:len(name)-len(extension)]
	}
	n := Name{norm.NFC.String(kind), norm.NFC.String(name)}
	switch {
	case !isPlain(n.Kind, maxKindBytes, "-_"):
		return n, fault.Invalid(CodeNameInvalid,
			"The kind %.60q must be letters, digits, - and _, and at most %d bytes.", kind, maxKindBytes)
	case !isPlain(n.Name, maxNameBytes, "-_. ,()・") || IsFileName(n.Name):
		return n, fault.Invalid(CodeNameInvalid,
			"The name %.160q must begin with a letter or digit, hold only those, spaces and -_.,(), and be at most %d bytes.",
			name, maxNameBytes)
	case slices.Contains(instructionNames, strings.ToLower(n.Name)):
		return n, fault.Invalid(CodeNameInvalid,
			"A CLI would obey a file named %s.md as its instructions. Choose another name.", n.Name)
	}
	return n, nil
}

func isPlain(part string, limit int, punctuation string) bool {
	for i, r := range part {
		if !unicode.In(r, unicode.Letter, unicode.Number) && (i == 0 || !unicode.IsMark(r) && !strings.ContainsRune(punctuation, r)) {
			return false
		}
	}
	return part != "" && len(part) <= limit && !strings.HasSuffix(part, " ")
}

func NameOf(document *pb.Document) Name { return Name{document.GetKind(), document.GetName()} }

// IsFileName reports whether a file's name is that of Markdown.
func IsFileName(name string) bool {
	return len(name) > len(extension) && strings.EqualFold(name[len(name)-len(extension):], extension)
}

func (n Name) String() string { return n.Kind + "/" + n.Name }

// Key is the same for names that differ only in case, as some file systems cannot keep those apart.
func (n Name) Key() string { return strings.ToLower(n.String()) }

// Path is the document's file in a room's mirror.
func (n Name) Path() string { return n.String() + extension }

// BotFolder is where a room's mirror lies in a member's folder.
func BotFolder(roomID string) string { return "documents/" + roomID }

// IsDeleted reports whether a version is the one that deleted its document.
func IsDeleted(document *pb.Document) bool {
	return document.GetChange() == pb.DocumentChange_DOCUMENT_CHANGE_DELETED
}

// Digest tells texts apart.
func Digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:12])
}

// Decode gives a text as it is stored: with no byte order mark or warning, and with LF line ends.
func Decode(data []byte) (string, error) {
	if len(data) > MaxFileBytes {
		return "", TooLarge()
	}
	text, err := userfile.Text("The document", data)
	switch text = unmarked(text); {
	case err != nil:
		return "", fault.Invalid(CodeTextInvalid, "%v. Save it as UTF-8.", err)
	case strings.Contains(text, "\x00"):
		return "", fault.Invalid(CodeTextInvalid, "The document holds a NUL character. Save it as UTF-8 text.")
	case len(text) > MaxBytes:
		return "", TooLarge()
	}
	return strings.TrimLeft(text, "\ufeff"), nil
}

// TooLarge is the fault of a text past the limit.
func TooLarge() error {
	return fault.Invalid("DOCUMENT_TOO_LARGE", "The document would be larger than 1 MiB, the limit. Split it.")
}
