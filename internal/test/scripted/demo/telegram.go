package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"

	"bellteam/internal/runner"
	"bellteam/internal/test/scripted"
	"bellteam/internal/test/telegramtest"
)

// standInForTelegram leads the server's HTTPS requests to the stand-in. It prints an address, and the account @owner
// writes to the bot whatever is posted there.
func (d demo) standInForTelegram(up *exec.Cmd) (stop func(), err error) {
	api := telegramtest.New()
	site, err := scripted.StartSite([]string{telegramtest.Host}, api)
	if err != nil {
		return nil, err
	}
	env, err := site.Env(filepath.Join(runner.Variables(up.Env).Get("HOME"), "telegram.pem"))
	up.Env = append(up.Env, env...)
	owner := api.NewAccount("owner", "en")
	phone := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		text, _ := io.ReadAll(r.Body)
		owner.Say(string(text))
	}))
	fmt.Fprintln(d.out, "The Telegram account is at", phone.URL)
	return func() {
		phone.Close()
		site.Close()
	}, err
}
