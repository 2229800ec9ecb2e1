package main

import (
	"fmt"

	"bellteam/internal/version"
)

type versionCommand struct{}

func (versionCommand) Run() error {
	_, err := fmt.Println("bellteam", version.String())
	return err
}
