package sandbox

import "golang.org/x/sys/unix"

const searchOnly = unix.O_RDONLY

func kernelVersion() int { return 0 }
