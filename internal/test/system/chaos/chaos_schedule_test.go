package chaos_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"bellteam/internal/test/systest"
)

type chaosRun struct {
	ID, Status, Reason string
	DueAt              time.Time
}

// schedules has a command and a prompt come due all the time, and keeps editing the command.
func schedules(c *chaos) (check func()) {
	bot := c.s.CreateBot("Clock", "claude")
	fields := systest.Object{"kind": "cron", "expression": "* * * * * *", "command": "echo >> ticks"}
	command := c.s.AddSchedule(bot.Path, fields)
	prompt := c.s.AddSchedule(bot.Path, systest.Object{"kind": "cron", "expression": "*/2 * * * * *", "prompt": "tick"})
	c.repeat(func(n int, random *rand.Rand) error {
		time.Sleep(time.Duration(random.IntN(700)) * time.Millisecond)
		fields["name"] = fmt.Sprint("edit ", n)
		return c.call("PUT "+command, "", fields, new(any))
	})

	return func() {
		ran := c.settledRuns(command, time.Second, false)
		if ticks := len(systest.ReadFile(c.t, filepath.Join(bot.Dir, "ticks"))); ticks != len(ran) {
			c.t.Errorf("the command ran %d times, and its history says %d", ticks, len(ran))
		}
		// Only the direct driver can always tell what a seat has had.
		ran = c.settledRuns(prompt, 2*time.Second, c.s.Get(bot.Path).Text("bot.driver") != "direct")
		var delivered []string
		for _, item := range c.s.Get(bot.Path + "/export").List("messages") {
			if item.Fits(`{"peer":"scheduler"}`) == nil {
				delivered = append(delivered, item.Text("id"))
			}
		}
		if !slices.Equal(delivered, ran) {
			c.t.Errorf("the bot got\n%s\nand the history says\n%s", strings.Join(delivered, "\n"), strings.Join(ran, "\n"))
		}
	}
}

// settledRuns switches a schedule off, checks that its history has every due time once and no failure
// but a permitted doubt, and gives the ids of the runs that took place.
func (c *chaos) settledRuns(path string, every time.Duration, mayDoubt bool) (ran []string) {
	var history struct{ Runs []chaosRun }
	await := func(done func() bool) {
		if err := c.await(path+"/runs", &history, done); err != nil {
			c.t.Fatal(err)
		}
	}
	await(func() bool { return len(history.Runs) > 0 })
	c.s.Do("PATCH "+path, `{"enabled":false}`).Has(http.StatusOK)
	await(func() bool {
		return !slices.ContainsFunc(history.Runs, func(r chaosRun) bool { return r.Status == "running" })
	})
	slices.Reverse(history.Runs)
	counts := map[string]int{}
	for i, run := range history.Runs {
		inDoubt := mayDoubt && run.Reason == "DELIVERY_UNCERTAIN"
		if counts[run.Status]++; (run.Status == "failed" && !inDoubt) || (i > 0 && run.DueAt.Sub(history.Runs[i-1].DueAt) != every) {
			c.t.Errorf("the history of %s has %+v", path, history.Runs[max(0, i-1):i+1])
		}
		if run.Status == "ok" || inDoubt {
			ran = append(ran, run.ID)
		}
	}
	c.t.Logf("runs every %v: %v", every, counts)
	return ran
}
