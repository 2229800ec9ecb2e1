package server_test

import (
	"bufio"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	_ "modernc.org/sqlite" // To play a newer BellTeam.

	"bellteam/internal/daemon"
	"bellteam/internal/daemon/logs"
	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
	"bellteam/internal/test/testenv"
)

func TestTheCommandLineShowsBotsAndTalksToThem(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	bot := s.CreateBot("みお", "claude")
	s.CreateBot("Ren", "codex")
	if printed := s.Run("version"); !strings.HasPrefix(printed, "bellteam ") {
		t.Errorf("the version is %q", printed)
	}
	systest.CommandFails(t, s.Try("restart"), "--all")
	systest.CommandFails(t, s.Try("restart", "gateway", "--all"), "--all")
	systest.CommandFails(t, s.Try("restart", "supervisor"), "DAEMON_NOT_FOUND", "schedulerd")
	systest.CommandFails(t, s.Try("send", "みお", "\xff"), "UTF-8")
	systest.CommandFails(t, s.Try("send", "みお", ""), "MESSAGE_REQUIRED")
	if outcome := s.Try("send", "Ren", "[[think nothing to say]]"); outcome.Code != 0 || outcome.Stdout != "" || !strings.Contains(outcome.Stderr, "without an answer") {
		t.Errorf("a turn with no answer gave %+v", outcome)
	}

	var answer strings.Builder
	send := s.Command("send", "みお", "[[sh touch asked]] [[say done]]")
	send.Stdout = &answer
	stderr, err := send.StderrPipe()
	expect.NoError(t, err, send.Start())
	if said, _ := bufio.NewReader(stderr).ReadString('\n'); !strings.Contains(said, "card") {
		t.Fatalf("`bellteam send` said %q, want a word on the card", said)
	}
	if listed := s.Run("bots"); !strings.Contains(listed, bot.ID+"  みお  claude  waiting for you\n") || !strings.Contains(listed, "  Ren   codex   online\n") {
		t.Errorf("the bots are\n%s", listed)
	}
	var listed struct{ Bots []struct{ ID, Name string } }
	if expect.NoError(t, json.Unmarshal([]byte(s.Run("bots", "--json")), &listed)); !slices.Contains(listed.Bots, struct{ ID, Name string }{bot.ID, "みお"}) {
		t.Errorf("the bots are %+v", listed)
	}
	if seats := s.Status().Seats; len(seats) != 2 {
		t.Errorf("the seats are %+v", seats)
	}

	s.Run("restart", "deliverd")
	card := bot.AwaitItem(`{"kind":"card"}`).Text("card.id")
	s.Do("POST /api/cards/"+card+"/answer", `{"choice":"allow"}`).Has(200)
	if err := send.Wait(); err != nil || answer.String() != "done\n" {
		t.Errorf("`bellteam send` printed %q, %v", &answer, err)
	}
}

func TestLogsFollowARequestAcrossDaemonsAndHoldNoText(t *testing.T) {
	t.Parallel()
	s := systest.New(t)
	systest.CommandFails(t, s.Try("logs"), "--root")
	s.Env = append(s.Env, "ANTHROPIC_API_KEY=private-key")
	s.Start()
	systest.CommandFails(t, s.Try("logs", "../state/deliverd"), "DAEMON_NOT_FOUND", "supervisor")
	follow := s.Command("logs", "-f", "-n", "1")
	output, err := follow.StdoutPipe()
	expect.NoError(t, err, follow.Start())
	overdue := context.AfterFunc(systest.Context(t), func() { _ = follow.Process.Kill() })
	defer overdue()
	defer func() { _, _ = follow.Process.Kill(), follow.Wait() }()
	lines := bufio.NewScanner(output)
	lines.Scan() // It is following now.

	bot := s.CreateBot("Mio", "claude")
	bot.Ask("private words")
	bot.Seat().Refused("sendmessage", systest.Object{"target": "private name", "message": "private words"}, "BOT_NOT_FOUND")
	daemons := map[string][]string{}
	for followed := false; !followed; {
		if !lines.Scan() {
			t.Fatalf("no request shows in both gateway's log and deliverd's: %v", daemons)
		}
		var record struct{ Daemon, Request string }
		expect.NoError(t, json.Unmarshal(lines.Bytes(), &record))
		daemons[record.Request] = append(daemons[record.Request], record.Daemon)
		seen := daemons[record.Request]
		followed = record.Request != "" && slices.Contains(seen, "gateway") && slices.Contains(seen, "deliverd")
	}
	s.Get("/api/system/daemons/roomd/log?lines=1").Is(`{"lines":["*serving*"]}`)

	s.Stop()
	all := s.Run("logs", "-n", "10000")
	var records []logs.Record
	for line := range strings.Lines(all) {
		records = append(records, logs.Parse(line))
	}
	if strings.Contains(all, "private") || !slices.IsSortedFunc(records, func(a, b logs.Record) int { return a.Time.Compare(b.Time) }) {
		t.Errorf("the logs hold private text, or are out of order:\n%s", all)
	}
	if last := s.Run("logs", "supervisor", "-n", "1"); logs.Parse(last).Msg != "stopped" {
		t.Errorf("the supervisor's last line is %q", last)
	}
}

