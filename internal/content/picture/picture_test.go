package picture

import (
	"bytes"
	"image"
	"image/color"
	"image/color/palette"
	"image/gif"
	"image/jpeg"
	"image/png"
	"strings"
	"testing"
)

func samples(t *testing.T) map[string][]byte {
	frame := image.NewPaletted(image.Rect(0, 0, 8, 8), palette.Plan9[:4])
	frame.Set(3, 3, color.White)
	var pngs, jpegs, gifs bytes.Buffer
	for _, err := range []error{
		png.Encode(&pngs, frame), jpeg.Encode(&jpegs, frame, nil),
		gif.EncodeAll(&gifs, &gif.GIF{Image: []*image.Paletted{frame, frame}, Delay: []int{1, 1}}),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	// One transparent pixel, lossless.
	const pixel = "VP8L\x0d\x00\x00\x00\x2f\x00\x00\x00\x10\x07\x10\x11\x11\x88\x88\xfe\x07\x00"
	return map[string][]byte{
		"image/png": pngs.Bytes(), "image/jpeg": jpegs.Bytes(), "image/gif": gifs.Bytes(),
		"image/webp": []byte("RIFF\x1a\x00\x00\x00WEBP" + pixel),
	}
}

func TestAWholeImagePassesAndOneCutOffAnywhereDoesNot(t *testing.T) {
	for mime, data := range samples(t) {
		if err := check(data, mime); err != nil {
			t.Errorf("a whole %s %v", mime, err)
		}
		for length := range data {
			if check(data[:length], mime) == nil {
				t.Errorf("the first %d of %d bytes passed as %s", length, len(data), mime)
			}
		}
	}
}

func TestARefusalNamesItsCause(t *testing.T) {
	all := samples(t)
	vast := bytes.Clone(all["image/gif"])
	copy(vast[6:], "\xff\xff\xff\xff")
	for want, err := range map[string]error{
		"is empty":         check(nil, "image/png"),
		"is not a PNG":     check([]byte("<svg></svg>"), "image/png"),
		"holds image/jpeg": check(all["image/jpeg"], "image/png"),
		"64 megapixels":    check(vast, "image/gif"),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
