// Package checkup puts questions to an AI CLI outside a seat: for `bellteam doctor`, and for its models.
package checkup

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"bellteam/deliverd/internal/aiterm"
	"bellteam/deliverd/internal/driver"
	"bellteam/deliverd/internal/git"
	"bellteam/deliverd/internal/harness"
	"bellteam/deliverd/internal/harness/catalog"
	"bellteam/deliverd/internal/launcher"
	"bellteam/internal/fault"
	"bellteam/internal/runner"
	"bellteam/internal/store/userfile"
	pb "bellteam/proto/bellteam/v1"
)

// patience is how long a CLI may take over all its answers.
const patience = time.Minute

// All checks the CLIs, the driver, git and the sandbox. A CLI writes to its HOME whatever it is asked, so a scratch
// one stands in for a HOME that is not there yet: a restore needs the data folder empty.
func All(ctx context.Context, bots runner.Runner, driverFlag string) []*pb.Finding {
	nearest, err := userfile.NearestWritable(bots.Home)
	isNew := nearest != bots.Home
	if err == nil && isNew {
		bots.Home, err = os.MkdirTemp("", "bellteam-doctor-")
		defer os.RemoveAll(bots.Home)
	}
	if err == nil {
		err = bots.MakeHome()
	}
	if err != nil {
		return []*pb.Finding{{
			Subject: "CLIs' home", Verdict: pb.Verdict_VERDICT_FAULT, Detail: fmt.Sprintf("Cannot write to %s: %v.", nearest, err),
			Fix: "Choose folders that this user can write to, with --root and --home.",
		}, checkGit()}
	}
	return append(checkCLIs(ctx, bots, isNew), checkDriver(ctx, bots, driverFlag), checkGit(), checkSandbox())
}

// checkCLIs gives a finding for each harness. One that works is enough, so trouble with another is a
// warning.
func checkCLIs(ctx context.Context, bots runner.Runner, inScratch bool) []*pb.Finding {
	// Few people have an ACP agent, so one that is not installed is not worth a line.
	names := slices.DeleteFunc(catalog.Names(), func(name string) bool {
		kind, _ := catalog.Find(name)
		_, installed := kind.Locate(&pb.Launch{Env: bots.Shared()})
		return kind.ACP && !installed
	})
	findings := make([]*pb.Finding, len(names))
	var trying sync.WaitGroup
	for i, name := range names {
		kind, _ := catalog.Find(name)
		trying.Go(func() {
			findings[i] = try(ctx, kind, &pb.Launch{Dir: bots.Home, Env: bots.WithKey(bots.Shared(), name)}, inScratch)
		})
	}
	trying.Wait()
	if !slices.ContainsFunc(findings, func(f *pb.Finding) bool { return f.GetVerdict() == pb.Verdict_VERDICT_OK }) {
		for _, finding := range findings {
			finding.Verdict = pb.Verdict_VERDICT_FAULT
		}
	}
	return findings
}

func try(ctx context.Context, kind harness.Harness, launch *pb.Launch, inScratch bool) *pb.Finding {
	trouble := func(detail, fix string) *pb.Finding {
		return &pb.Finding{Subject: kind.Title, Verdict: pb.Verdict_VERDICT_WARNING, Detail: detail, Fix: fix}
	}
	path, found := kind.Locate(launch)
	if !found {
		return trouble(fmt.Sprintf("Not installed: there is no %s on PATH.", kind.Program), fmt.Sprintf("Run `%s`.", kind.Install))
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var version string
	err := ask(ctx, kind, launch, func(ctx context.Context, host *harness.Host) (err error) {
		if version, err = versionOf(host); err != nil {
			return err
		}
		return kind.CheckLogin(ctx, host)
	})
	switch {
	case fault.Is(err, driver.CodeLoggedOut):
		fix := fmt.Sprintf("Run `%s`, or sign in under Settings, AI sign-in.", kind.LoginCommand(path, launch.GetEnv()))
		if inScratch {
			fix = "Run `bellteam up`, and sign in at the address that it prints."
		}
		return trouble(fmt.Sprintf("%s at %s is not signed in.", version, path), fix)
	case err != nil:
		return trouble(fmt.Sprintf("%s does not work: %v", path, err),
			fmt.Sprintf("Mend what it names, or install it again with `%s`.", kind.Install))
	}
	return &pb.Finding{
		Subject: kind.Title,
		Verdict: pb.Verdict_VERDICT_OK,
		Detail:  fmt.Sprintf("%s at %s is signed in.", version, path),
	}
}

func versionOf(host *harness.Host) (string, error) {
	process, err := host.Spawn("--version")
	if err != nil {
		return "", err
	}
	printed, err := io.ReadAll(io.LimitReader(process, 200))
	if status := process.Wait(); status != 0 {
		return "", fmt.Errorf("--version ended with status %d", status)
	}
	return strings.TrimSpace(strings.ToValidUTF8(string(printed), "")), err
}

// checkDriver says what the --driver flag comes to.
func checkDriver(ctx context.Context, bots runner.Runner, flag string) *pb.Finding {
	choice := launcher.Choose(ctx, flag, &aiterm.Driver{Env: bots.Shared()})
	finding := &pb.Finding{Subject: "driver", Verdict: pb.Verdict_VERDICT_OK, Detail: fmt.Sprintf("direct (--driver %s).", flag)}
	switch {
	case choice.Trouble != nil:
		finding.Verdict, finding.Detail = pb.Verdict_VERDICT_WARNING, fault.From(choice.Trouble).Message
		finding.Fix = choice.Fix()
		if choice.UseAiterm {
			finding.Verdict = pb.Verdict_VERDICT_FAULT
		}
	case choice.UseAiterm:
		finding.Detail = fmt.Sprintf("Aiterm %s, and direct for the bots that it cannot run (--driver %s).", choice.Version, flag)
	}
	return finding
}

// checkGit says whether bots can have a history.
func checkGit() *pb.Finding {
	path, err := git.Find()
	if err != nil {
		return &pb.Finding{
			Subject: "git", Verdict: pb.Verdict_VERDICT_WARNING,
			Detail: "Not installed. Bots work, but have no history and cannot be pushed or cloned.", Fix: git.Install,
		}
	}
	return &pb.Finding{Subject: "git", Verdict: pb.Verdict_VERDICT_OK, Detail: path}
}
