package chats_test

import (
	"path/filepath"
	"strings"
	"testing"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

func TestABadMessageIsRefusedBeforeAnyCLISeesIt(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	bot := s.CreateBot("Mio", "claude")
	png, jpeg, gif := systest.PNG(1), systest.JPEG(1), systest.GIF(1)
	withImage := func(mime string, data []byte) systest.Object {
		return systest.Object{"message": "look", "images": []systest.Picture{png, {MIME: mime, Data: data}}}
	}

	for code, bodies := range map[string][]any{
		"INVALID_JSON": {
			"", "hello", `{"message":"cut`, `{"message":"a"} trailing`, `["a"]`, "null",
			`{"message":"a","deep":` + strings.Repeat("[", 100) + strings.Repeat("]", 100) + "}",
		},
		"MESSAGE_REQUIRED": {`{}`, `{"message":" \n"}`, `{"message":7}`, `{"message":["a"]}`, `{"message":"","images":[]}`},
		"IMAGE_INVALID": {
			`{"message":"a","images":"a.png"}`, `{"message":"a","images":[7]}`,
			`{"message":"a","images":[{"mime":"image/png","data":"not base64!"}]}`,
			`{"message":"a","image":{"path":"/etc/hostname"}}`,
			withImage("image/svg+xml", []byte("<svg/>")),
			withImage(png.MIME, []byte{}),
		},
		"IMAGE_FILE_INVALID": {
			withImage(png.MIME, []byte("just text")),
			withImage(png.MIME, jpeg.Data),
			withImage(png.MIME, png.Data[:len(png.Data)/2]),
			withImage(jpeg.MIME, jpeg.Data[:len(jpeg.Data)*9/10]),
			withImage(gif.MIME, gif.Data[:len(gif.Data)*9/10]),
		},
		"IMAGE_FILE_TOO_LARGE": {withImage(png.MIME, append(png.Data, make([]byte, 25<<20)...))},
		"MESSAGE_TOO_LARGE":    {systest.Object{"message": strings.Repeat("x", 1<<20+1)}},
		"REQUEST_TOO_LARGE":    {`{"message":"` + strings.Repeat("x", 96<<20) + `"}`},
	} {
		for _, body := range bodies {
			bot.Post(body).Refuses(400, code)
		}
	}

	bot.Summary().Is(`{"online":false, "recent":null}`)
	if kept, _ := filepath.Glob(filepath.Join(s.Root, "owner", "messages", "assets", "*")); len(kept) > 0 {
		t.Errorf("images of refused messages were kept: %v", kept)
	}
	bot.Send("hello")
	bot.ChatIs("owner: hello", "bot: echo: hello")
}

func TestTheLongestMessageReachesTheBotWhole(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, s *systest.Server, bot *systest.Bot) {
		const script = "[[say Read.]] "
		text := script + strings.Repeat("x", 1<<20-len(script))

		bot.Send(text)

		bot.ChatIs("owner: "+text, "bot: *")
		got := s.AwaitRequest("").Prompt()
		if bot.Harness == "codex" { // It takes no input this long, and is told of a file.
			_, file, _ := strings.Cut(got, " in ")
			expect.Equal(t, "its folder", filepath.Dir(file), filepath.Join(bot.Dir, "messages", "long"))
			got = systest.ReadFile(t, file)
		}
		if !strings.Contains(got, text) {
			t.Errorf("the bot got %d of %d bytes", len(got), len(text))
		}
	})
}

func TestUnknownAndMalformedIDsAreRefused(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	bot := s.CreateBot("Mio", "claude")

	for _, route := range []string{"GET ", "PATCH ", "DELETE ", "POST /restart", "GET /screen", "GET /avatar",
		"GET /messages", "POST /messages", "GET /queue", "GET /export"} {
		method, rest, _ := strings.Cut(route, " ")
		body := map[string]any{"PATCH": `{"name":"Ren"}`, "POST": `{"message":"hello"}`}[method]
		for _, id := range []string{"bot-00000000", strings.ToUpper(bot.ID), "%00"} {
			s.Do(method+" /api/bots/"+id+rest, body).Refuses(404, "BOT_NOT_FOUND")
		}
		for _, id := range []string{"..", "%2e%2e", "..%2Fowner", bot.ID + "%2F..%2F" + bot.ID} {
			s.Do(method+" /api/bots/"+id+rest, body).Refuses(400, "PATH_INVALID")
		}
	}
	s.Do("GET /api/message-images/user/none.png", nil).Refuses(404, "IMAGE_ASSET_NOT_FOUND")
	for _, file := range []string{"user/..%2F..%2Fprofile.json", "../profile.json", bot.ID + "/..%2F..%2Fbot.json"} {
		s.Do("GET /api/message-images/"+file, nil).Refuses(400, "PATH_INVALID")
	}
	s.Do("GET /api/bots/%FF", nil).Refuses(400, "PARAMETER_INVALID")
	s.Do("GET /api/nothing", nil).Refuses(404, "NOT_FOUND")
	s.Do("POST /api/bots", systest.Object{"name": "Ren", "role": strings.Repeat("x", 16<<20)}).Refuses(400, "REQUEST_TOO_LARGE", "16 MiB")

	s.Get("/api/bots").Is(`{"bots":[{"id":%q, "name":"Mio", "online":false}]}`, bot.ID)
}
