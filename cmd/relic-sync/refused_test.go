package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/internal/dev/gittest"
	"github.com/rogpeppe/go-internal/testscript"
)

// refusingHook names each file in which a pushed commit has a certain word, and refuses another without naming anything.
const refusingHook = `#!/bin/sh
while read -r old new ref; do
	for commit in $(git rev-list "$new" --not --all); do
		git grep -l FORBIDDEN "$commit" && exit 1
		git grep -q NAMELESS "$commit" && exit 1
	done
done
exit 0
`

func TestRefusedContent(t *testing.T) {
	params := scriptParams("testdata/refused")
	usual := params.Setup
	params.Setup = func(env *testscript.Env) error {
		server := gittest.StartHTTPS(t)
		hub := gittest.Bare(t, filepath.Join(server.Root, "hub.git"), "main")
		gittest.Git(t, hub, "config", "receive.fsckObjects", "true")
		gittest.WriteFile(t, filepath.Join(hub, "hooks", "pre-receive"), refusingHook)
		gittest.Bare(t, filepath.Join(server.Root, "new.git"), "main")
		env.Vars = append(env.Vars, server.Env()...)
		env.Setenv("SERVER", strings.TrimSuffix(server.URLWithToken(""), "/"))
		return usual(env)
	}
	testscript.Run(t, params)
}
