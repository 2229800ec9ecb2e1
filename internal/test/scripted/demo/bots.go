package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"strings"
)

var bots = []map[string]string{
	{
		"name": "Claude", "position": "scripted demo", "harness": "claude", "color": "rose",
		"profileText": "A demo bot: the real Claude Code on a scripted model. No AI writes its answers.",
	},
	{
		"name": "Codex", "position": "scripted demo", "harness": "codex", "color": "indigo",
		"profileText": "A demo bot: the real Codex on a scripted model. No AI writes its answers.",
	},
}

func labelledAnswer(text string) string {
	return "This is a scripted answer, not an AI's. You wrote:\n\n" + text + "\n\n" +
		"Send one of these to make me act:\n\n" +
		"- `[[say Let me see.]] [[sleep 2]] [[sh touch hello.txt && ls]]`\n" +
		"- `[[tool sendmessage {\"target\":\"Codex\",\"message\":\"Hello from a teammate\"}]]`"
}

// createTeam makes the bots, and a room with all of them.
func (d demo) createTeam(ctx context.Context, url string) (err error) {
	printed, err := exec.CommandContext(ctx, d.bellteam, "token", "create", "--root", d.root, "demo").Output()
	if err != nil {
		return err
	}
	defer func() {
		err = errors.Join(err, exec.CommandContext(ctx, d.bellteam, "token", "revoke", "--root", d.root, "demo").Run())
	}()
	token := strings.TrimSpace(string(printed))

	var members []string
	for _, bot := range bots {
		var created struct{ Bot struct{ ID string } }
		if err := post(ctx, token, url+"/api/bots", bot, &created); err != nil {
			return err
		}
		members = append(members, created.Bot.ID)
	}
	room := map[string]any{
		"name": "Team room", "purpose": "A demo room. Name a bot in a post, and that one answers.",
		"memberIds": members, "representativeId": members[0],
	}
	return post(ctx, token, url+"/api/rooms", room, new(struct{}))
}

func post(ctx context.Context, token, url string, body, result any) error {
	data, err := json.Marshal(body)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(data))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusCreated {
		answer, _ := io.ReadAll(response.Body)
		return fmt.Errorf("%s: %s", response.Status, answer)
	}
	return json.NewDecoder(response.Body).Decode(result)
}
