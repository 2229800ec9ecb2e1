package userfile

import (
	"io/fs"
	"os"
	"sync"
)

// Cache keeps what was made of each file until the file changes, so that a hand edit is picked up
// at the cost of one stat. The zero value is ready.
type Cache[T any] struct {
	entries sync.Map // By path, of cached[T].
}

type cached[T any] struct {
	file  fs.FileInfo
	value T
	err   error
}

// Get gives what load makes of the file at path, and calls it only when the file is new or changed.
func (c *Cache[T]) Get(path string, load func() (T, error)) (T, error) {
	file, err := os.Stat(path)
	if err != nil {
		c.entries.Delete(path)
		var none T
		return none, err
	}
	if stored, ok := c.entries.Load(path); ok {
		if entry := stored.(cached[T]); isUnchanged(entry.file, file) {
			return entry.value, entry.err
		}
	}
	value, err := load()
	c.entries.Store(path, cached[T]{file, value, err})
	return value, err
}

func isUnchanged(before, now fs.FileInfo) bool {
	return os.SameFile(before, now) && before.ModTime().Equal(now.ModTime()) &&
		before.Size() == now.Size() && before.Mode() == now.Mode()
}

// Forget has the next Get load the file again.
func (c *Cache[T]) Forget(path string) { c.entries.Delete(path) }
