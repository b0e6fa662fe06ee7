package app

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/relic-sync/relic-sync/internal/app/hosts"
	"github.com/relic-sync/relic-sync/internal/app/places"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// Session is one conversation in a host.
type Session struct {
	Host hosts.Host
	// ID is the host's own name for it, if it gives one, and Dir the folder that it works in.
	ID, Dir string
	// GoesOn is set if it is briefed not at its start but again, as after a compaction.
	GoesOn bool
}

// guarded returns the named brain, else all that are not left. One that cannot be read is in the error, and hides no other.
func (l Laptop) guarded() ([]Brain, error) {
	brains, err := l.Brains()
	if errors.Is(err, brain.Left) {
		return nil, nil
	}
	return brains, err
}

// split parts the brains that the session is about from the others. It is about its project's memory, its host's own
// home, and the brain that it works in or else all that belong to no host.
func (l Laptop) split(session Session, brains []Brain) (about, others []Brain) {
	if l.options.Brain != "" {
		return brains, nil
	}
	here, isInBrain := l.holding(session.Dir)
	serves := map[string]bool{}
	for _, place := range places.OfHosts() {
		folder := disk.Resolve(place.Folder)
		serves[folder] = serves[folder] || place.Host() == session.Host.Name && !place.IsProject()
	}
	for _, place := range places.OfSession(session.Host, session.Dir) {
		serves[disk.Resolve(place.Folder)] = true
	}
	for _, b := range brains {
		isOwn, isAHosts := serves[disk.Resolve(b.Folder())]
		if isOwn || isInBrain && b.store.ID == here.store.ID || !isInBrain && !isAHosts {
			about = append(about, b)
		} else {
			others = append(others, b)
		}
	}
	return about, others
}

// heardDir has an empty file for each rejection that a session was told of, so that hooks that run at once need no lock.
const heardDir = "heard"

// beforeStart goes before the id of the last rejection that a session's start found, told or not.
const beforeStart = "start-"

// heard is what a brain's state says that sessions were told.
type heard struct {
	dir     string
	session Session
	names   []string
}

func readHeard(store state.Store, session Session) heard {
	h := heard{dir: filepath.Join(store.Path, heardDir), session: session}
	entries, _ := os.ReadDir(h.dir) // At worst something is told again.
	for _, entry := range entries {
		h.names = append(h.names, entry.Name())
	}
	return h
}

func (h heard) hostPrefix(id string) string { return id + "." + h.session.Host.Name + "." }

func (h heard) name(id string) string {
	sum := sha256.Sum256([]byte(cmp.Or(h.session.ID, h.session.Dir)))
	return fmt.Sprintf("%s%x", h.hostPrefix(id), sum[:8])
}

func (h heard) bySession(id string) bool { return slices.Contains(h.names, h.name(id)) }

func (h heard) isBeforeStart(id string) bool { return h.bySession(beforeStart + id) }

func (h heard) byHost(id string) bool {
	return slices.ContainsFunc(h.names, func(name string) bool { return strings.HasPrefix(name, h.hostPrefix(id)) })
}

// mark is false if another hook of the session was first.
func (h heard) mark(id string) (isFirst bool) {
	_ = os.Mkdir(h.dir, 0o700)
	file, err := os.OpenFile(filepath.Join(h.dir, h.name(id)), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err == nil {
		_ = file.Close()
	}
	return !errors.Is(err, fs.ErrExist)
}

// sweep removes the host's marks that are too old to matter.
func (h heard) sweep() {
	for _, name := range h.names {
		file := filepath.Join(h.dir, name)
		if info, err := os.Lstat(file); err == nil && strings.Contains(name, h.hostPrefix("")) && time.Since(info.ModTime()) > recentAge {
			_ = os.Remove(file)
		}
	}
}
