package codex

import (
	"context"

	"bellteam/deliverd/internal/driver"
	"bellteam/deliverd/internal/harness"
	"bellteam/internal/fault"
	pb "bellteam/proto/bellteam/v1"
)

type modelPage struct {
	Data []struct {
		Model, DisplayName, DefaultReasoningEffort string
		SupportedReasoningEfforts                  []struct{ ReasoningEffort string }
		IsDefault                                  bool
	}
	NextCursor string
}

// Models needs no login.
func Models(ctx context.Context, host *harness.Host) (*pb.ModelList, error) {
	s, err := connect(ctx, host)
	if err != nil && !fault.Is(err, driver.CodeLoggedOut) {
		return nil, err
	}
	list := new(pb.ModelList)
	for params := (object{}); ; {
		var page modelPage
		if err := s.call(ctx, "model/list", params, &page); err != nil {
			return nil, err
		}
		for _, m := range page.Data {
			model := &pb.Model{Id: m.Model, DisplayName: m.DisplayName, DefaultEffort: m.DefaultReasoningEffort}
			for _, level := range m.SupportedReasoningEfforts {
				model.Efforts = append(model.Efforts, level.ReasoningEffort)
			}
			if list.Models = append(list.Models, model); m.IsDefault {
				list.DefaultModel = m.Model
			}
		}
		if page.NextCursor == "" {
			return list, nil
		}
		params["cursor"] = page.NextCursor
	}
}
