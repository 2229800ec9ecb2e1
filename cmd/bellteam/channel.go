package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/mattn/go-isatty"

	"bellteam/internal/content/naming"
	"bellteam/internal/daemon"
	"bellteam/internal/store/layout"
	pb "bellteam/proto/bellteam/v1"
)

type channelCommand struct {
	List   channelListCommand   `cmd:"" default:"withargs" help:"List the channels, and say which fail."`
	Add    channelAddCommand    `cmd:"" help:"Read a shoutrrr URL from standard input, and add it as a channel."`
	Edit   channelEditCommand   `cmd:"" help:"Change a channel."`
	Test   channelTestCommand   `cmd:"" help:"Send a channel a notification."`
	Remove channelRemoveCommand `cmd:"" help:"Remove a channel."`
}

func withChannels(root layout.Root, use func(pb.ChannelServiceClient) error) error {
	conn, err := connect(root, daemon.Notifyd)
	if err != nil {
		return err
	}
	defer conn.Close()
	return use(pb.NewChannelServiceClient(conn))
}

type channelArgument struct {
	Channel string `arg:"" help:"The channel's name or id."`
}

// with calls use with the channel's id.
func (a channelArgument) with(ctx context.Context, root layout.Root, use func(pb.ChannelServiceClient, string) error) error {
	return withChannels(root, func(channels pb.ChannelServiceClient) error {
		listed, err := channels.ListChannels(ctx, &pb.ListChannelsRequest{})
		if err != nil {
			return err
		}
		namesOf := func(c *pb.Channel) []string { return []string{c.GetId(), c.GetName()} }
		switch named := naming.Matches(listed.GetChannels(), a.Channel, namesOf); len(named) {
		case 0:
			return fmt.Errorf("there is no channel %q: `bellteam channel list` has their names", a.Channel)
		case 1:
			return use(channels, named[0].GetId())
		default:
			return fmt.Errorf("several channels are called %q: `bellteam channel list` has their ids", a.Channel)
		}
	})
}

type channelListCommand struct {
	JSON bool `help:"Print JSON."`
}

func (c *channelListCommand) Run(ctx context.Context, root layout.Root) error {
	return withChannels(root, func(channels pb.ChannelServiceClient) error {
		listed, err := channels.ListChannels(ctx, &pb.ListChannelsRequest{})
		if err != nil {
			return err
		}
		if c.JSON {
			return printJSON(listed)
		}
		rows := table{{"NAME", "SERVICE", "TEXT", "LINKS TO", "ID", "PROBLEM"}}
		for _, one := range listed.GetChannels() {
			withText := "no"
			if one.GetWithText() {
				withText = "yes"
			}
			rows.add(one.GetName(), one.GetService(), withText, one.GetLinkBase(), one.GetId(), one.GetProblem().GetMessage())
		}
		_, err = fmt.Print(&rows)
		return err
	})
}

type channelAddCommand struct {
	Name     string `help:"Its name (default: the service's)."`
	WithText bool   `help:"Send it the text of replies and posts too."`
	LinkBase string `env:"BELLTEAM_OWNER_URL" placeholder:"URL" help:"Where its links lead (default: where the server listens)."`
	Language string `enum:"en,ja" default:"en" help:"The language of its notifications: en or ja."`
}

// Run takes no argument, which would leave the URL in the shell's history and in the list of processes.
func (c *channelAddCommand) Run(ctx context.Context, root layout.Root) error {
	listening, err := ownerListener(ctx, root)
	if err != nil {
		return err
	}
	if isatty.IsTerminal(os.Stdin.Fd()) {
		fmt.Fprint(os.Stderr, "The channel's URL: ")
	}
	line, _ := bufio.NewReader(io.LimitReader(os.Stdin, 8<<10)).ReadString('\n') // The server refuses what is no URL.
	return withChannels(root, func(channels pb.ChannelServiceClient) error {
		created, err := channels.CreateChannel(ctx, &pb.CreateChannelRequest{
			Url:      strings.ToValidUTF8(line, "?"),
			Name:     c.Name,
			WithText: c.WithText,
			LinkBase: new(cmp.Or(c.LinkBase, networkURL(listening))),
			Language: c.Language,
		})
		if err == nil {
			_, err = fmt.Printf("Added. Try it with `bellteam channel test %s`.\n", created.GetChannel().GetId())
		}
		return err
	})
}

type channelEditCommand struct {
	channelArgument
	Name     *string `help:"Its new name."`
	WithText *bool   `negatable:"" help:"Whether it gets the text of replies and posts."`
	LinkBase *string `placeholder:"URL" help:"Where its links lead. If this is empty, it gets none."`
	Language *string `enum:"en,ja" help:"The language of its notifications: en or ja."`
}

func (c *channelEditCommand) Run(ctx context.Context, root layout.Root) error {
	return c.with(ctx, root, func(channels pb.ChannelServiceClient, id string) error {
		change := &pb.UpdateChannelRequest{ChannelId: id, Name: c.Name, WithText: c.WithText, LinkBase: c.LinkBase, Language: c.Language}
		_, err := channels.UpdateChannel(ctx, change)
		return err
	})
}

type channelTestCommand struct{ channelArgument }

func (c *channelTestCommand) Run(ctx context.Context, root layout.Root) error {
	return c.with(ctx, root, func(channels pb.ChannelServiceClient, id string) error {
		tested, err := channels.TestChannel(ctx, &pb.TestChannelRequest{ChannelId: id})
		if problem := tested.GetChannel().GetProblem(); problem != nil {
			return errors.New(problem.GetMessage())
		}
		if err == nil {
			_, err = fmt.Println("Sent.")
		}
		return err
	})
}

type channelRemoveCommand struct{ channelArgument }

func (c *channelRemoveCommand) Run(ctx context.Context, root layout.Root) error {
	return c.with(ctx, root, func(channels pb.ChannelServiceClient, id string) error {
		_, err := channels.DeleteChannel(ctx, &pb.DeleteChannelRequest{ChannelId: id})
		return err
	})
}
