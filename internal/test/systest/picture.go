package systest

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/color"
	"image/gif"
	"image/jpeg"
	"image/png"
)

// A Picture is an image file with the type that it claims.
type Picture struct {
	MIME string `json:"mime"`
	Data []byte `json:"data"`
}

// PNG returns a small picture. Each shade gives other bytes.
func PNG(shade uint8) Picture {
	var file bytes.Buffer
	_ = png.Encode(&file, gradient(shade)) // A buffer takes every write, here and below.
	return Picture{"image/png", file.Bytes()}
}

// JPEG is PNG in another format.
func JPEG(shade uint8) Picture {
	var file bytes.Buffer
	_ = jpeg.Encode(&file, gradient(shade), nil)
	return Picture{"image/jpeg", file.Bytes()}
}

// GIF is PNG in another format.
func GIF(shade uint8) Picture {
	var file bytes.Buffer
	_ = gif.Encode(&file, gradient(shade), nil)
	return Picture{"image/gif", file.Bytes()}
}

// DataURL returns the picture as an avatar is written.
func (p Picture) DataURL() string {
	return "data:" + p.MIME + ";base64," + base64.StdEncoding.EncodeToString(p.Data)
}

func gradient(shade uint8) image.Image {
	const side = 64
	picture := image.NewRGBA(image.Rect(0, 0, side, side))
	for x := range side {
		for y := range side {
			picture.Set(x, y, color.RGBA{shade, uint8(4 * x), uint8(4 * y), 255})
		}
	}
	return picture
}