func TestMetricsCoverEveryProcess(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	s.Run("restart", "roomd")
	for range 3 {
		s.Do("GET /api/bots/nobody", nil).Has(404)
	}
	s.CreateBot("Mio", "claude")
	metrics := s.Metrics()
	for series, want := range map[string]float64{
		`bellteam_restarts_total{daemon="roomd"}`:                                      1,
		`bellteam_restarts_total{daemon="mcpd"}`:                                       0,
		`bellteam_calls_total{daemon="deliverd",method="GetBot",code="BOT_NOT_FOUND"}`: 3,
		`bellteam_calls_total{daemon="deliverd",method="CreateBot",code="OK"}`:         1,
		`bellteam_calls_total{daemon="supervisor",method="RestartDaemon",code="OK"}`:   1,
	} {
		if got, ok := metrics[series]; !ok || got != want {
			t.Errorf("%s is %v, want %v", series, got, want)
		}
	}
	for _, name := range append([]string{daemon.Supervisor}, daemon.Names...) {
		for gauge, least := range map[string]float64{"up": 1, "goroutines": 3, "open_descriptors": 5, "memory_bytes": 1 << 20} {
			if series := fmt.Sprintf("bellteam_%s{daemon=%q}", gauge, name); metrics[series] < least {
				t.Errorf("%s is %v", series, metrics[series])
			}
		}
	}
}

// doctorFinds runs the doctor, and looks for words in each subject's "verdict: detail | fix".
func doctorFinds(t *testing.T, s *systest.Server, flags []string, want map[string][]string) {
	t.Helper()
	outcome := s.Try(append([]string{"doctor", "--json", "--listen", "127.0.0.1:0", "--mcp-listen", "127.0.0.1:0", "--guest-listen", "127.0.0.1:0"}, flags...)...)
	var checkup struct {
		Findings []struct{ Subject, Verdict, Detail, Fix string }
	}
	expect.NoError(t, json.Unmarshal([]byte(outcome.Stdout), &checkup))
	found, faulty := map[string]string{}, false
	for _, f := range checkup.Findings {
		found[f.Subject] = fmt.Sprintf("%s: %s | %s", f.Verdict, f.Detail, f.Fix)
		if faulty = faulty || f.Verdict == "fault"; (f.Verdict == "ok") != (f.Fix == "") {
			t.Errorf("%+v should have a fix unless it is ok", f)
		}
	}
	if faulty != (outcome.Code != 0) {
		t.Errorf("the doctor ended with %d after %v", outcome.Code, found)
	}
	for subject, words := range want {
		for _, word := range words {
			if !strings.Contains(found[subject], word) {
				t.Errorf("of %s the doctor says %q, want %q in it", subject, found[subject], word)
			}
		}
	}
}

func TestTheDoctorNamesEachFaultWithItsFix(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	signedIn := s.Env

	// What counts is the running server's PATH, not the doctor's own.
	s.Env = []string{"PATH=" + testenv.SystemPath + "/none"}
	doctorFinds(t, s, nil, map[string][]string{
		"server": {"ok: "}, "owner's port": {"ok: ", strings.TrimPrefix(s.URL, "http://")}, "driver": {"ok: direct"},
		"Claude Code": {"ok: ", "signed in"}, "Codex": {"ok: ", "signed in"}, "disk": {"free"}, "deliverd.db": {"ok: Sound"},
	})
	s.Stop()

	database := filepath.Join(s.Root, "state", "deliverd.db")
	db, err := sql.Open("sqlite", database)
	expect.NoError(t, err)
	_, err = db.Exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, 1)`)
	expect.NoError(t, err, db.Close())
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	expect.NoError(t, err)
	defer taken.Close()
	doctorFinds(t, s, []string{"--listen", taken.Addr().String()}, map[string][]string{
		"server": {"warning: ", "bellteam up"}, "owner's port": {"fault: ", "in use", "--listen"}, "MCP port": {"ok: "},
		"Claude Code": {"fault: Not installed", "npm install"}, "deliverd.db": {"fault: A newer BellTeam"},
	})

	expect.NoError(t, os.Truncate(database, 5000))
	s.Env = signedIn
	home := filepath.Join(t.TempDir(), "new home")
	expect.NoError(t, os.Mkdir(home, 0o700))
	doctorFinds(t, s, []string{"--home", home}, map[string][]string{
		"Claude Code": {"ok: "}, "Codex": {"warning: ", "not signed in", "HOME='" + home + "'", "login --device-auth"},
		"deliverd.db": {"fault: Damaged", database},
	})

	s.Env = []string{"PATH=" + s.Path}
	doctorFinds(t, s, []string{"--home", home}, map[string][]string{"Claude Code": {"fault: ", "not signed in", "auth login"}})
	doctorFinds(t, s, []string{"--root", database}, map[string][]string{"disk": {"fault: Cannot write", "--root"}})
}

func TestCommandsThatOnlyReadMakeNoDataFolder(t *testing.T) {
	t.Parallel()
	s := systest.New(t)
	root := filepath.Join(t.TempDir(), "data")
	s.Env = []string{"PATH=" + s.Path}

	doctorFinds(t, s, []string{"--root", root}, map[string][]string{"Codex": {"not signed in", "bellteam up"}, "disk": {"free"}})
	for _, command := range [][]string{{"status"}, {"logs"}, {"bots"}, {"models"}, {"key", "list"}, {"backup", root + ".tar.gz"}} {
		systest.CommandFails(t, s.Try(append(command, "--root", root)...), root)
	}

	if made, err := os.ReadDir(filepath.Dir(root)); err != nil || len(made) > 0 {
		t.Errorf("they made %v (%v)", made, err)
	}
}
