package main

import "runtime/debug"

// version returns the tag or the commit that Go stamped on the build.
func version() string {
	if info, stamped := debug.ReadBuildInfo(); stamped && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
