package logs

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bellteam/internal/store/layout"
)

// A Reader reads some logs as one, in the order of their records' times. It needs no server.
type Reader struct {
	tails []*tail
}

// NewReader reads the logs with these names. One that does not exist yet counts as empty.
func NewReader(root layout.Root, names ...string) *Reader {
	r := new(Reader)
	for _, name := range names {
		r.tails = append(r.tails, &tail{path: root.Log(name)})
	}
	return r
}

// Last gives the newest lines, and makes Next go on from there.
func (r *Reader) Last(count int) ([]string, error) {
	lines, err := r.merge(func(t *tail) ([]string, error) { return t.last(count) })
	return lines[max(0, len(lines)-count):], err
}

// Next gives the lines that have been written since the last call.
func (r *Reader) Next() ([]string, error) { return r.merge((*tail).next) }

func (r *Reader) Close() {
	for _, t := range r.tails {
		t.close()
	}
}

func (r *Reader) merge(read func(*tail) ([]string, error)) ([]string, error) {
	var records []Record
	for _, t := range r.tails {
		lines, err := read(t)
		if err != nil {
			return nil, err
		}
		for _, line := range lines {
			records = append(records, Parse(line))
		}
	}
	if len(r.tails) > 1 {
		slices.SortStableFunc(records, func(a, b Record) int { return a.Time.Compare(b.Time) })
	}
	lines := make([]string, len(records))
	for i, record := range records {
		lines[i] = record.Line
	}
	return lines, nil
}

// A tail follows one log across its rotations.
type tail struct {
	path string
	file *os.File
	// offset is just after the last whole line that was read.
	offset int64
}

func (t *tail) last(count int) (lines []string, err error) {
	if err := t.open(); err != nil {
		return nil, err
	}
	if t.file != nil {
		if lines, t.offset, err = lastLines(t.file, count); err != nil {
			return nil, err
		}
	}
	for _, path := range slices.Backward(t.rotated()) {
		if len(lines) >= count {
			break
		}
		old := tail{path: path}
		older, err := old.last(count - len(lines))
		old.close()
		if err != nil {
			return nil, err
		}
		lines = append(older, lines...)
	}
	return lines, nil
}

// rotated lists the log's earlier files, oldest first: their names end in the time.
func (t *tail) rotated() (paths []string) {
	dir, name := filepath.Split(t.path)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), strings.TrimSuffix(name, ".log")+"-") && strings.HasSuffix(entry.Name(), ".log") {
			paths = append(paths, dir+entry.Name())
		}
	}
	return paths
}

func (t *tail) next() ([]string, error) {
	if err := t.open(); err != nil || t.file == nil {
		return nil, err
	}
	// Looking before reading makes sure that a rotated file is read to its end.
	named, _ := os.Stat(t.path)
	opened, err := t.file.Stat()
	if err != nil {
		return nil, err
	}
	if opened.Size() < t.offset {
		t.offset = 0
	}
	text, err := io.ReadAll(io.NewSectionReader(t.file, t.offset, opened.Size()-t.offset))
	lines, length := wholeLines(text)
	t.offset += length
	if err != nil || os.SameFile(named, opened) {
		return lines, err
	}
	t.close()
	newer, err := t.next()
	return append(lines, newer...), err
}

func (t *tail) open() error {
	if t.file != nil {
		return nil
	}
	file, err := os.Open(t.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	t.file, t.offset = file, 0
	return err
}

func (t *tail) close() {
	if t.file != nil {
		_ = t.file.Close()
		t.file = nil
	}
}

// lastLines reads ever more of a file's end until it has enough, and says where the last line ends.
func lastLines(file *os.File, count int) (lines []string, end int64, err error) {
	info, err := file.Stat()
	if err != nil {
		return nil, 0, err
	}
	for size := int64(16 << 10); ; size *= 4 {
		start := max(0, info.Size()-size)
		text, err := io.ReadAll(io.NewSectionReader(file, start, info.Size()-start))
		// The first line may be a part of one, so there must be one to spare.
		if lines, length := wholeLines(text); err != nil || start == 0 || len(lines) > count {
			return lines[max(0, len(lines)-count):], start + length, err
		}
	}
}

// wholeLines leaves out a last line that is still being written.
func wholeLines(text []byte) (lines []string, length int64) {
	text = text[:bytes.LastIndexByte(text, '\n')+1]
	for line := range bytes.Lines(text) {
		lines = append(lines, strings.ToValidUTF8(string(line[:len(line)-1]), "\uFFFD"))
	}
	return lines, int64(len(text))
}
