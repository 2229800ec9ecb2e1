package aiterm

import (
	"context"

	"bellteam/deliverd/internal/driver"
	"bellteam/internal/fault"
	pb "bellteam/proto/bellteam/v1"
)

var _ driver.ModelLister = (*Driver)(nil)

// Models has an Aiterm of its own, since the seconds that it takes would hold up every send.
func (d *Driver) Models(ctx context.Context, launch *pb.Launch) (*pb.ModelList, error) {
	aiterm := d.alone(withPrograms(launch.GetEnv()))
	defer aiterm.close()
	var listed struct {
		Schema         string
		DefaultModel   string `json:"default_model"`
		HarnessVersion string `json:"harness_version"`
		Efforts        []string
		Models         []struct {
			ID            string
			DisplayName   string `json:"display_name"`
			Efforts       []string
			DefaultEffort string `json:"default_effort"`
		}
	}
	err := aiterm.call(ctx, "agent_models", object{"harness": kinds[launch.GetHarness()].id, "cwd": launch.GetDir()}, &listed)
	switch {
	case refusedWith(err, noProgram):
		return nil, describe(launch.GetHarness()).Missing()
	case refusedWith(err, driver.CodeModelsInvalid):
		return nil, fault.Upstream(driver.CodeModelsInvalid, "Aiterm could not read the CLI's list of models: %v", err)
	case err != nil:
		return nil, err
	case listed.Schema != "aiterm.agent-models.v1":
		return nil, fault.Upstream(driver.CodeModelsInvalid, "Aiterm gave its list of models in the unknown form %q.", listed.Schema)
	}
	list := &pb.ModelList{Efforts: listed.Efforts, DefaultModel: listed.DefaultModel, HarnessVersion: listed.HarnessVersion}
	for _, model := range listed.Models {
		list.Models = append(list.Models, &pb.Model{Id: model.ID, DisplayName: model.DisplayName, Efforts: model.Efforts, DefaultEffort: model.DefaultEffort})
	}
	return list, nil
}
