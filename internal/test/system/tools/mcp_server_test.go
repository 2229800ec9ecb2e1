package tools_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

func serversOf(bot *systest.Bot) string { return "/api/bots/" + bot.ID + "/mcp-servers" }

func giveServer(s *systest.Server, bot *systest.Bot, name string, definition any) *systest.Response {
	return s.Do("PUT "+serversOf(bot)+"/"+name, definition)
}

func gardenWith(t *testing.T, can string) systest.Object {
	t.Helper()
	return systest.Object{"command": gardenProgram(t), "args": []string{gardenArgument}, "env": systest.Object{"CAN": can}}
}

func TestABotUsesTheOwnersServersFromItsNextTurn(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, s *systest.Server, bot *systest.Bot) {
		// The CLIs' own settings may have a server of the same name.
		config := filepath.Join(s.Home, ".codex", "config.toml")
		systest.Plant(t, config, systest.ReadFile(t, config)+"\n[mcp_servers.weather]\ncommand = 'false'\nenabled = false\n")
		bot.Ask("The password is plum.")

		giveServer(s, bot, "garden", gardenWith(t, "the-blue-can")).Has(200).Is(`{"server":{"status":"ready"}}`)
		weather := systest.Object{"url": serveWeather(t, "sky-token").URL, "headers": systest.Object{"Authorization": "Bearer sky-token"}}
		giveServer(s, bot, "weather", weather).Has(200).Is(`{"server":{"status":"ready", "tools":[{"name":"forecast"}]}}`)
		const water = `[[tool garden__water {"name":"roses"}]]`
		expect.Mentions(t, bot.Ask(water), "watered roses with the-blue-can")
		systest.HeardInOrder(t, s.AwaitRequest("roses"), "The password is plum.", water)
		expect.Mentions(t, bot.Ask(`[[tool weather__forecast {}]]`), "rain at noon")
		for _, process := range s.Descendants() {
			if strings.Contains(process.Command, "blue-can") || strings.Contains(process.Command, "sky-token") {
				t.Errorf("a command line has a secret: %s", process.Command)
			}
		}

		bot.Update(systest.Object{"permissions": "ask"})
		bot.Send(`[[tool list_bots {}]] [[tool garden__water {"name":"ferns"}]] [[tool garden__wither {}]]`)
		bot.AwaitItem(`{"card":{"status":"open", "mcpServer":"garden", "mcpTool":"water", "detail":"*ferns*"}}`)
		bot.Allow("garden: water")
		denied := bot.AwaitItem(`{"card":{"status":"open", "title":"garden: wither"}}`).Text("id")
		s.Do("POST /api/cards/"+denied+"/answer", `{"choice":"deny"}`).Has(200)
		bot.AwaitItem(`{"message":"result: *APPROVAL_DENIED*"}`)
		s.Get(serversOf(bot)).Is(`{"servers":[{"name":"garden", "status":"ready"}, {"name":"weather"}]}`)
	})
}

func TestARuleOrACardForAToolGoesWithItsServer(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	bot := s.CreateBot("Mio", "claude", systest.Object{"permissions": "ask"})
	garden, rules := gardenWith(t, "rain"), bot.Path+"/rules"
	giveServer(s, bot, "garden", garden).Has(200)
	allowAlways := func(plant string) {
		t.Helper()
		bot.Send(`[[tool garden__water {"name":"` + plant + `"}]]`)
		id := bot.AwaitItem(`{"card":{"status":"open", "offers":[{"id":"tool", "rules":[{"tool":"garden/water"}]}]}}`).Text("id")
		s.Do("POST /api/cards/"+id+"/answer", `{"choice":"allow", "offer":"tool"}`).Has(200)
		bot.AwaitItem(`{"id":"` + id + `", "card":{"result":{"failed":false}}}`)
		bot.AwaitIdle()
	}

	allowAlways("ferns")
	garden["env"] = systest.Object{"CAN": "morning-dew", "CAN_TOKEN": "morning-dew"}
	giveServer(s, bot, "garden", garden).Has(200)
	expect.Mentions(t, bot.Ask(`[[tool garden__water {"name":"roses"}]]`), "watered roses with morning-dew")
	s.Get(bot.Path + "/work?limit=1").Is(`{"turns":[{"steps":[{"output":"watered roses with [secret]"}]}]}`)

	bot.Send(`[[tool garden__wither {}]]`)
	bot.Allow("garden: wither")
	bot.AwaitItem(`{"card":{"mcpTool":"wither", "result":{"failed":true}}}`)
	bot.AwaitIdle()

	bot.Send(`[[tool garden__pid {}]]`)
	bot.AwaitItem(`{"card":{"mcpTool":"pid", "status":"open"}}`)
	giveServer(s, bot, "garden", gardenWith(t, "another program")).Has(200)
	bot.AwaitItem(`{"card":{"mcpTool":"pid", "status":"withdrawn"}}`)
	bot.AwaitItem(`{"message":"result: *Nothing was done. The MCP server was removed or replaced.*"}`)
	s.Get(rules).Is(`{"rules":[]}`)
	bot.AwaitIdle()

	allowAlways("moss")
	s.Do("POST "+rules, `{"tool":"garden-2/water"}`)
	s.Do("DELETE "+serversOf(bot)+"/garden", nil).Has(204)
	s.Get(rules).Is(`{"rules":[{"tool":"garden-2/water"}]}`)
}

