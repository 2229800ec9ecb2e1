// Package picture checks and keeps images: attachments and avatars.
package picture

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	_ "image/gif" // The formats that image.Decode knows.
	_ "image/jpeg"
	_ "image/png"
	"sync"

	_ "golang.org/x/image/webp" // Likewise.
)

// maxPixels bounds the memory that a small file can claim when it is decoded.
const maxPixels = 64_000_000

// extensions has the accepted formats, by media type.
var extensions = map[string]string{"image/png": "png", "image/jpeg": "jpg", "image/webp": "webp", "image/gif": "gif"}

// decoding lets one image at a time take memory.
var decoding sync.Mutex

// check says what is wrong with data as an image of the given type, in words that follow "The image".
// A broken image that reached a CLI would stay in its history and fail every later turn.
func check(data []byte, mime string) error {
	if len(data) == 0 {
		return errors.New("is empty")
	}
	size, format, err := image.DecodeConfig(bytes.NewReader(data))
	switch {
	case errors.Is(err, image.ErrFormat):
		return errors.New("is not a PNG, JPEG, WebP or GIF")
	case "image/"+format != mime:
		return fmt.Errorf("is named %s but holds image/%s", mime, format)
	case size.Width*size.Height > maxPixels:
		return fmt.Errorf("has %d×%d pixels; the limit is 64 megapixels", size.Width, size.Height)
	case err != nil || !isWhole(data, format):
		return errors.New("is cut off or damaged")
	}
	return nil
}

func isWhole(data []byte, format string) bool {
	switch {
	case format == "webp" && int(binary.LittleEndian.Uint32(data[4:]))+8 > len(data):
		return false
	case format == "webp" && string(data[12:16]) == "VP8X" && data[20]&0x02 != 0:
		return true // Animated, which the decoder cannot read; its stated length has to do.
	case format == "gif" && !bytes.HasSuffix(bytes.TrimRight(data, "\x00\r\n"), []byte{0x00, ';'}):
		return false // The decoder reads only the first frame.
	}
	decoding.Lock()
	defer decoding.Unlock()
	_, _, err := image.Decode(bytes.NewReader(data))
	return err == nil
}
