package driver

import (
	"context"

	pb "bellteam/proto/bellteam/v1"
)

// The fault codes of a list of models.
const (
	// CodeModelsUnavailable says that the CLI gave no list.
	CodeModelsUnavailable = "MODEL_CATALOG_UNAVAILABLE"
	// CodeModelsInvalid says that the CLI's list could not be understood.
	CodeModelsInvalid = "MODEL_CATALOG_INVALID"
)

// ModelLister is a Driver that can ask a CLI which models and efforts it offers.
type ModelLister interface {
	// Models runs the launch's harness in its folder and environment, starts no turn and leaves nothing
	// running. The caller reports any error but CodeModelsInvalid as CodeModelsUnavailable, with its
	// words, and fills in the source.
	Models(ctx context.Context, launch *pb.Launch) (*pb.ModelList, error)
}
