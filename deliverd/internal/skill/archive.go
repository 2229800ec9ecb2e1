package skill

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"bellteam/internal/fault"
	"bellteam/internal/store/userfile"
)

// tarMagicAt is where a tar archive says "ustar".
const tarMagicAt = 257

// unpack reads an archive into memory. Any other file is taken for a SKILL.md.
func unpack(data []byte) (tree, error) {
	out := unpacked{files: tree{}}
	var err error
	switch {
	case bytes.HasPrefix(data, []byte("PK")):
		err = out.readZip(data)
	case bytes.HasPrefix(data, []byte("\x1f\x8b")):
		var plain io.Reader
		if plain, err = gzip.NewReader(bytes.NewReader(data)); err == nil {
			err = out.readTar(plain)
		}
	case bytes.HasPrefix(data[min(len(data), tarMagicAt):], []byte("ustar")):
		err = out.readTar(bytes.NewReader(data))
	default:
		return tree{skillFile: {Content: data}}, nil
	}
	if _, explained := fault.As(err); err != nil && !explained {
		err = fault.Invalid(codeInvalid, "The archive cannot be read: %v.", err)
	}
	return out.files, err
}

type unpacked struct {
	files tree
	bytes int64
}

func (u *unpacked) readZip(data []byte) error {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return err
	}
	for _, entry := range archive.File {
		content, err := entry.Open()
		if err != nil {
			return err
		}
		// PowerShell writes its own kind of slash.
		name := strings.ReplaceAll(entry.Name, `\`, "/")
		if err := errors.Join(u.add(name, entry.FileInfo(), content), content.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (u *unpacked) readTar(from io.Reader) error {
	// What is passed over counts too, with room for the headers.
	archive := tar.NewReader(io.LimitReader(from, 2*maxBytes))
	for {
		entry, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil && entry.Typeflag != tar.TypeLink && entry.Typeflag != tar.TypeXGlobalHeader {
			err = u.add(entry.Name, entry.FileInfo(), archive)
		}
		if err != nil {
			return err
		}
	}
}

// add takes only plain files. Both readers refuse content that is longer than its entry says.
func (u *unpacked) add(name string, info fs.FileInfo, content io.Reader) error {
	if !info.Mode().IsRegular() || strings.HasSuffix(name, "/") || isLitter(name) {
		return nil
	}
	name = path.Clean(name)
	if err := checkPath(name); err != nil {
		return err
	}
	if info.Size() < 0 || info.Size() > maxBytes-u.bytes || len(u.files) >= maxFiles {
		return errTooLarge
	}
	u.bytes += info.Size()
	data, err := io.ReadAll(content)
	u.files[name] = userfile.File{Content: data, Executable: info.Mode()&0o100 != 0}
	return err
}

func checkPath(name string) error {
	if name == "." || !fs.ValidPath(name) {
		return fault.Invalid(codeInvalid, "It has a file named %.100q, which leads out of its folder or is not UTF-8.", name)
	}
	return nil
}

// isLitter is true for what macOS and git leave in a folder.
func isLitter(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return part == "__MACOSX" || part == ".DS_Store" || strings.EqualFold(part, ".git") || strings.HasPrefix(part, "._")
	})
}
