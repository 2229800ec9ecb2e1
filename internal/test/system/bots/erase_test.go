package bots_test

import (
	"path/filepath"
	"strings"
	"testing"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

func TestDeletedMemoriesCanBeErasedFromTheHistory(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	mio := s.CreateBot("Mio", "claude")
	remember := func(content string) string {
		return mio.Path + "/memory/" + s.Do("POST "+mio.Path+"/memory", systest.Object{"content": content}).Has(201).Text("id")
	}
	remember("Likes tea")
	revised := s.Do("PATCH "+remember("The PIN is 1111"), systest.Object{"content": "The PIN is 2222"}).Has(200).Text("id")
	mio.Update(systest.Object{"role": "Clerk"})
	s.Do("DELETE "+mio.Path+"/memory/"+revised, nil).Has(204)
	s.Get(mio.Path + "/history")
	objects := func() string { return systest.Git(t, mio.Dir, "cat-file", "--batch-all-objects", "--batch") }
	expect.Mentions(t, objects(), "PIN is 1111", "PIN is 2222")

	systest.Git(t, mio.Dir, "worktree", "add", "--detach", filepath.Join(mio.Dir, "aside"))
	s.Do("POST "+mio.Path+"/history/erase-deleted", nil).Refuses(409, "ERASE_BLOCKED")
	systest.Git(t, mio.Dir, "worktree", "remove", "aside")

	s.Do("POST "+mio.Path+"/history/erase-deleted", nil).Has(200).Is(`{"erased":2}`)
	if left := objects(); strings.Contains(left, "PIN is") || !strings.Contains(left, "Likes tea") {
		t.Errorf("the repository holds:\n%q", left)
	}
	systest.Git(t, mio.Dir, "fsck", "--full")
	s.Do("POST "+mio.Path+"/history/erase-deleted", nil).Has(200).Is(`{"erased":0}`)
	mio.Update(systest.Object{"position": "Desk"})
	s.Get(mio.Path + "/history").Is(`{"commits":[{"subject":"Change position"}, {"subject":"Change role"},
		{"subject":"Add memory"}, {"subject":"Create the bot"}]}`)
}
