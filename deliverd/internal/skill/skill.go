// Package skill lists, adds and removes the skills in a bot's folder.
package skill

import (
	"bytes"
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"bellteam/deliverd/internal/bot"
	"bellteam/deliverd/internal/prompt"
	"bellteam/deliverd/internal/reach"
	"bellteam/internal/fault"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/userfile"
	pb "bellteam/proto/bellteam/v1"
)

const (
	codeInvalid = "SKILL_INVALID"
	draftFolder = ".agents/.new-skill"
)

// Service serves SkillService.
type Service struct {
	Log     *changelog.Log
	Bots    *bot.Store
	Reaches reach.Service

	writing sync.Mutex
}

func (s *Service) folderOf(ctx context.Context, botID string) (userfile.Folder, error) {
	_, err := s.Bots.Get(ctx, botID)
	return userfile.Folder(s.Bots.Root.Bot(botID)), err
}

func (s *Service) ListSkills(ctx context.Context, request *pb.ListSkillsRequest) (*pb.ListSkillsResponse, error) {
	folder, err := s.folderOf(ctx, request.GetBotId())
	if err != nil {
		return nil, err
	}
	skills, _ := prompt.Skills(string(folder))
	return &pb.ListSkillsResponse{Skills: skills}, nil
}

func (s *Service) AddSkills(ctx context.Context, request *pb.AddSkillsRequest) (*pb.AddSkillsResponse, error) {
	folder, err := s.folderOf(ctx, request.GetBotId())
	if err != nil {
		return nil, err
	}
	found, err := s.read(ctx, request)
	if err != nil {
		return nil, err
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	if err := checkRoom(folder, found, request.GetReplace()); err != nil {
		return nil, err
	}
	for name, files := range found {
		if !request.GetReplace() && holds(folder, name, files) {
			continue
		}
		if err := folder.WriteTree(path.Join(prompt.SkillFolder, name), draftFolder, files); err != nil {
			return nil, fault.Conflict("SKILL_NOT_SAVED", "The skill %s could not be saved: %v.", name, err)
		}
	}
	all, _ := prompt.Skills(string(folder))
	added := slices.DeleteFunc(all, func(skill *pb.Skill) bool { return found[skill.GetName()] == nil })
	return &pb.AddSkillsResponse{Skills: added}, s.Log.Changed(ctx, bot.HistoryKind, request.GetBotId())
}

// read gives the files of each skill that a request brings, by the skill's name.
func (s *Service) read(ctx context.Context, request *pb.AddSkillsRequest) (map[string]tree, error) {
	url, within := strings.TrimSpace(request.GetUrl()), strings.Trim(path.Clean("/"+strings.TrimSpace(request.GetFolder())), "/")
	if (url == "") == (len(request.GetFile()) == 0) {
		return nil, fault.Invalid(codeInvalid, "Give either the url of a git repository, or a file that is not empty.")
	}
	if url != "" {
		return s.fetch(ctx, request.GetBotId(), url, within)
	}
	files, err := unpack(request.GetFile())
	if err != nil {
		return nil, err
	}
	return split(files, within, "")
}

// checkRoom refuses a skill that would take another's place unasked, and more skills than a bot is told of.
func checkRoom(folder userfile.Folder, found map[string]tree, replace bool) error {
	present, _ := folder.List(prompt.SkillFolder) // It may not be there yet.
	listed, more := prompt.Skills(string(folder))
	count := len(listed) + more
	var taken []string
	for name, files := range found {
		if !slices.Contains(present, name) {
			count++
		} else if !replace && !holds(folder, name, files) {
			taken = append(taken, name)
		}
	}
	if count > prompt.MaxSkills {
		return fault.Invalid(codeInvalid,
			"That would make %d skills, and a bot can have %d. Name a folder, or remove some first.", count, prompt.MaxSkills)
	}
	if len(taken) > 0 {
		slices.Sort(taken)
		return fault.Conflict("SKILL_EXISTS",
			"The bot already has a different %s. Remove it first, or choose to replace it.", strings.Join(taken, ", "))
	}
	return nil
}

// holds reports whether a skill has these files already, as it has when a request comes twice.
func holds(folder userfile.Folder, skill string, files tree) bool {
	for name, file := range files {
		if content, err := folder.ReadFile(path.Join(prompt.SkillFolder, skill, name)); err != nil || !bytes.Equal(content, file.Content) {
			return false
		}
	}
	return true
}

func (s *Service) RemoveSkill(ctx context.Context, request *pb.RemoveSkillRequest) (*pb.RemoveSkillResponse, error) {
	folder, err := s.folderOf(ctx, request.GetBotId())
	if err != nil {
		return nil, err
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	present, _ := folder.List(prompt.SkillFolder) // Without the folder there is nothing to remove.
	for _, name := range present {
		if strings.ToValidUTF8(name, "?") != request.GetName() {
			continue
		}
		if err := folder.RemoveAll(path.Join(prompt.SkillFolder, name)); err != nil {
			return nil, fault.Conflict("SKILL_NOT_REMOVED", "The skill could not be removed: %v.", err)
		}
	}
	return &pb.RemoveSkillResponse{}, s.Log.Changed(ctx, bot.HistoryKind, request.GetBotId())
}
