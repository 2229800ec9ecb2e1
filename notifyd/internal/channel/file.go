package channel

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/internal/content/text"
	"bellteam/internal/fault"
	"bellteam/internal/network/lan"
	"bellteam/internal/store/layout"
	"bellteam/internal/store/userfile"
	pb "bellteam/proto/bellteam/v1"
)

const (
	codeInvalid = "CHANNEL_INVALID"
	codeFailed  = "CHANNEL_FAILED"
	maxName     = 60
	maxLinkBase = 200
)

// A channel is kept in a file, and not in the database, so that backups can leave its URL out.
type channel struct {
	ID        string    `json:"id"`
	URL       string    `json:"url"`
	Name      string    `json:"name"`
	WithText  bool      `json:"withText"`
	LinkBase  string    `json:"linkBase"`
	Language  string    `json:"language"`
	CreatedAt time.Time `json:"createdAt"`
	// Problem says why the last notification did not arrive.
	Problem string `json:"problem,omitzero"`
}

type file struct {
	Channels []*channel `json:"channels"`
}

func read(root layout.Root) ([]*channel, error) {
	var stored file
	err := userfile.ReadJSON(root.Channels(), &stored)
	if err != nil && !errors.Is(err, fs.ErrNotExist) || slices.Contains(stored.Channels, nil) {
		// The parser's own words could quote a URL.
		return nil, fault.Failed("CHANNEL_FILE_INVALID",
			"%s cannot be read. Delete it, and add the channels again.", layout.Relative.Channels())
	}
	return stored.Channels, nil
}

func write(root layout.Root, all []*channel) error {
	return userfile.WriteJSON(root.Channels(), file{Channels: all})
}

func find(root layout.Root, id string) (all []*channel, found *channel, err error) {
	if all, err = read(root); err != nil {
		return nil, nil, err
	}
	i := slices.IndexFunc(all, func(c *channel) bool { return c.ID == id })
	if i < 0 {
		return nil, nil, fault.NotFound("CHANNEL_NOT_FOUND", "There is no such channel. It may have been removed.")
	}
	return all, all[i], nil
}

// apply takes over the fields that are set. Its errors quote no value, which may be a URL in the wrong place.
func (c *channel) apply(change *pb.UpdateChannelRequest) error {
	if change.Name != nil {
		c.Name = text.OneLine(change.GetName())
		if c.Name == "" || text.Length(c.Name) > maxName || strings.Contains(c.Name, "://") {
			return fault.Invalid(codeInvalid, "name must have 1 to %d characters, and no URL.", maxName)
		}
	}
	if change.LinkBase != nil {
		c.LinkBase = ""
		if given := strings.TrimSpace(change.GetLinkBase()); given != "" {
			site, ok := lan.ParseHTTP(given)
			if !ok || len(given) > maxLinkBase || site.User != nil || strings.Trim(site.Path, "/")+site.RawQuery+site.Fragment != "" {
				return fault.Invalid(codeInvalid, "linkBase must be BellTeam's address with no path, such as https://bell.example.com.")
			}
			c.LinkBase = site.Scheme + "://" + site.Host
		}
	}
	if change.Language != nil {
		c.Language = "en"
		if strings.HasPrefix(strings.ToLower(change.GetLanguage()), "ja") {
			c.Language = "ja"
		}
	}
	if change.WithText != nil {
		c.WithText = change.GetWithText()
	}
	return nil
}

// view is all that the owner's clients are told.
func (c *channel) view() *pb.Channel {
	view := &pb.Channel{
		Id:        c.ID,
		Name:      c.Name,
		Service:   schemeOf(c.URL),
		WithText:  c.WithText,
		LinkBase:  c.LinkBase,
		Language:  c.Language,
		CreatedAt: timestamppb.New(c.CreatedAt),
	}
	if c.Problem != "" {
		view.Problem = c.trouble().Proto()
	}
	return view
}

func (c *channel) trouble() *fault.Error {
	return fault.Upstream(codeFailed, "Notifications do not reach the channel %q: %s.", c.Name, c.Problem)
}
