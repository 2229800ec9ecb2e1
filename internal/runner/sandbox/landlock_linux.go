package sandbox

import (
	"fmt"
	"math"
	"slices"

	landlock "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

const searchOnly = unix.O_PATH

// signalsFixed is the erratum without which a program's own threads cannot signal each other.
const signalsFixed = 1 << 1

// These are sets of Landlock's rights.
const (
	reading = landlock.AccessFSReadFile | landlock.AccessFSReadDir | landlock.AccessFSExecute
	writing = ^uint64(landlock.AccessFSMakeChar | landlock.AccessFSMakeBlock)
	// usingFiles are all that a rule for a single file may name.
	usingFiles = landlock.AccessFSReadFile | landlock.AccessFSExecute | landlock.AccessFSWriteFile |
		landlock.AccessFSTruncate | landlock.AccessFSIoctlDev | landlock.AccessFSResolveUnix
	// usingSharedMemory is for /dev/shm, which all of the user's programs share. Without a listing, others' names stay unknown.
	usingSharedMemory = landlock.AccessFSReadFile | landlock.AccessFSWriteFile | landlock.AccessFSTruncate |
		landlock.AccessFSMakeReg | landlock.AccessFSRemoveFile
)

// everyones are the paths that programs take for granted. They are no part of a bot's reach, because a daemon that
// opened /proc/self for a bot would give away its own.
var everyones = []struct {
	rights uint64
	paths  []string
}{
	{reading, []string{"/proc", "/sys"}},
	{usingFiles, []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/ptmx", "/dev/tty", "/dev/pts"}},
	{usingSharedMemory, []string{"/dev/shm"}},
	// The C library asks these for users and host names.
	{landlock.AccessFSResolveUnix, []string{"/run/nscd", "/run/systemd/resolve", "/run/systemd/userdb", "/var/lib/sss/pipes/nss"}},
}

func kernelVersion() int {
	version, err := landlock.LandlockGetABIVersion()
	if err != nil || architecture == 0 {
		return 0
	}
	if errata, err := landlock.LandlockGetErrata(); err != nil || errata&signalsFixed == 0 {
		return min(version, GuardsSignals-1)
	}
	return version
}

// guarded gives what Landlock is to refuse wherever no rule allows it.
func guarded(rules Rules) *landlock.RulesetAttr {
	// Refer is the last of the rights that the oldest version has.
	all := &landlock.RulesetAttr{HandledAccessFS: landlock.AccessFSRefer<<1 - 1}
	if rules.Landlock >= guardsTruncation {
		all.HandledAccessFS |= landlock.AccessFSTruncate
	}
	if rules.Landlock >= guardsPorts && len(rules.ClosedPorts) > 0 {
		all.HandledAccessNet = landlock.AccessNetConnectTCP
	}
	if rules.Landlock >= guardsDevices {
		all.HandledAccessFS |= landlock.AccessFSIoctlDev
	}
	if rules.Landlock >= GuardsSignals {
		all.Scoped = landlock.ScopeSignal | landlock.ScopeAbstractUnixSocket
	}
	if rules.Landlock >= GuardsSockets {
		all.HandledAccessFS |= landlock.AccessFSResolveUnix
	}
	return all
}

// A ruleset is one that is being built. The library's own builder follows links, which a bot may have placed.
type ruleset struct {
	fd      int
	guarded *landlock.RulesetAttr
}

func applyLandlock(rules Rules) (err error) {
	set := ruleset{guarded: guarded(rules)}
	if set.fd, err = landlock.LandlockCreateRuleset(set.guarded, 0); err != nil {
		return err
	}
	defer unix.Close(set.fd)
	for _, common := range everyones {
		if err := set.allow(common.rights, common.paths); err != nil {
			return err
		}
	}
	if err := set.allow(reading, rules.Read); err != nil {
		return err
	}
	if err := set.allow(writing, rules.Write); err != nil {
		return err
	}
	if err := set.allowPortsBut(rules.ClosedPorts); err != nil {
		return err
	}
	return landlock.LandlockRestrictSelf(set.fd, 0)
}

func (s ruleset) allow(rights uint64, paths []string) error {
	for _, path := range paths {
		if err := s.allowPath(rights&s.guarded.HandledAccessFS, path); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return nil
}

func (s ruleset) allowPath(rights uint64, path string) error {
	file, unusable := OpenWithoutLinks(path, unix.O_PATH)
	if unusable != nil || rights == 0 {
		return nil //nolint:nilerr // Such a path gives nothing.
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	// A rule for a link itself does not reach where that leads.
	if !info.IsDir() {
		rights &= usingFiles
	}
	return landlock.LandlockAddPathBeneathRule(s.fd, &landlock.PathBeneathAttr{AllowedAccess: rights, ParentFd: int(file.Fd())}, 0)
}

func (s ruleset) allowPortsBut(closed []int32) error {
	if s.guarded.HandledAccessNet == 0 {
		return nil
	}
	rule := &landlock.NetPortAttr{AllowedAccess: landlock.AccessNetConnectTCP}
	for rule.Port = range uint64(math.MaxUint16 + 1) {
		if slices.Contains(closed, int32(rule.Port)) {
			continue
		}
		if err := landlock.LandlockAddNetPortRule(s.fd, rule, 0); err != nil {
			return err
		}
	}
	return nil
}
