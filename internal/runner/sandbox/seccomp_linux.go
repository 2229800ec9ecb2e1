package sandbox

import (
	"math"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// architecture is seccomp's name for this processor, or 0 for one that the filter has not been written for.
var architecture = map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]

const (
	// These are offsets in the kernel's struct seccomp_data.
	callAt, architectureAt, argumentsAt = 0, 4, 16
	// x32Calls begin a second table of system calls on amd64.
	x32Calls = 0x40000000
	// openOnAMD64 is open(2), which arm64 lacks.
	openOnAMD64 = 2
	// smc is IPPROTO_SMC.
	smc = 256
	// socketTypeBits leave out the flags that may come with a socket's type.
	socketTypeBits = 0xf
)

// A refusal fails a system call for which all of its tests hold.
type refusal struct {
	call  uint32
	errno unix.Errno
	tests []test
}

// A test compares some bits of a 32-bit word of the call.
type test struct {
	offset, bits, value uint32
	differs             bool
}

func refuse(call uint32, errno unix.Errno, tests ...test) refusal { return refusal{call, errno, tests} }

// has tests the low half of an argument, which is all that the kernel reads of an int.
func has(argument, bits, value uint32) test {
	return test{offset: argumentsAt + 8*argument, bits: bits, value: value}
}

func is(argument, value uint32) test { return has(argument, math.MaxUint32, value) }

func not(t test) test {
	t.differs = true
	return t
}

func highHalf(t test) test {
	t.offset += 4
	return t
}

// refusals close what Landlock leaves open.
func refusals(rules Rules) []refusal {
	all := []refusal{
		// Its operations pass by this filter.
		refuse(unix.SYS_IO_URING_SETUP, unix.ENOSYS),
		// The keyring is shared by all of the user's processes.
		refuse(unix.SYS_KEYCTL, unix.ENOSYS),
		refuse(unix.SYS_ADD_KEY, unix.ENOSYS),
		refuse(unix.SYS_REQUEST_KEY, unix.ENOSYS),
		// These type into a terminal.
		refuse(unix.SYS_IOCTL, unix.EPERM, is(1, unix.TIOCSTI)),
		refuse(unix.SYS_IOCTL, unix.EPERM, is(1, unix.TIOCLINUX)),
		// This changes another process's limits.
		refuse(unix.SYS_PRLIMIT64, unix.EPERM, not(is(0, 0))),
		// These change the mark.
		refuse(unix.SYS_SETRLIMIT, unix.EPERM, is(0, markLimit)),
		refuse(unix.SYS_PRLIMIT64, unix.EPERM, is(1, markLimit), not(is(2, 0))),
		refuse(unix.SYS_PRLIMIT64, unix.EPERM, is(1, markLimit), not(highHalf(is(2, 0)))),
		// These reach a TCP port without Landlock seeing it.
		refuse(unix.SYS_SOCKET, unix.EPROTONOSUPPORT, is(2, unix.IPPROTO_MPTCP)),
		refuse(unix.SYS_SOCKET, unix.EPROTONOSUPPORT, is(2, smc)),
		refuse(unix.SYS_SOCKET, unix.EAFNOSUPPORT,
			not(is(0, unix.AF_INET)), not(is(0, unix.AF_INET6)), not(is(0, unix.AF_UNIX)), not(is(0, unix.AF_NETLINK))),
		refuse(unix.SYS_SENDTO, unix.EOPNOTSUPP, has(3, unix.MSG_FASTOPEN, unix.MSG_FASTOPEN)),
		refuse(unix.SYS_SENDMSG, unix.EOPNOTSUPP, has(2, unix.MSG_FASTOPEN, unix.MSG_FASTOPEN)),
		refuse(unix.SYS_SENDMMSG, unix.EOPNOTSUPP, has(3, unix.MSG_FASTOPEN, unix.MSG_FASTOPEN)),
	}
	if rules.Landlock < GuardsSockets && !rules.UnixSockets {
		// A socket of the user's, such as systemd's, tmux's or Docker's, runs commands outside the sandbox.
		// A pair of datagram sockets can be pointed at another address too.
		all = append(all,
			refuse(unix.SYS_SOCKET, unix.EACCES, is(0, unix.AF_UNIX)),
			refuse(unix.SYS_SOCKETPAIR, unix.EACCES,
				not(has(1, socketTypeBits, unix.SOCK_STREAM)), not(has(1, socketTypeBits, unix.SOCK_SEQPACKET))),
		)
	}
	if rules.Landlock < guardsTruncation {
		all = append(all, truncations()...)
	}
	return all
}

// truncations are the ways to empty a file without opening it for writing.
func truncations() []refusal {
	all := []refusal{
		refuse(unix.SYS_TRUNCATE, unix.EACCES),
		// Its flags are out of the filter's sight. Programs fall back on openat.
		refuse(unix.SYS_OPENAT2, unix.ENOSYS),
	}
	for _, mode := range []uint32{unix.O_RDONLY, unix.O_ACCMODE} {
		all = append(all, refuse(unix.SYS_OPENAT, unix.EACCES, has(2, unix.O_TRUNC|unix.O_ACCMODE, unix.O_TRUNC|mode)))
		if runtime.GOARCH == "amd64" {
			all = append(all, refuse(openOnAMD64, unix.EACCES, has(1, unix.O_TRUNC|unix.O_ACCMODE, unix.O_TRUNC|mode)))
		}
	}
	return all
}

func applySeccomp(rules Rules) error {
	// The calls of a 32-bit program have other numbers, and would pass by every refusal.
	filter := []unix.SockFilter{
		load(architectureAt),
		{Code: unix.BPF_JMP | unix.BPF_JEQ, K: architecture, Jf: 2},
		load(callAt),
		{Code: unix.BPF_JMP | unix.BPF_JGE, K: x32Calls, Jf: 1},
		verdict(unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)),
	}
	for _, r := range refusals(rules) {
		filter = append(filter, r.instructions()...)
	}
	filter = append(filter, verdict(unix.SECCOMP_RET_ALLOW))
	program := &unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(program))); errno != 0 {
		return errno
	}
	return nil
}

// instructions give the verdict, or jump past it at the first test that fails.
func (r refusal) instructions() (code []unix.SockFilter) {
	const perTest = 3
	tests := append([]test{{offset: callAt, bits: math.MaxUint32, value: r.call}}, r.tests...)
	for i, t := range tests {
		pastVerdict := uint8(perTest*(len(tests)-1-i) + 1)
		jump := unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ, K: t.value, Jf: pastVerdict}
		if t.differs {
			jump.Jt, jump.Jf = pastVerdict, 0
		}
		code = append(code, load(t.offset), unix.SockFilter{Code: unix.BPF_ALU | unix.BPF_AND, K: t.bits}, jump)
	}
	return append(code, verdict(unix.SECCOMP_RET_ERRNO|uint32(r.errno)))
}

func load(offset uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_ABS, K: offset}
}

func verdict(action uint32) unix.SockFilter { return unix.SockFilter{Code: unix.BPF_RET, K: action} }
