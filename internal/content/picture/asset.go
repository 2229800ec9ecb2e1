package picture

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"

	"bellteam/internal/content/attachment"
	"bellteam/internal/fault"
	"bellteam/internal/store/layout"
	"bellteam/internal/store/userfile"
	pb "bellteam/proto/bellteam/v1"
)

const (
	maxFileBytes = 25 << 20
	urlPrefix    = "/api/message-images/"
)

// Asset is an image that is kept with a message.
type Asset struct {
	// Name is within Folder, the sender's.
	Folder userfile.Folder
	Name   string
	URL    string
}

// Path is where the image is.
func (a Asset) Path() string { return a.Folder.Path(a.Name) }

// Assets are the images of one message.
type Assets []Asset

// Paths says where, within the data folder, the images with these URLs are.
func Paths(urls []string) (paths []string) {
	for _, url := range urls {
		paths = append(paths, AssetAt(layout.Relative, url).Path())
	}
	return paths
}

// URLs lists where gateway serves them.
func (assets Assets) URLs() (urls []string) {
	for _, asset := range assets {
		urls = append(urls, asset.URL)
	}
	return urls
}

// Discard removes the files of a message that was not stored after all.
func (assets Assets) Discard() {
	for _, asset := range assets {
		_ = asset.Folder.Remove(asset.Name)
	}
}

// AssetAt finds a kept image by its URL.
func AssetAt(root layout.Root, url string) Asset {
	sender, name := path.Split(strings.TrimPrefix(url, urlPrefix))
	return Asset{Folder: userfile.Folder(root.Sender(path.Clean(sender))), Name: layout.Asset(name), URL: url}
}

// Keep checks the images of a message and copies them among its sender's assets: all or none.
func Keep(root layout.Root, senderID, messageID string, files []*pb.Upload) (assets Assets, err error) {
	defer func() {
		if err != nil {
			assets.Discard()
		}
	}()
	for i, file := range files {
		data, err := read(file, fmt.Sprintf("Image %d", i+1))
		if err != nil {
			return assets, err
		}
		asset := AssetAt(root, fmt.Sprintf("%s%s/%s-%d.%s", urlPrefix, senderID, messageID, i+1, extensions[file.GetMime()]))
		if err := asset.Folder.Write(asset.Name, data); err != nil {
			return assets, attachment.NotKept(err)
		}
		assets = append(assets, asset)
	}
	return assets, nil
}

// read gives the bytes of a sound image: a bot's, which FromBot has read, or one in the spool. subject begins a fault's sentence.
func read(file *pb.Upload, subject string) (data []byte, err error) {
	if err := checkType(file, subject); err != nil {
		return nil, err
	}
	if data = file.GetData(); file.GetPath() != "" {
		if data, err = readFile(file.GetPath(), subject, os.Open); err != nil {
			return nil, err
		}
	} else if len(data) == 0 {
		return nil, fault.Invalid("IMAGE_INVALID", "%s is empty.", subject)
	}
	if err := check(data, file.GetMime()); err != nil {
		return nil, fault.Invalid("IMAGE_FILE_INVALID", "%s %v.", subject, err)
	}
	return data, nil
}

func checkType(file *pb.Upload, subject string) error {
	if extensions[file.GetMime()] == "" {
		return fault.Invalid("IMAGE_INVALID", "%s must be of type image/png, image/jpeg, image/webp or image/gif.", subject)
	}
	return nil
}

func readFile(path, subject string, open func(string) (*os.File, error)) ([]byte, error) {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fault.Invalid("IMAGE_FILE_NOT_FOUND", "%s is not at %s.", subject, path)
	case err != nil || !info.Mode().IsRegular():
		return nil, fault.Invalid("IMAGE_FILE_INVALID", "%s must be a readable file, not a link or a folder.", subject)
	case info.Size() > maxFileBytes:
		return nil, fault.Invalid("IMAGE_FILE_TOO_LARGE", "%s has %d bytes; the limit is 25 MiB.", subject, info.Size())
	}
	var data []byte
	file, err := open(path)
	if err == nil {
		defer file.Close()
		data, err = io.ReadAll(io.LimitReader(file, maxFileBytes))
	}
	if _, isFault := fault.As(err); err != nil && !isFault {
		return nil, fault.Invalid("IMAGE_FILE_INVALID", "%s cannot be read: %v.", subject, err)
	}
	return data, err
}
