package main

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/netip"
	"os"

	"github.com/skip2/go-qrcode"

	"bellteam/internal/store/layout"
	"bellteam/internal/supervisor"
	pb "bellteam/proto/bellteam/v1"
)

type openCommand struct {
	URL siteURL `name:"url" env:"BELLTEAM_OWNER_URL" placeholder:"URL" help:"The address at which the browser reaches BellTeam (default: where the server listens)."`
}

// Run prints the link alone on the first line, for scripts.
func (c *openCommand) Run(ctx context.Context, root layout.Root) error {
	listening, err := ownerListener(ctx, root)
	if err != nil {
		return err
	}
	link, err := newLink(ctx, root, cmp.Or(string(c.URL), networkURL(listening)))
	if err != nil {
		return err
	}
	code, err := qrcode.New(link, qrcode.Low)
	if err != nil {
		return err
	}
	_, err = fmt.Printf("%s\n\n%s\nThe link pairs one browser, within ten minutes. "+
		"If that browser reaches BellTeam at another address, give it with --url.\n", link, code.ToSmallString(false))
	return err
}

// newLink puts the secret after a #, so that it is in no request's address and in no proxy's log.
func newLink(ctx context.Context, root layout.Root, site string) (link string, err error) {
	err = withPairing(root, func(pairing pb.PairingServiceClient) error {
		created, err := pairing.CreateLink(ctx, &pb.CreateLinkRequest{})
		link = site + "/#pair=" + created.GetSecret()
		return err
	})
	return link, err
}

// networkURL is where a phone finds a listener, if the listener is on every address.
func networkURL(listening string) string {
	bound, _ := netip.ParseAddrPort(listening)
	own, _ := net.InterfaceAddrs()
	for _, one := range own {
		prefix, _ := netip.ParsePrefix(one.String())
		if bound.Addr().IsUnspecified() && prefix.Addr().Is4() && prefix.Addr().IsPrivate() {
			return supervisor.URL(netip.AddrPortFrom(prefix.Addr(), bound.Port()).String())
		}
	}
	return supervisor.URL(listening)
}

// printLink follows the line that says that the server is ready. A bot might read a file or a service's
// log, so the link goes only to a terminal, or to a pipe where it is asked for.
func printLink(ctx context.Context, root layout.Root, site string, asked bool) {
	output, err := os.Stdout.Stat()
	isPrivate := isTerminal() || asked && err == nil && !output.Mode().IsRegular()
	if !isPrivate {
		fmt.Println("To pair a browser, run `bellteam open`.")
		return
	}
	link, err := newLink(ctx, root, site)
	if err != nil {
		fmt.Fprintln(os.Stderr, "There is no link to pair a browser with:", sentence(err))
		return
	}
	fmt.Println("To pair a browser, open this within ten minutes:", link)
}
