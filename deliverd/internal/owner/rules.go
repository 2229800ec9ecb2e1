package owner

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"bellteam/internal/content/merge"
	"bellteam/internal/content/text"
	"bellteam/internal/fault"
	"bellteam/internal/store/userfile"
	pb "bellteam/proto/bellteam/v1"
)

const (
	codeRulesInvalid = "USER_RULES_INVALID"
	maxRules         = 20_000
)

// Rules gives what the owner asks of every bot.
func (s *Service) Rules(ctx context.Context) (string, error) {
	return readReporting(ctx, s, &s.rules, s.rulesPath, func() (string, error) {
		rules, err := userfile.ReadText(s.rulesPath)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", fault.Conflict(codeFileInvalid, "%v. Bots do not get the user rules until the file is mended.", err)
		}
		return tidyRules(rules), nil
	})
}

func tidyRules(rules string) string {
	if rules = strings.TrimSpace(userfile.UnixLines(rules)); rules == "" {
		return ""
	}
	return rules + "\n"
}

func (s *Service) GetUserRules(ctx context.Context, _ *pb.GetUserRulesRequest) (*pb.GetUserRulesResponse, error) {
	rules, err := s.Rules(ctx)
	return &pb.GetUserRulesResponse{Text: rules}, err
}

// CheckRules gives the rules as a request would save them.
func CheckRules(request *pb.SetUserRulesRequest) (string, error) {
	if request.Text == nil {
		return "", fault.Invalid(codeRulesInvalid, `text is required. Send "" to remove all rules.`)
	}
	rules := tidyRules(request.GetText())
	return rules, text.Check(text.Rule{Key: "text", Code: codeRulesInvalid, Value: strings.TrimSpace(rules), Max: maxRules})
}

// SetUserRules replaces the rules, unless their file is one that could not be read.
func (s *Service) SetUserRules(ctx context.Context, request *pb.SetUserRulesRequest) (*pb.SetUserRulesResponse, error) {
	rules, err := CheckRules(request)
	if err != nil {
		return nil, err
	}
	s.editing.Lock()
	defer s.editing.Unlock()
	current, err := s.Rules(ctx)
	if err != nil {
		return nil, err
	}
	merged := &pb.SetUserRulesRequest{Text: &rules}
	if err := merge.Rebase(merged, &pb.SetUserRulesRequest{Text: &current}, request.GetEditBase(), nil); err != nil {
		return nil, err
	}
	if rules, err = CheckRules(merged); err != nil {
		return nil, err
	}
	if err := userfile.Write(s.rulesPath, []byte(rules)); err != nil {
		return nil, s.log.Explain(err)
	}
	return &pb.SetUserRulesResponse{Text: rules}, s.log.Changed(ctx, pb.ChangeKind_CHANGE_KIND_USER_RULES, "")
}
