package install_test

import (
	"crypto/rand"
	"flag"
	"fmt"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
	"bellteam/internal/test/testenv"
)

var (
	imagePodman  = flag.String("image.podman", "", "the podman that has the image, as `make test-image` passes it")
	imageCompose = flag.String("image.compose", "", "the docker-compose to use with it")
)

// throughCompose stands in for the binary, and runs a command in the container.
const throughCompose = `#!/bin/sh
command=$1; shift 3 # The image has its own --root.
exec %s exec -T bellteam bellteam "$command" "$@"
`

// A deployment is deploy/compose.yaml on new volumes. Its bridge and its published ports are in the test's own network.
type deployment struct {
	*systest.Server
	t *testing.T
	// modelURL is the scripted model's address as the container sees it.
	modelURL string
	// command begins each run of Compose.
	command []string
}

// deploy prepares a deployment whose .env has nothing but the address of Claude Code's model.
func deploy(t *testing.T) *deployment {
	d, dir := &deployment{Server: systest.New(t), t: t}, t.TempDir()
	d.modelURL = serveToContainers(t, d.Model.URL)
	systest.WriteFile(t, filepath.Join(dir, ".env"), "ANTHROPIC_BASE_URL="+d.modelURL+"\n")
	d.command = []string{*imageCompose, "--file", "../../../../deploy/compose.yaml", "--project-directory", dir}

	d.Binary, d.URL = filepath.Join(dir, "bellteam"), "http://127.0.0.1:18891"
	d.Env = []string{"HOME=" + dir, "PATH=" + testenv.SystemPath, "DOCKER_HOST=unix://" + startEngine(t)}
	expect.NoError(t, os.WriteFile(d.Binary, fmt.Appendf(nil, throughCompose, strings.Join(d.command, " ")), 0o700))

	d.compose("", "down", "--volumes", "--timeout", "0") // What a run that was killed has left.
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(d.compose("", "logs"))
		}
		d.compose("", "down", "--volumes")
	})
	return d
}

// startEngine gives the socket of a podman that speaks Docker's API.
func startEngine(t *testing.T) string {
	socket := filepath.Join(os.TempDir(), "podman-"+rand.Text()[:8]+".sock")
	engine := exec.Command(*imagePodman, "system", "service", "--time", "0", "unix://"+socket)
	engine.SysProcAttr = testenv.EndWithParent()
	expect.NoError(t, engine.Start())
	t.Cleanup(func() {
		_ = engine.Process.Signal(syscall.SIGTERM)
		_ = engine.Wait() // It ends by that signal.
		_ = os.Remove(socket)
	})
	systest.Eventually(t, func() error {
		_, err := os.Stat(socket)
		return err
	})
	return socket
}

// serveToContainers passes requests on to a server on loopback, which a container cannot reach.
func serveToContainers(t *testing.T, target string) string {
	address, err := url.Parse(target)
	expect.NoError(t, err)
	listener, err := net.Listen("tcp4", ":0")
	expect.NoError(t, err)
	server := &http.Server{Handler: httputil.NewSingleHostReverseProxy(address)}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return "http://host.containers.internal:" + port
}

func (d *deployment) composeCommand(args ...string) *exec.Cmd {
	command := exec.Command(d.command[0], d.command[1:]...)
	command.Args, command.Env = append(command.Args, args...), d.Env
	return command
}

// compose runs Compose with that input, and gives what it printed.
func (d *deployment) compose(input string, args ...string) string {
	d.t.Helper()
	var complaints strings.Builder
	command := d.composeCommand(args...)
	command.Stdin, command.Stderr = strings.NewReader(input), &complaints
	output, err := command.Output()
	if err != nil {
		d.t.Fatalf("compose %q: %v\n%s%s", args, err, output, &complaints)
	}
	return strings.TrimSpace(string(output))
}

// inside runs a script in the container.
func (d *deployment) inside(script string) string {
	d.t.Helper()
	return d.compose("", "exec", "-T", "bellteam", "sh", "-c", script)
}

// up returns when the container passes its health check, which podman does not run by itself without systemd.
func (d *deployment) up() {
	d.t.Helper()
	d.compose("", "up", "-d")
	container := d.compose("", "ps", "--quiet", "bellteam")
	systest.Eventually(d.t, func() error { return exec.Command(*imagePodman, "healthcheck", "run", container).Run() })
}
