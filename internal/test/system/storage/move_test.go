package storage_test

import (
	"path/filepath"
	"strings"
	"testing"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/scripted"
	"bellteam/internal/test/systest"
)

func TestWhatWaitsFindsItsFilesAfterARestoreAtAnotherPath(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	bot := s.CreateBot("Mio", "claude", args{"permissions": "ask"})
	// The bot's messages wait until the owner has allowed this.
	systest.Plant(t, bot.Dir+"/environment/env.sh", "export LANG=C\n")
	room := s.CreateRoom("Desk", []*systest.Bot{bot, s.CreateBot("Ren", "claude")})
	withFiles := func(message string) any {
		return systest.Form(message,
			systest.FormPart{Field: "images", Name: "a.png", Mime: "image/png", Content: string(systest.PNG(1).Data)},
			systest.FormPart{Field: "files", Name: "figures.csv", Mime: "text/csv", Content: "1,2"})
	}
	bot.Post(withFiles(`{"message":"in the chat"}`), systest.FormHeader).Has(200)
	s.Do("POST /api/rooms/"+room.ID+"/messages", withFiles(`{"message":"in the room", "targets":["`+bot.ID+`"]}`), systest.FormHeader).Has(200)
	id := bot.Seat().Call("request_secret", args{"toolId": "weather", "label": "Key", "message": "For forecasts"}).Text("request.id")
	s.Do("POST /api/secret-requests/"+id+"/submit", args{"value": "not-a-real-key"}).Has(200)
	systest.Eventually(t, func() error { return s.Get("/api/queue").Fits(`{"items":[{}, {}, {}]}`) })
	file := filepath.Join(t.TempDir(), "backup.tar.gz")
	s.Run("backup", file)

	moved, _ := restore(t, file)
	moved.Start()
	secret := moved.Root + "/shared/tools/weather/secrets/" + id
	expect.Lines(t, systest.ReadFile(t, secret), "not-a-real-key")
	moved.Get("/api/secret-requests/" + id).Is(`{"request":{"status":"submitted", "path":"` + secret + `"}}`)
	moved.Get("/api/cards/" + id).Is(`{"card":{"path":"` + secret + `"}}`)
	moved.Bot(bot.ID).AwaitItem(`{"card":{"path":"` + secret + `"}, "secret_request":{"path":"` + secret + `"}}`)

	moved.Do("POST /api/cards/"+moved.Get("/api/cards").Text("cards.0.id")+"/answer", args{"choice": "allow"}).Has(200)
	// Messages that are released together may reach the model in one request.
	await := func(text string) *scripted.Request {
		request, err := moved.Model.Await(systest.Context(t), func(r *scripted.Request) bool { return strings.Contains(r.Input, text) })
		expect.NoError(t, err)
		return request
	}
	await("`" + secret + "`")
	assets := moved.Root + "/given/" + bot.ID + "/files/"
	for _, message := range []string{"in the chat", "in the room"} {
		request := await(message)
		expect.Mentions(t, request.Input, `file="`+assets, `images="`+assets)
		if request.Images == 0 || strings.Contains(request.Input, s.Root+"/given") {
			t.Errorf("with %d images, the model got %s", request.Images, request.Input)
		}
	}
}
