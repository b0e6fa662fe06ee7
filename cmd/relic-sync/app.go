package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/relic-sync/relic-sync/internal/engine/control"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/relic-sync/relic-sync/internal/store/state"
	"golang.org/x/text/unicode/norm"
)

// app is what every command shares: the global flags and the terminal.
type app struct {
	brain       string
	yes         bool
	in          *os.File
	out, errOut io.Writer
	// warned holds the warnings and problems printed so far, since each request of one command finds them again.
	warned sync.Map
}

// namedBrain returns the absolute path that --brain or $RELIC_SYNC_BRAIN gives, or "".
func (a *app) namedBrain() (string, error) {
	path := a.brain
	if path == "" {
		path = os.Getenv("RELIC_SYNC_BRAIN")
	}
	if path == "" {
		return "", nil
	}
	return localPath(path)
}

// absolute also expands ~, which shells leave alone after an = and on Windows.
func absolute(path string) (string, error) {
	if path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/") {
		home, err := os.UserHomeDir()
		return filepath.Join(home, path[1:]), err
	}
	return filepath.Abs(path)
}

// errNoBrain means that no brain is named and none is set up.
var errNoBrain = errors.New("no brain is set up on this machine; start with: relic-sync init FOLDER")

// store finds the brain: the named one, else the one that holds the current folder, else the only one.
func (a *app) store() (state.Store, error) {
	home, err := state.DefaultHome()
	if err != nil {
		return state.Store{}, err
	}
	path, err := a.namedBrain()
	if err != nil {
		return state.Store{}, err
	}
	if path != "" {
		return home.Find(path)
	}
	if here, err := os.Getwd(); err == nil {
		if store, found := home.Enclosing(here); found {
			return store, nil
		}
	}
	stores, broken := home.Brains()
	switch {
	case broken != nil:
		return state.Store{}, broken
	case len(stores) == 0:
		return state.Store{}, errNoBrain
	case len(stores) == 1:
		return stores[0], nil
	}
	var paths strings.Builder
	for _, store := range stores {
		paths.WriteString("\n  --brain " + store.Brain)
	}
	return state.Store{}, fmt.Errorf("several brains are set up here; choose one with%s", paths.String())
}

// brainFolder is the folder that init and run work on: their argument, or else the brain as every command finds it.
func (a *app) brainFolder(args []string) (string, error) {
	if len(args) > 0 {
		return localPath(args[0])
	}
	if path, err := a.namedBrain(); path != "" || err != nil {
		return path, err
	}
	store, err := a.store()
	if errors.Is(err, errNoBrain) {
		return "", usagef("name the brain folder, such as ./brain; it need not exist yet")
	}
	return store.Brain, err
}

// view opens the brain's history to read, without waiting for the writer. The caller closes it.
func (a *app) view() (*history.View, error) {
	store, err := a.store()
	if err != nil {
		return nil, err
	}
	return history.OpenView(store)
}

// do has the brain's writer carry out the request, and prints what happens.
func (a *app) do(ctx context.Context, store state.Store, request control.Request) error {
	display := a.newDisplay()
	defer display.close()
	return control.Do(ctx, store, request, display.observer())
}

// brainPath turns a path as the user typed it into a path of the brain ("" for all of it). A relative path is taken
// from the current folder if exists says that this finds something, else from the top of the brain.
func brainPath(store state.Store, typed string, exists func(path string) bool) (string, error) {
	full, err := absolute(typed)
	if err != nil {
		return "", err
	}
	fromHere, inside := disk.Relative(store.Brain, full)
	fromHere = norm.NFC.String(fromHere)
	if !filepath.IsLocal(typed) || strings.HasPrefix(typed, "~/") {
		if !inside {
			return "", fmt.Errorf("%s is outside the brain %s", typed, store.Brain)
		}
		return fromHere, nil
	}
	fromTop := norm.NFC.String(filepath.ToSlash(filepath.Clean(typed)))
	if fromTop == "." {
		fromTop = ""
	}
	if inside && (fromHere == "" || exists(fromHere) || !exists(fromTop)) {
		return fromHere, nil
	}
	return fromTop, nil
}
