package acp

import (
	"context"
	"errors"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"bellteam/deliverd/internal/harness"
	pb "bellteam/proto/bellteam/v1"
)

// An offer is what a session lets its client choose.
type offer struct {
	SessionID     sdk.SessionId
	ConfigOptions []option
	// Models is the older way, which Gemini CLI has. It knows no efforts.
	Models struct {
		CurrentModelID  string
		AvailableModels []struct{ ModelID, Name string }
	}
}

type option struct {
	ID, CurrentValue string
	Category         sdk.SessionConfigOptionCategory
	Options          []choice
}

// A choice is a value, or a group of them.
type choice struct {
	Value, Name string
	Options     []choice
}

func (o offer) option(category sdk.SessionConfigOptionCategory) option {
	if at := slices.IndexFunc(o.ConfigOptions, func(one option) bool { return one.Category == category }); at >= 0 {
		return o.ConfigOptions[at]
	}
	return option{}
}

func (o offer) model() option  { return o.option(sdk.SessionConfigOptionCategoryModel) }
func (o offer) effort() option { return o.option(sdk.SessionConfigOptionCategoryThoughtLevel) }

func (o offer) currentModel() string {
	if o.model().ID != "" {
		return o.model().CurrentValue
	}
	return o.Models.CurrentModelID
}

func (o option) choices() (choices []choice) {
	for _, c := range o.Options {
		if c.Value != "" {
			choices = append(choices, c)
		}
		choices = append(choices, c.Options...)
	}
	return choices
}

func (o option) values() (values []string) {
	for _, c := range o.choices() {
		values = append(values, c.Value)
	}
	return values
}

// Configure sets the model first, since the efforts on offer follow it.
func (s *session) Configure(ctx context.Context, model, effort string) error {
	if err := s.setModel(ctx, model); err != nil || effort == "" {
		return err
	}
	if s.offer.effort().ID == "" {
		return errors.New("its model takes no effort")
	}
	return s.set(ctx, s.offer.effort(), effort)
}

func (s *session) setModel(ctx context.Context, model string) error {
	switch {
	case model == "":
		return nil
	case s.offer.model().ID != "":
		return s.set(ctx, s.offer.model(), model)
	}
	return s.call(ctx, "session/set_model", object{"sessionId": s.id, "modelId": model}, nil)
}

func (s *session) set(ctx context.Context, o option, value string) error {
	if value == o.CurrentValue {
		return nil
	}
	var changed offer
	err := s.call(ctx, sdk.AgentMethodSessionSetConfigOption, object{"sessionId": s.id, "configId": o.ID, "value": value}, &changed)
	if err == nil {
		s.offer.ConfigOptions = changed.ConfigOptions
	}
	return err
}

func (a Agent) models(ctx context.Context, host *harness.Host) (*pb.ModelList, error) {
	s, _, err := a.connect(ctx, host)
	if err != nil {
		return nil, err
	}
	list := &pb.ModelList{HarnessVersion: s.version, DefaultModel: s.offer.currentModel()}
	for _, c := range s.offer.model().choices() {
		if a.EffortsVary {
			if err := s.setModel(ctx, c.Value); err != nil {
				return nil, err
			}
		}
		list.Models = append(list.Models, &pb.Model{Id: c.Value, DisplayName: c.Name, Efforts: s.offer.effort().values()})
	}
	if len(list.GetModels()) == 0 {
		list.Efforts = s.offer.effort().values()
		for _, m := range s.offer.Models.AvailableModels {
			list.Models = append(list.Models, &pb.Model{Id: m.ModelID, DisplayName: m.Name, Efforts: list.GetEfforts()})
		}
	}
	return list, nil
}
