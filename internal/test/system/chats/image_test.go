package chats_test

import (
	"bytes"
	"image"
	"image/jpeg"
	"math/rand/v2"
	"strings"
	"testing"

	"bellteam/internal/test/systest"
)

func TestAnyNumberOfImagesReachTheModelAndStayInTheChat(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, s *systest.Server, bot *systest.Bot) {
		pictures := []systest.Picture{systest.PNG(1), systest.JPEG(2), systest.GIF(3), systest.PNG(4), systest.PNG(5)}
		id := bot.Post(systest.Object{"message": "five pictures", "images": pictures}).Has(200).Text("delivery_id")

		bot.ChatIs("owner: five pictures", "bot: echo: five pictures")
		if got := s.AwaitRequest("five pictures").Images; got != len(pictures) {
			t.Errorf("the model got %d images", got)
		}
		var item struct {
			URLs []string `json:"image_urls"`
		}
		bot.Items()[0].Is(`{"image":true, "image_count":5, "image_url":"/api/message-images/user/%s-1.png",
			"image_urls":["*-1.png", "*-2.jp*g", "*-3.gif", "*-4.png", "*-5.png"]}`, id).Decode(&item)
		for i, url := range item.URLs {
			response := s.Do("GET "+url, nil)
			response.HasHeaders("Content-Type: "+pictures[i].MIME, "X-Content-Type-Options: nosniff", "Cache-Control: private*immutable")
			if !bytes.Equal(response.Has(200).Raw, pictures[i].Data) {
				t.Errorf("%s is not the picture that was sent", url)
			}
		}

		// As older apps send it, and without words.
		bot.Post(systest.Object{"message": "", "image": systest.PNG(6)}).Has(200)
		bot.AwaitIdle()
		bot.Items()[2].Is(`{"message":"", "image":true, "image_urls":["*"], "delivery":"delivered"}`)
		if requests := s.Model.Requests(); requests[len(requests)-1].Images != 1 {
			t.Error("the model did not get the image that came alone")
		}
	})
}

func TestABotShowsTheOwnerAnImageInOneBubble(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, s *systest.Server, bot *systest.Bot) {
		picture := systest.PNG(1)
		systest.WriteFile(t, bot.Dir+"/chart.png", string(picture.Data))

		bot.Send(`[[tool sendmessage {"target":"user", "message":"Here it is.", "image":"chart.png"}]] [[say I sent the chart.]]`)

		bot.ChatIs("owner: *", "bot: Here it is.")
		url := bot.Items()[1].Is(`{"image":true, "image_url":"/api/message-images/%s/*.png"}`, bot.ID).Text("image_url")
		if !bytes.Equal(s.Get(url).Raw, picture.Data) {
			t.Errorf("%s is not the bot's picture", url)
		}
	})
}

func TestABotForwardsAnImageByThePathThatCameWithIt(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	mio, ren := s.CreateBot("Mio", "claude"), s.CreateBot("Ren", "claude")
	mio.Post(systest.Object{"message": "for Ren", "image": systest.JPEG(1)}).Has(200)
	_, attribute, _ := strings.Cut(s.AwaitRequest("for Ren").Input, ` images="`)
	path, _, _ := strings.Cut(attribute, `"`)

	mio.Seat().Call("sendmessage", systest.Object{"target": ren.ID, "message": "passed on", "image": path})

	if got := s.AwaitRequest("passed on").Images; got != 1 {
		t.Errorf("Ren's model got %d images, want 1", got)
	}
}

func TestAPhotoOfACamerasSizeIsScaledDownForClaude(t *testing.T) {
	t.Parallel()
	photo := image.NewGray(image.Rect(0, 0, 4000, 3000))
	_, _ = rand.NewChaCha8([32]byte{}).Read(photo.Pix) // Noise does not compress.
	var file bytes.Buffer
	if err := jpeg.Encode(&file, photo, &jpeg.Options{Quality: 90}); err != nil {
		t.Fatal(err)
	}
	s := systest.Start(t)
	bot := s.CreateBot("Mio", "claude")

	bot.Post(systest.Object{"message": "look", "image": systest.Picture{MIME: "image/jpeg", Data: file.Bytes()}}).Has(200)

	bot.ChatIs("owner: look", "bot: echo: look")
	// Anthropic's API takes far less than BellTeam does, and the scripted model would not mind.
	if r := s.AwaitRequest("look"); r.Images != 1 || len(r.Body) > 5_000_000 {
		t.Errorf("of a photo of %d bytes, the model got %d images in %d bytes", file.Len(), r.Images, len(r.Body))
	}
}
