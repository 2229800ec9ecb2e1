package daemon

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
)

// The open files that a process can inherit from the one that starts it.
const (
	// FileGRPC is the listening socket of the process's gRPC services.
	FileGRPC = "grpc"
	// FileControl is a second such socket, on which the supervisor reaches this process and no other.
	FileControl = "control"
	// FileLifeline ends when the supervisor does. A supervisor that stops waits until no process has
	// it open any more, so a seat keeps it to its last moment and never lets its CLI inherit it.
	FileLifeline = "lifeline"
	// FileLock keeps a second supervisor off the data folder for as long as a daemon lives.
	FileLock = "lock"
	// FileOwnerHTTP is gateway's listening socket for the owner.
	FileOwnerHTTP = "owner-http"
	// FileGuestHTTP is gateway's listening socket for guests.
	FileGuestHTTP = "guest-http"
	// FileMCPHTTP is mcpd's listening socket.
	FileMCPHTTP = "mcp-http"
)

// OutlivesServer is a variable that marks the processes which a stopping supervisor leaves running,
// for the next server to adopt.
const OutlivesServer = "BELLTEAM_OUTLIVES_SERVER=1"

// filesVariable lists the names of the inherited files, from descriptor 3 on.
const filesVariable = "BELLTEAM_FILES"

// PassFiles passes files to a command by name. Set cmd.Env first.
func PassFiles(cmd *exec.Cmd, files map[string]*os.File) {
	var names []string
	for name, file := range files {
		names = append(names, name)
		cmd.ExtraFiles = append(cmd.ExtraFiles, file)
	}
	cmd.Env = append(cmd.Environ(), filesVariable+"="+strings.Join(names, ":"))
}

var inherited = sync.OnceValue(func() map[string]*os.File {
	files := map[string]*os.File{}
	for i, name := range strings.FieldsFunc(os.Getenv(filesVariable), func(r rune) bool { return r == ':' }) {
		syscall.CloseOnExec(3 + i)
		files[name] = os.NewFile(uintptr(3+i), name)
	}
	return files
})

// Inherited gives a file that was passed with PassFiles.
func Inherited(name string) (*os.File, error) {
	file, ok := inherited()[name]
	if !ok {
		return nil, fmt.Errorf("no %s file was passed: this command is started by `bellteam up`", name)
	}
	return file, nil
}

// InheritedListener gives a listening socket that was passed with PassFiles. Closing it leaves the
// supervisor's copy open, so that connections wait for the next process.
func InheritedListener(name string) (net.Listener, error) {
	file, err := Inherited(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return net.FileListener(file)
}

// AwaitSupervisorDeath blocks until the lifeline ends.
func AwaitSupervisorDeath(lifeline *os.File) {
	_, _ = io.Copy(io.Discard, lifeline)
}
