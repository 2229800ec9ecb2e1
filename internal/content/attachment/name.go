package attachment

import (
	"path"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"bellteam/internal/content/text"
)

const (
	maxNameLength = 255
	// A stored name has an id, a number and these two, and must fit the 255 bytes that disks allow.
	maxStemLength      = 40
	maxExtensionLength = 10
)

// Name gives what a file is called wherever it is shown or saved: its sender's name for it, with no
// folder, and with nothing that could make it read as another.
func Name(given string) string {
	name := norm.NFC.String(strings.ToValidUTF8(given[strings.LastIndexAny(given, `/\`)+1:], "_"))
	name = strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			return '_'
		}
		return r
	}, name))
	if strings.Trim(name, ".") == "" {
		return "file"
	}
	stem, extension := split(name)
	return text.Cut(stem, maxNameLength-len(extension)) + extension
}

// onDisk is a name as it can stand in any path or command without quotes.
func onDisk(name string) string {
	stem, extension := split(name)
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) || r == '.' || r == '-' {
			return r
		}
		return '_'
	}, text.Cut(stem, maxStemLength)+extension)
}

func split(name string) (stem, extension string) {
	if extension = path.Ext(name); len(extension) > maxExtensionLength {
		return name, ""
	}
	return strings.TrimSuffix(name, extension), extension
}
