//go:build !linux

package handover

import (
	"errors"
	"os"
)

// newTableFile writes the file out, so that a disk that fills later has already given it room.
func newTableFile() (*os.File, error) {
	file, err := os.CreateTemp("", "bellteam-streams-")
	if err != nil {
		return nil, err
	}
	_, err = file.Write(make([]byte, tableBytes))
	return file, errors.Join(err, os.Remove(file.Name()))
}

func countWritten(int) (written uint64, known bool) { return 0, false }