func TestAnACPAgentUsesTheOwnersServerAfterACard(t *testing.T) {
	t.Parallel()
	s := systest.New(t)
	s.InstallGemini()
	s.Start()
	bot := s.CreateBot("Mio", "gemini", systest.Object{"permissions": "ask"})
	giveServer(s, bot, "garden", gardenWith(t, "rain")).Has(200)
	bot.Send(`[[tool water {"name":"ferns"}]]`)
	bot.Allow("garden: water")
	bot.AwaitItem(`{"message":"result: *watered ferns with rain*"}`)
}

func TestAServerIsConfinedAndKeepsItsSecrets(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	mio, ren := s.CreateBot("Mio", "claude"), s.CreateBot("Ren", "claude")
	asked := ren.Seat().Call("request_secret", systest.Object{"toolId": "garden", "label": "Can", "message": "For the roses"})
	secret := asked.Text("request.id")
	s.Do("POST /api/secret-requests/"+secret+"/submit", `{"value":"the-red-can\n"}`).Has(200)

	definition := gardenWith(t, "${secret:Can}")
	giveServer(s, mio, "garden", definition).Has(200).Is(`{"server":{"status":"ready", "env":{"CAN":""}}}`)
	definition["env"] = systest.Object{"CAN": "", "HOSE": "the-green-hose"}
	giveServer(s, mio, "garden", definition).Has(200).Is(`{"server":{"env":{"CAN":"", "HOSE":""}}}`)
	garden := mio.ServerSeat("garden")
	call := func(tool, name string) string { return garden.Begin(tool, systest.Object{"name": name})() }
	expect.Lines(t, call("water", "moss"), "watered moss with the-red-can")

	private := filepath.Join(filepath.Dir(s.Root), "diary")
	systest.Plant(t, private, "Dear diary")
	expect.Mentions(t, call("read", private), "permission denied")
	pid := call("pid", "")
	expect.Mentions(t, mio.Ask("[[sh cat /proc/"+pid+"/environ]]"), "Permission denied")

	expect.Mentions(t, call("wither", ""), "The MCP server garden has ended (exit status 3).", "no water in •••")
	s.Get("/api/notices").Is(`{"notices":[{"code":"MCP_SERVER_FAILED", "botId":%q}]}`, mio.ID)
	s.Get(serversOf(mio)).Is(`{"servers":[{"status":"failed", "problem":"*no water in •••"}]}`)
	pidFile := filepath.Join(t.TempDir(), "pid")
	systest.Plant(t, pidFile, call("pid", ""))
	s.Get("/api/notices").Is(`{"notices":[]}`)

	s.Do("DELETE /api/secrets/"+secret, nil).Has(204)
	expect.Mentions(t, call("water", "moss"), "needs a secret that has been deleted")
	systest.AwaitEnd(t, pidFile)
	for range 2 {
		s.Do("DELETE "+serversOf(mio)+"/garden", nil).Has(204)
	}
	s.Get(serversOf(mio)).Is(`{"servers":[]}`)
	s.Do("POST "+serversOf(mio)+"/garden/test", nil).Refuses(404, "MCP_SERVER_NOT_FOUND")
}

