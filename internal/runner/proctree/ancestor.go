package proctree

import "os"

// Ancestors gives the pids of up to limit processes above this one, the parent first.
func Ancestors(limit int) (pids []int) {
	parents := map[int]int{}
	for _, p := range list() {
		parents[p.pid] = p.parent
	}
	for pid := os.Getppid(); pid > 0 && len(pids) < limit; pid = parents[pid] {
		pids = append(pids, pid)
	}
	return pids
}
