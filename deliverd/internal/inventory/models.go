package inventory

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"bellteam/deliverd/internal/driver"
	"bellteam/internal/fault"
	pb "bellteam/proto/bellteam/v1"
)

// listLimit is how long a CLI may take to give its list. The web app gives a read a minute.
const listLimit = 50 * time.Second

// ListModels asks each CLI through the driver that would run an auto bot on it.
func (s *Service) ListModels(ctx context.Context, request *pb.ListModelsRequest) (*pb.ListModelsResponse, error) {
	names, _ := s.names(ctx) // A notice tells of a broken file.
	if name := strings.ToLower(strings.TrimSpace(request.GetHarness())); name != "" {
		if err := s.checkName(ctx, name, "MODEL_HARNESS_INVALID"); err != nil {
			return nil, err
		}
		names = []string{name}
	}
	lists := make([]*pb.ModelList, len(names))
	var asking sync.WaitGroup
	for i, name := range names {
		asking.Go(func() {
			lists[i] = s.models(ctx, &pb.BotProfile{Harness: name, Permissions: pb.Permissions_PERMISSIONS_AUTO})
		})
	}
	asking.Wait()
	response := &pb.ListModelsResponse{Models: map[string]*pb.ModelList{}}
	for i, name := range names {
		response.Models[name] = lists[i]
	}
	return response, nil
}

// CheckModel checks what a save changes of a bot's harness, model and effort. was is nil for a new bot. Only an
// effort needs the CLI's list: a model that is not on it may have been typed on purpose.
func (s *Service) CheckModel(ctx context.Context, was, is *pb.BotProfile) error {
	if is.GetHarness() != was.GetHarness() {
		if err := s.checkName(ctx, is.GetHarness(), "BOT_HARNESS_INVALID"); err != nil {
			return err
		}
	} else if is.GetModel() == was.GetModel() && is.GetReasoningEffort() == was.GetReasoningEffort() {
		return nil
	}
	if is.GetReasoningEffort() == "" {
		return nil
	}
	list := s.models(ctx, is)
	if failure := list.GetError(); failure != nil {
		return fault.Unavailable(failure.GetCode(), "The effort cannot be checked, so nothing was saved. %s", failure.GetMessage())
	}
	efforts := list.GetEfforts()
	if at := slices.IndexFunc(list.GetModels(), func(m *pb.Model) bool { return m.GetId() == is.GetModel() }); at >= 0 {
		efforts = list.GetModels()[at].GetEfforts()
	}
	switch subject := cmp.Or(is.GetModel(), is.GetHarness()); {
	case len(efforts) == 0:
		return fault.Invalid("BOT_REASONING_EFFORT_INVALID", "%s takes no effort. Leave reasoningEffort empty.", subject)
	case !slices.Contains(efforts, is.GetReasoningEffort()):
		return fault.Invalid("BOT_REASONING_EFFORT_INVALID",
			"reasoningEffort for %s must be one of %s, or empty.", subject, strings.Join(efforts, ", "))
	}
	return nil
}

// models gives a list that its caller must not change. A failure is in its Error.
func (s *Service) models(ctx context.Context, profile *pb.BotProfile) *pb.ModelList {
	runner, name := s.Launcher.DriverFor(&pb.Bot{Profile: profile}), profile.GetHarness()
	shared, _, _ := s.asking.Do(runner.Name()+"/"+name, func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), listLimit)
		defer cancel()
		list, err := s.ask(ctx, runner, name)
		if err != nil {
			list = &pb.ModelList{Error: explain(ctx, name, err)}
		}
		list.Source = runner.Name()
		return list, nil
	})
	return shared.(*pb.ModelList)
}

func (s *Service) ask(ctx context.Context, runner driver.Driver, name string) (*pb.ModelList, error) {
	lister, lists := runner.(driver.ModelLister)
	if !lists {
		return nil, errors.New("its driver cannot ask for them")
	}
	added, err := s.Agents.Find(ctx, name)
	if err != nil {
		return nil, err
	}
	s.Launcher.AwaitLogin(ctx, name)
	return lister.Models(ctx, &pb.Launch{
		Harness: name,
		Agent:   added,
		Dir:     s.Launcher.Home,
		Env:     s.Launcher.WithKey(s.Launcher.Shared(), name),
	})
}

func explain(ctx context.Context, name string, err error) *pb.ModelListError {
	failure := &pb.ModelListError{
		Code:    driver.CodeModelsUnavailable,
		Message: name + " did not list its models: " + strings.TrimSpace(err.Error()),
	}
	if known, explained := fault.As(err); explained {
		failure.Message = known.Message
	} else if ctx.Err() != nil {
		failure.Message = name + " did not list its models in " + listLimit.String() + ". Check that it runs on the server."
	}
	if fault.Is(err, driver.CodeModelsInvalid) {
		failure.Code = driver.CodeModelsInvalid
	}
	return failure
}
