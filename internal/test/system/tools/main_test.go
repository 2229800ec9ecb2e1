package tools_test

import (
	"os"
	"testing"

	"bellteam/internal/test/testenv"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == gardenArgument {
		serveGardenOnStdio()
	}
	testenv.Main(m)
}
