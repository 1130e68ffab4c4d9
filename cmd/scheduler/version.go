package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
)

// version is set by scripts/release. Without it, the go command's own stamp is used.
var version string

type versionCommand struct{}

func (versionCommand) Run() error {
	if info, ok := debug.ReadBuildInfo(); ok {
		version = cmp.Or(version, info.Main.Version)
	}

	fmt.Printf("scheduler %s (%s, %s/%s)\n", version, runtime.Version(), runtime.GOOS, runtime.GOARCH)

	return nil
}
