package importer

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"bellteam/internal/fault"
	"bellteam/internal/store/userfile"
)

const progressEvery = 2 * time.Second

// A Place is a file of the source, with a line if that is known.
type Place struct {
	Name string
	Line int
}

func (p Place) String() string {
	if p.Line == 0 {
		return p.Name
	}
	return fmt.Sprintf("%s:%d", p.Name, p.Line)
}

type report struct {
	remarks, progress io.Writer
	shownAt           time.Time
	added             []count
	skipped           int
	tallies           []*tally
	// showName gives the name under which the owner finds a file.
	showName func(name string) string
}

type count struct {
	noun string
	n    int64
}

// A tally is one remark that holds for many records.
type tally struct {
	first  Place
	remark string
	n      int
}

// Skip tells of something that is not imported.
func (r *report) Skip(at Place, reason string) {
	r.skipped++
	r.Remark(at, "skipped: "+reason)
}

// SkipAlike is Skip for a reason that may hold for thousands of records. They are told of together.
func (r *report) SkipAlike(at Place, reason string) {
	r.skipped++
	r.RemarkAlike(at, "skipped: "+reason)
}

// Remark tells of something that is imported, but not quite as it was.
func (r *report) Remark(at Place, remark string) {
	at.Name = r.showName(at.Name)
	fmt.Fprintf(r.remarks, "%s: %s\n", at, strings.TrimSuffix(remark, "."))
}

// RemarkAlike is Remark for many records at once.
func (r *report) RemarkAlike(at Place, remark string) {
	i := slices.IndexFunc(r.tallies, func(t *tally) bool { return t.first.Name == at.Name && t.remark == remark })
	if i < 0 {
		i, r.tallies = len(r.tallies), append(r.tallies, &tally{first: at, remark: remark})
	}
	r.tallies[i].n++
}

func (r *report) flush() {
	for _, t := range r.tallies {
		if t.n > 1 {
			t.remark += fmt.Sprintf(" (and %s more like it)", humanize.Comma(int64(t.n-1)))
		}
		r.Remark(t.first, t.remark)
	}
	r.tallies = nil
}

// Leave skips a file or folder of the source.
func (im *Import) Leave(name, reason string) {
	im.Take(name)
	im.Skip(Place{Name: name}, reason)
}

// Unreadable skips a file for the error that reading it gave.
func (im *Import) Unreadable(name string, err error) {
	im.Take(name)
	im.Skip(placeOf(name, err), cause(err))
}

// Broken tells of a profile that cannot be used. It is still copied, for the owner to mend.
func (im *Import) Broken(name string, err error) {
	if errors.Is(err, fs.ErrPermission) {
		im.Unreadable(name, err)
		return
	}
	im.Remark(placeOf(name, err), "copied as it is, and of no use until it is mended: "+cause(err))
}

func placeOf(name string, err error) Place {
	if broken, ok := errors.AsType[*userfile.ParseError](err); ok {
		return Place{name, broken.Line}
	}
	return Place{Name: name}
}

// cause gives an error without the place, which a remark begins with.
func cause(err error) string {
	if broken, ok := errors.AsType[*userfile.ParseError](err); ok {
		return broken.Reason
	}
	if refused, ok := errors.AsType[*fs.PathError](err); ok {
		return refused.Err.Error()
	}
	if refused, ok := fault.As(err); ok {
		return refused.Message
	}
	return err.Error()
}

// Count notes one more thing that the root has gained. The noun is plural.
func (r *report) Count(noun string) {
	i := slices.IndexFunc(r.added, func(c count) bool { return c.noun == noun })
	if i < 0 {
		i, r.added = len(r.added), append(r.added, count{noun: noun})
	}
	r.added[i].n++
}

// Advance shows how far a piece of work has come: as it begins, and then every few seconds.
func (r *report) Advance(work string, done int) {
	switch {
	case done == 0:
		fmt.Fprintf(r.progress, "%s…\n", work)
	case time.Since(r.shownAt) >= progressEvery:
		fmt.Fprintf(r.progress, "%s: %s so far\n", work, humanize.Comma(int64(done)))
	default:
		return
	}
	r.shownAt = time.Now()
}

func (r *report) summary() string {
	var text strings.Builder
	if len(r.added) == 0 {
		text.WriteString("Nothing was new.\n")
	} else {
		text.WriteString("Imported in this run:\n")
	}
	for _, c := range r.added {
		fmt.Fprintf(&text, "  %-12s %9s\n", c.noun, humanize.Comma(c.n))
	}
	if r.skipped > 0 {
		fmt.Fprintf(&text, "Skipped: %s, listed above.\n", humanize.Comma(int64(r.skipped)))
	}
	return text.String()
}
