package refs

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

// Value is a ref's next contents, in a temp file. It is written and synced before the ref is locked,
// so a slow disk never makes a live lock look stale, and the sync can share a round with that of the objects.
type Value struct {
	ID   brain.ID
	File string
}

// Prepare writes a Value. The caller syncs its file, and then passes it to Move or discards the file.
func (s Store) Prepare(id brain.ID) (Value, error) {
	file, err := s.Dir.WriteTemp(".", []byte(id.String()+"\n"))
	return Value{id, file}, err
}

// Move sets a ref that is at old. Until Sync, a power cut may put it back at old.
func (s Store) Move(ctx context.Context, name string, old brain.ID, next Value) error {
	err := s.whileAt(ctx, name, old, func() error { return s.Dir.Rename(next.File, name) })
	if err != nil {
		s.Dir.Discard(next.File)
	}
	return err
}

// Sync makes the last change to a ref durable.
func (s Store) Sync(name string) error {
	var folders []string
	for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
		folders = append(folders, folder)
	}
	return s.Dir.SyncExisting(folders...)
}

func (s Store) whileAt(ctx context.Context, name string, old brain.ID, change func() error) error {
	if err := CheckName(name); err != nil {
		return err
	}
	return s.locked(ctx, name, func(stillHeld func() bool) error {
		current, err := s.Read(name)
		if err != nil {
			return err
		}
		if current != old || !stillHeld() {
			return fmt.Errorf("%s: %w", name, ErrMoved)
		}
		return change()
	})
}

// Delete durably removes a ref that is at old.
func (s Store) Delete(ctx context.Context, name string, old brain.ID) error {
	if err := s.whileAt(ctx, name, old, func() error { return s.remove(ctx, name) }); err != nil {
		return err
	}
	return s.Sync(name)
}

// Drop durably removes a ref whatever it holds.
func (s Store) Drop(ctx context.Context, name string) error {
	if err := s.locked(ctx, name, func(func() bool) error { return s.remove(ctx, name) }); err != nil {
		return err
	}
	return s.Sync(name)
}

// remove starts with the packed value, which would otherwise show through. It keeps git from packing refs meanwhile,
// which would bring the loose value back.
func (s Store) remove(ctx context.Context, name string) error {
	return s.locked(ctx, packedRefs, func(func() bool) error {
		if packed, err := s.readPacked(name); err != nil || !packed.IsZero() {
			if err := s.removePacked(name); err != nil {
				return err
			}
		}
		return disk.IgnoreMissing(s.Dir.Remove(name))
	})
}

func (s Store) removePacked(name string) error {
	text, err := s.packedText()
	if err != nil {
		return err
	}
	var kept []byte
	dropping := false
	for line := range strings.Lines(text) {
		if _, found := cutPacked(line); line[0] != '^' { // that marks what the tag on the line before points to
			dropping = found == name
		}
		if !dropping {
			kept = append(kept, line...)
		}
	}
	return disk.WriteFile(s.Dir, packedRefs, kept, s.Dir.Mode&0o666)
}

// SyncAll is Sync for every ref.
func (s Store) SyncAll() error {
	folders := []string{"refs"}
	err := s.walk("refs", func(name string) {
		for folder := path.Dir(name); !slices.Contains(folders, folder); folder = path.Dir(folder) {
			folders = append(folders, folder)
		}
	})
	return errors.Join(err, s.Dir.SyncExisting(folders...))
}