func TestAServerThatFailsSaysWhyAndTheBotGoesOn(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	mio := s.CreateBot("Mio", "codex")
	weather, closed := serveWeather(t, "sky-token"), httptest.NewServer(nil)
	elsewhere := httptest.NewServer(http.RedirectHandler(weather.URL, http.StatusTemporaryRedirect))
	t.Cleanup(elsewhere.Close)
	closed.Close()
	for problem, definition := range map[string]systest.Object{
		"has ended (exit status 7). It printed: no token": {"command": `sh -c "echo no token >&2; exit 7"`},
		"did not answer within 1 second.":                 {"command": "sleep", "args": []string{"600"}, "timeoutSeconds": 1},
		"could not be started: no-such-program is not on": {"command": "no-such-program"},
		"wants other credentials (401)":                   {"url": weather.URL},
		"redirects to " + weather.URL:                     {"url": elsewhere.URL, "headers": systest.Object{"Authorization": "Bearer sky-token"}},
		"cannot be reached":                               {"url": closed.URL},
	} {
		giveServer(s, mio, "broken", definition).Has(200).
			Is(`{"server":{"status":"failed", "tools":[], "problem":%q}}`, "The MCP server broken "+problem+"*")
	}
	for words, definition := range map[string]string{
		"either":        `{"command":"true", "url":"http://localhost/"}`,
		"url must":      `{"url":"file:///etc/passwd"}`,
		"command line":  `{"command":"true", "args":["${secret:Can}"]}`,
		"stored secret": `{"command":"true", "env":{"CAN":"${secret:Can}"}}`,
		"one line":      `{"url":"http://localhost/", "headers":{"A":"b\r\nC: d"}}`,
		"in env":        `{"command":"TOKEN=1 true"}`,
	} {
		giveServer(s, mio, "bad", definition).Refuses(400, "MCP_SERVER_INVALID", words)
	}
	// A stored header stays with its host.
	withToken := func(url, value string) *systest.Response {
		return giveServer(s, mio, "weather", systest.Object{"url": url, "headers": systest.Object{"Authorization": value}})
	}
	withToken(weather.URL, "Bearer sky-token").Has(200)
	withToken(weather.URL+"/mcp", "").Has(200).Is(`{"server":{"status":"ready"}}`)
	withToken(elsewhere.URL, "").Refuses(400, "MCP_SERVER_INVALID", "Enter its value again")
	s.Do("DELETE "+serversOf(mio)+"/weather", nil).Has(204)
	for _, name := range []string{"bellteam", "a__b", "a.b", "Broken"} {
		giveServer(s, mio, name, `{"command":"true"}`).Refuses(400, "MCP_SERVER_INVALID")
	}

	// The bot answers while a server has yet to say a word.
	gate, saved := systest.NewGate(t), make(chan struct{})
	go func() {
		defer close(saved)
		script := gate.Command + "; exec " + gardenProgram(t) + " " + gardenArgument
		giveServer(s, mio, "garden", systest.Object{"command": "sh", "args": []string{"-c", script}, "timeoutSeconds": 600})
	}()
	gate.Await()
	expect.Mentions(t, mio.Ask("hello"), "echo: hello")
	s.Get(serversOf(mio)).Is(`{"servers":[{"status":"failed"}, {"status":"connecting"}]}`)
	gate.Open()
	<-saved
}

func TestACallThatARestartCutsOffIsNotMadeAgain(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	mio := s.CreateBot("Mio", "claude")
	giveServer(s, mio, "garden", gardenWith(t, "rain")).Has(200)
	garden, pidFile := mio.ServerSeat("garden"), filepath.Join(t.TempDir(), "pid")
	result := garden.Begin("hang", systest.Object{"name": pidFile})
	systest.Eventually(t, func() error {
		pid, _ := os.ReadFile(pidFile) // The file is there before the id is in it.
		_, err := strconv.Atoi(string(pid))
		return err
	})
	s.SignalDaemon("deliverd", syscall.SIGKILL)
	expect.Mentions(t, result(), "MCP_CALL_CUT_OFF")
	expect.Mentions(t, garden.Begin("water", systest.Object{"name": "moss"})(), "watered moss")
	s.Stop()
	systest.AwaitEnd(t, pidFile)
}

func TestABotWithAServerLeavesAiterm(t *testing.T) {
	t.Parallel()
	s := systest.StartOnAiterm(t)
	mio := s.CreateBot("Mio", "claude")
	s.Get("/api/bots/" + mio.ID).Is(`{"bot":{"driver":"aiterm"}}`)
	giveServer(s, mio, "broken", `{"command":"false"}`).Has(200)
	s.Get("/api/bots/" + mio.ID).Is(`{"bot":{"driver":"direct"}}`)
}
