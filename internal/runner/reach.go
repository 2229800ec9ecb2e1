package runner

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"google.golang.org/grpc"

	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/runner/sandbox"
	pb "bellteam/proto/bellteam/v1"
)

// CodeOutOfReach is the fault for a path that a bot names and cannot read itself.
const CodeOutOfReach = "PATH_OUT_OF_REACH"

// A ReachFinder gives all that a bot can reach. seatID may be empty.
type ReachFinder func(ctx context.Context, botID, seatID string) (*pb.Reach, error)

// ReachAt is the ReachFinder for a daemon other than deliverd.
func ReachAt(deliverd grpc.ClientConnInterface) ReachFinder {
	reaches := pb.NewReachServiceClient(rpc.AsDaemon(deliverd))
	return func(ctx context.Context, botID, seatID string) (*pb.Reach, error) {
		found, err := reaches.GetReach(ctx, &pb.GetReachRequest{BotId: botID, SeatId: seatID})
		return found.GetReach(), err
	}
}

// Holds reports whether path is dir or lies in it. Both are clean and absolute.
func Holds(dir, path string) bool {
	return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, "/")+"/")
}

// AnyHolds is Holds for several folders.
func AnyHolds(dirs []string, path string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return Holds(dir, path) })
}

// Reads reports whether a path without links is within a reach. To read the file, use Open.
func Reads(reach *pb.Reach, path string) bool {
	return Writes(reach, path) || AnyHolds(reach.GetRead(), path)
}

// Writes reports whether a reach lets a bot change a path that has no links in it. A nil reach holds nothing.
func Writes(reach *pb.Reach, path string) bool {
	return reach != nil && (!reach.GetConfined() || AnyHolds(reach.GetWrite(), path))
}

// Open opens a regular file for reading, if the bot with this reach could. A link counts as the file that it leads to,
// and changing it meanwhile gains nothing. The file's Name has no links in it.
func Open(reach *pb.Reach, path string) (*os.File, error) {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	if !Reads(reach, target) {
		return nil, fault.Forbidden(CodeOutOfReach,
			"%.300q is outside what this bot can reach. Use a file in the bot's own folder, or ask for that folder with request_access.", path)
	}
	// Without O_NONBLOCK, a named pipe would make this wait for ever.
	file, err := sandbox.OpenWithoutLinks(target, syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY)
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		_ = file.Close()
		return nil, &fs.PathError{Op: "open", Path: path, Err: errors.New("not a regular file")}
	}
	return file, nil
}
