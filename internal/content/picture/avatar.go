package picture

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"strings"

	"bellteam/internal/fault"
	pb "bellteam/proto/bellteam/v1"
)

const maxAvatarLength = 3_000_000

// CodeNoAvatar is the fault for someone who has no avatar.
const CodeNoAvatar = "AVATAR_NOT_FOUND"

// AvatarVersion names an avatar by its data URL. It is empty for no avatar.
func AvatarVersion(dataURL string) string {
	if dataURL == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(dataURL))
	return hex.EncodeToString(sum[:8])
}

// Avatar gives the picture of a data URL, or the fault CodeNoAvatar.
func Avatar(dataURL string) (*pb.Avatar, error) {
	mime, data, ok := parseDataURL(dataURL)
	if !ok {
		// The Apple app fails its whole list when this fault has a sentence.
		return nil, fault.NotFound(CodeNoAvatar, "")
	}
	return &pb.Avatar{Mime: mime, Data: data, Version: AvatarVersion(dataURL)}, nil
}

// CheckAvatar gives a fault with the given code unless dataURL is empty or holds a sound image.
func CheckAvatar(dataURL, code string) error {
	if dataURL == "" {
		return nil
	}
	if len(dataURL) > maxAvatarLength {
		return fault.Invalid(code, "The avatar is too large: its data URL may have 3,000,000 characters, about 2 MB of image.")
	}
	mime, data, ok := parseDataURL(dataURL)
	if !ok {
		return fault.Invalid(code, "avatar must be empty, or a base64 data URL of a PNG, JPEG, WebP or GIF.")
	}
	if err := check(data, mime); err != nil {
		return fault.Invalid(code, "The avatar %v.", err)
	}
	return nil
}

// DataURL reads an image file into a data URL.
func DataURL(file *pb.Upload) (string, error) {
	data, err := read(file, "The image")
	return "data:" + file.GetMime() + ";base64," + base64.StdEncoding.EncodeToString(data), err
}

func parseDataURL(dataURL string) (mime string, data []byte, ok bool) {
	head, encoded, _ := strings.Cut(dataURL, ";base64,")
	mime, isDataURL := strings.CutPrefix(head, "data:")
	data, err := base64.StdEncoding.DecodeString(encoded)
	return mime, data, isDataURL && extensions[mime] != "" && err == nil
}
