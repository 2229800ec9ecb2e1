// Command isolate runs a command in a network namespace with only loopback, where the system has them.
// The browser tests run inside it.
package main

import (
	"log"
	"os"
	"os/exec"
	"syscall"

	"bellteam/internal/test/testenv"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("usage: isolate COMMAND [ARGUMENT...]")
	}
	testenv.Isolate()
	path, err := exec.LookPath(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	log.Fatal(syscall.Exec(path, os.Args[1:], os.Environ()))
}
