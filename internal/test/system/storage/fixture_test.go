package storage_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
	"bellteam/internal/test/testenv"
)

const fixtures = "testdata/releases"

var newFixture = flag.String("fixture", "", "write this release's data into "+fixtures+", under that name")

// A fixture is a release's data folder, as a backup, with what that release answered from it.
type fixture struct {
	Root, GuestKey string
	// Owner and Guest have the answers to each of them, by path.
	Owner, Guest map[string]json.RawMessage
}

func TestEveryReleasesDataOpensWhole(t *testing.T) {
	t.Parallel()
	if *newFixture != "" {
		writeFixture(t, filepath.Join(fixtures, *newFixture))
	}
	releases, err := os.ReadDir(fixtures)
	expect.NoError(t, err)
	for _, release := range releases {
		t.Run(release.Name(), func(t *testing.T) {
			dir := filepath.Join(fixtures, release.Name())
			var then fixture
			expect.NoError(t, json.Unmarshal([]byte(systest.ReadFile(t, dir+"/readings.json")), &then))
			s, _ := restore(t, dir+"/backup.tar.gz")
			furnishable(s)
			// A seat that was running starts again, and adds to its chat. That must wait for the readings.
			launch := holdClaude(t, s)
			s.Flags = append(s.Flags, "--extra-seat-idle", "0s") // It has been idle since the release.
			s.Start()
			// A reading is a shape: a later version may say more, but nothing less and nothing else.
			compare := func(readings map[string]json.RawMessage, do func(string, any, ...string) *systest.Response) {
				for path, shape := range readings {
					response := do("GET "+path, nil)
					if response.Status != 200 {
						t.Errorf("%s is lost: %d %s", path, response.Status, response.Raw)
						continue
					}
					now := response.JSON
					now.Raw = []byte(strings.ReplaceAll(reading(response), s.Root, then.Root))
					if path == "/api/settings" {
						now.Raw = withoutNewFeatures(t, now, shape)
					}
					if err := now.Fits(string(shape)); err != nil {
						t.Error(err)
					}
				}
			}
			compare(then.Owner, s.Do)
			guest := s.CreateGuest("Returning")
			guest.Key = then.GuestKey
			compare(then.Guest, guest.Do)
			launch.Open()
			checkUnsurveyed(t, s)
			checkUnfinishedGoesOn(t, s)
		})
	}
}

// withoutNewFeatures takes the features that a release did not have out of the list of settings. They must be off.
func withoutNewFeatures(t *testing.T, now systest.JSON, then json.RawMessage) []byte {
	var kept []json.RawMessage
	for _, feature := range now.List("settings") {
		if strings.Contains(string(then), `"`+feature.Text("id")+`"`) {
			kept = append(kept, feature.Raw)
		} else {
			feature.Is(`{"enabled":false}`)
		}
	}
	list, err := json.Marshal(args{"settings": kept})
	expect.NoError(t, err)
	return list
}

// holdClaude makes Claude Code wait at the gate as it starts.
func holdClaude(t *testing.T, s *systest.Server) *systest.Gate {
	gate, dir := systest.NewGate(t), t.TempDir()
	script := fmt.Sprintf("#!/bin/sh\n%s\nexec %s/claude \"$@\"\n", gate.Command, testenv.CLIs(t))
	systest.WriteFiles(t, dir, map[string]string{"claude": script})
	s.Install(dir)
	return gate
}

// checkUnsurveyed looks for what furnish stores and no reading shows.
func checkUnsurveyed(t *testing.T, s *systest.Server) {
	mio := s.Bot(s.Get("/api/hosts").Text("botIds.0"))
	expect.Mentions(t, string(s.Get("/api/harnesses").Raw), "my-agent --acp")
	s.Get("/api/setup").Is(`{"complete":true}`)
	s.Get("/api/subscription").Is(`{"subscription":{"entitled":true}}`)
	s.Get("/api/usage").Is(`{"allowances":[{"dailyTurns":40}]}`)
	s.Get(mio.Path + "/memory/candidates?limit=1").Is(`{"items":[{}]}`)
	s.Get(mio.Path + "/memory?query=short").Is(`{"items":[{"content":"The owner likes short answers."}]}`)
	s.Get(mio.Path + "/knowledge?query=folder").Is(`{"items":[{"title":"Backup steps"}]}`)
	systest.Eventually(t, func() error { return s.Get("/api/search?q=Status").Fits(`{"items":[{}, {"excerpt":"Status?"}]}`) })
	secret := mio.AwaitItem(`{"kind":"secret_request"}`).Text("id")
	expect.Lines(t, systest.ReadFile(t, s.Root+"/shared/tools/weather/secrets/"+secret), "not-a-real-key")
	expect.Lines(t, systest.ReadFile(t, s.Root+"/given/"+mio.ID+"/secrets/"+secret), "not-a-real-key")
	s.Get(mio.Path+"/access").Is(`{"secrets":[{"id":%q, "askedBy":%q, "granted":true}]}`, secret, mio.ID)
	expect.Mentions(t, systest.ReadFile(t, s.Root+"/server/apns/AuthKey_KEY1234567.p8"), "PRIVATE KEY")
	if systest.Exists(s.Root+"/shared/tools/apns") || systest.Exists(s.Root+"/shared/tools/bellteam-settings/settings.json") {
		t.Error("the server's keys are still among the shared tools")
	}
}

// checkUnfinishedGoesOn answers cards that were left open, and takes back what was in the trash.
func checkUnfinishedGoesOn(t *testing.T, s *systest.Server) {
	answer := func(shape, choice string) *systest.Bot {
		for _, card := range s.Get("/api/cards").List("cards") {
			if card.Fits(shape) == nil {
				s.Do("POST /api/cards/"+card.Text("id")+"/answer", args{"choice": choice}).Has(200)
				return s.Bot(card.Text("botId"))
			}
		}
		t.Fatalf("no open card is %s", shape)
		return nil
	}
	asker, waiter := answer(`{"title":"Which day?"}`, "Mon"), answer(`{"detail":"export LANG=C\n"}`, "allow")
	asker.AwaitItem(`{"direction":"incoming", "message":"echo: *Mon"}`)
	waiter.AwaitItem(`{"direction":"incoming", "message":"echo: Are you there?"}`)
	for _, kind := range []string{"bots", "rooms"} {
		s.Do("POST /api/"+kind+"/"+s.Get("/api/trash/"+kind).Text(kind+".0.id")+"/restore", nil).Has(200)
	}
}

func writeFixture(t *testing.T, dir string) {
	f := furnish(t)
	made := fixture{Root: f.Root, GuestKey: f.visitor.Key, Owner: map[string]json.RawMessage{}, Guest: map[string]json.RawMessage{}}
	paths := []string{"/account", "/presets", "/api/teams"}
	for _, room := range append(f.Get("/api/rooms").List("rooms"), f.Get(accountsRooms).List("rooms")...) {
		paths = append(paths, "/rooms/"+room.Text("id")+"/events")
	}
	for _, path := range paths {
		response := f.visitor.Do("GET "+path, nil)
		response.Has(200)
		made.Guest[path] = json.RawMessage(reading(response))
	}
	for path, reading := range survey(t, f.Server) {
		made.Owner[path] = json.RawMessage(reading)
	}
	text, err := json.MarshalIndent(made, "", " ")
	expect.NoError(t, err)
	systest.Plant(t, dir+"/readings.json", string(text)+"\n")
	f.Run("backup", dir+"/backup.tar.gz")
}
