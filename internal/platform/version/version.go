// Package version tells which build of relic-sync this is.
package version

import "runtime/debug"

// stamped is set by the linker in a release; see .goreleaser.yaml.
var stamped string

// String is the release's version, else the one that the go command derived from the checkout, else "devel".
func String() string {
	info, _ := debug.ReadBuildInfo()
	return choose(stamped, info)
}

func choose(stamp string, info *debug.BuildInfo) string {
	switch {
	case stamp != "":
		return stamp
	case info == nil || info.Main.Version == "" || info.Main.Version == "(devel)":
		return "devel"
	default:
		return info.Main.Version
	}
}
