package reach

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bellteam/internal/runner"
)

var (
	// systemPaths hold the programs, libraries and settings that come with a machine. The last two are
	// often links that lead elsewhere.
	systemPaths = []string{
		"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/opt", "/snap", "/nix/store",
		"/var/lib/dpkg", "/var/lib/apt", "/var/cache/apt", "/var/cache/fontconfig",
		"/etc/resolv.conf", "/etc/localtime",
	}
	// certificateVariables name the certificates without which a machine behind a proxy reaches nothing.
	certificateVariables = []string{
		"SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO",
	}
	// besideBin is what programs need of the folder that holds their bin. The rest may be anything, such as ~/.cargo's tokens.
	besideBin = []string{"lib", "lib64", "libexec", "include", "pkg", "ssl", "pyvenv.cfg"}
)

// system gives what every bot reads: the system, BellTeam's program, which the CLIs' hooks run, and the
// installations behind PATH. That is the server's PATH, since a bot chooses its own.
func (s Service) system() (paths []string) {
	candidates := append(slices.Clone(systemPaths), ownProgram())
	for _, name := range certificateVariables {
		if path := os.Getenv(name); filepath.IsAbs(path) {
			candidates = append(candidates, path)
		}
	}
	for _, dir := range s.programFolders() {
		candidates = append(candidates, s.installations(dir)...)
	}
	var seen []string
	for _, path := range candidates {
		path = resolved(path)
		if _, err := os.Stat(path); err == nil && !runner.AnyHolds(seen, path) {
			seen = append(seen, path)
			paths = append(paths, s.withoutPrivate(path)...)
		}
	}
	return paths
}

// programFolders gives the folders of the server's PATH, but for those in shared/ and bots/, which a bot may fill with links.
func (s Service) programFolders() (dirs []string) {
	botsWrite := []string{s.Root.Path("shared"), s.Root.Path("bots")}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if filepath.IsAbs(dir) && !runner.AnyHolds(botsWrite, filepath.Clean(dir)) {
			dirs = append(dirs, resolved(dir))
		}
	}
	return dirs
}

// installations gives what the programs in a folder of PATH need in order to run.
func (s Service) installations(dir string) []string {
	if slices.Contains([]string{"/usr/bin", "/usr/sbin", "/bin", "/sbin"}, dir) {
		return nil // Their many links stay within the system.
	}
	paths := installation(dir)
	entries, _ := os.ReadDir(dir) // PATH often names folders that are not there.
	for _, entry := range entries {
		if entry.Type() != fs.ModeSymlink {
			continue
		}
		program := resolved(filepath.Join(dir, entry.Name()))
		if info, err := os.Stat(program); err != nil || info.IsDir() || s.isData(program) {
			continue
		}
		paths = append(paths, program)
		// A program that lies in a folder such as ~/Downloads has nothing to do with the rest of it.
		if home := filepath.Dir(filepath.Dir(program)); home != userHome() {
			paths = append(paths, installation(filepath.Dir(program))...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

// isData reports whether a path is in the data folder, and not in the CLIs' home there.
func (s Service) isData(path string) bool {
	return runner.Holds(resolved(string(s.Root)), path) && !runner.Holds(resolved(s.Home), path)
}

// installation gives the folders that belong with a folder of programs.
func installation(dir string) []string {
	parent := filepath.Dir(dir)
	if before, _, found := strings.Cut(dir+"/", "/node_modules/"); found {
		return []string{filepath.Join(before, "node_modules")}
	}
	switch {
	case runner.Holds(dir, userHome()):
		return nil
	case runner.Holds(parent, userHome()):
		return []string{dir}
	case filepath.Base(dir) == "shims": // pyenv, rbenv, asdf and mise keep their versions beside it.
		return []string{parent}
	case filepath.Base(dir) != "bin":
		return []string{dir}
	}
	paths := []string{dir}
	for _, name := range besideBin {
		paths = append(paths, filepath.Join(parent, name))
	}
	if filepath.Base(parent) != ".local" { // ~/.local/share has the user's own data.
		paths = append(paths, filepath.Join(parent, "share"))
	}
	return paths
}

// userHome is the home of the server's user, or "/" where it has none.
func userHome() string { return resolved(filepath.Join("/", os.Getenv("HOME"))) }

// withoutPrivate gives a path, or the parts of it that leave out BellTeam's data, the CLIs' home and the user's home.
// One of those may lie in a system folder such as /opt, and Landlock has no rule that takes a right away.
func (s Service) withoutPrivate(path string) []string {
	private := []string{resolved(string(s.Root)), resolved(s.Home)}
	if home := userHome(); home != "/" {
		private = append(private, home)
	}
	return carve(path, private)
}

func carve(path string, private []string) (parts []string) {
	if slices.Contains(private, path) {
		return nil
	}
	if !slices.ContainsFunc(private, func(hidden string) bool { return runner.Holds(path, hidden) }) {
		return []string{path}
	}
	entries, _ := os.ReadDir(path) // What the server cannot list, bots do without.
	for _, entry := range entries {
		parts = append(parts, carve(filepath.Join(path, entry.Name()), private)...)
	}
	return parts
}
