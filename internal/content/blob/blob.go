// Package blob is what the server and the bridge agree on about the files of a work surface.
package blob

import (
	"mime"
	"path/filepath"
	"slices"

	"bellteam/internal/fault"
)

// MaxBytes is the limit of one file.
const MaxBytes = 25 << 20

// Opaque is the media type of bytes of which nothing is known.
const Opaque = "application/octet-stream"

const (
	CodeNotFound  = "BLOB_NOT_FOUND"
	CodeTooLarge  = "BLOB_TOO_LARGE"
	CodeOverQuota = "BLOB_QUOTA_EXCEEDED"
)

// TooLarge is the fault for a file of more than MaxBytes.
func TooLarge() error {
	return fault.Invalid(CodeTooLarge,
		"The file is larger than %d MiB, which is the limit. Send a smaller one, or link to it.", MaxBytes>>20)
}

// IsImage reports whether a media type is one of those that are shown. SVG is not, as it can hold scripts.
func IsImage(mediaType string) bool {
	return slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, mediaType)
}

// Claim gives the media type that a file's name suggests. An image's name is not trusted, since
// a .png is often a JPEG.
func Claim(name string) string {
	if byName := mime.TypeByExtension(filepath.Ext(name)); byName != "" && !IsImage(byName) {
		return byName
	}
	return Opaque
}
