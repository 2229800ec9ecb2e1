package setup

import (
	"bellteam/deliverd/internal/login"
	"bellteam/internal/fault"
	pb "bellteam/proto/bellteam/v1"
)

var setupCodes = map[string]string{
	login.CodeHarnessInvalid:  "SETUP_HARNESS_INVALID",
	login.CodeInputInvalid:    "SETUP_AUTH_INPUT_INVALID",
	login.CodeNotRunning:      "SETUP_AUTH_NOT_RUNNING",
	login.CodeResponseInvalid: "SETUP_AUTH_RESPONSE_INVALID",
}

// asSetupFault gives a login's fault the code that it has in the first run.
func asSetupFault(err error) error {
	if refusal, ok := fault.As(err); ok && setupCodes[refusal.Code] != "" {
		return &fault.Error{Class: refusal.Class, Code: setupCodes[refusal.Code], Message: refusal.Message}
	}
	return err
}

func (p progress) phase() pb.SetupPhase {
	switch {
	case p.Started:
		return pb.SetupPhase_SETUP_PHASE_READY
	case p.Harness != "":
		return pb.SetupPhase_SETUP_PHASE_AUTHENTICATE
	}
	return pb.SetupPhase_SETUP_PHASE_SELECT_HARNESS
}

func (p progress) present(auth *pb.Auth) *pb.Setup {
	setup := &pb.Setup{Phase: p.phase(), Harness: p.Harness, GuideBotId: p.GuideID, Complete: p.Complete, Auth: auth}
	for _, id := range login.Relayed {
		setup.Harnesses = append(setup.Harnesses, &pb.SetupHarness{Id: id, Name: login.Name(id)})
	}
	return setup
}
