// Package refs reads and moves the refs of a git repository, by git's own protocol.
package refs

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/relic-sync/relic-sync/gitstore/internal/gitdir"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

const packedRefs = "packed-refs"

var (
	// ErrUnreadable matches a ref that holds no id.
	ErrUnreadable = errors.New("it is empty or garbled")
	// ErrMoved means that a ref did not have the expected value.
	ErrMoved = errors.New("the branch has moved")
)

// Store is the refs of one repository.
type Store struct {
	Dir gitdir.Dir
	// EmptyIsMissing takes a ref that a power cut has emptied for one that does not exist, so that it can be set again.
	EmptyIsMissing bool
}

// CheckName refuses a name that git would.
func CheckName(name string) error {
	if !strings.HasPrefix(name, "refs/") || plumbing.ReferenceName(name).Validate() != nil {
		return fmt.Errorf("%q is not a valid name for a git ref", name)
	}
	return nil
}

// Read returns the zero ID for a ref that does not exist.
func (s Store) Read(name string) (brain.ID, error) {
	if err := CheckName(name); err != nil {
		return brain.ID{}, err
	}
	// git packs a ref before it removes the loose file, so this order cannot miss it.
	text, err := disk.ReadFile(s.Dir, name)
	if errors.Is(err, fs.ErrNotExist) {
		return s.readPacked(name)
	} else if err != nil {
		return brain.ID{}, err
	}
	if text = bytes.Trim(text, " \t\r\n\x00"); len(text) == 0 && s.EmptyIsMissing {
		return brain.ID{}, nil
	}
	return parse(name, string(text))
}

func parse(name, digits string) (brain.ID, error) {
	id, err := brain.ParseID(digits)
	if err != nil || id.IsZero() {
		return brain.ID{}, fmt.Errorf("%s: %w", name, ErrUnreadable)
	}
	return id, nil
}

func (s Store) packedText() (string, error) {
	text, err := disk.ReadFile(s.Dir, packedRefs)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return string(text), err
}

func cutPacked(line string) (digits, name string) {
	digits, name, _ = strings.Cut(strings.TrimSpace(line), " ")
	return digits, name
}

func (s Store) readPacked(name string) (brain.ID, error) {
	text, err := s.packedText()
	for line := range strings.Lines(text) {
		if digits, found := cutPacked(line); found == name {
			return parse(name, digits)
		}
	}
	return brain.ID{}, err
}

// Names lists the refs below folder, such as refs/heads, symbolic ones aside. A name may come twice.
func (s Store) Names(folder string) ([]string, error) {
	var names []string
	err := s.walk(folder, func(name string) {
		if text, _ := disk.ReadFile(s.Dir, name); CheckName(name) == nil && !bytes.HasPrefix(text, []byte("ref:")) {
			names = append(names, name)
		}
	})
	if err != nil {
		return nil, err
	}
	text, err := s.packedText()
	for line := range strings.Lines(text) {
		if _, name := cutPacked(line); strings.HasPrefix(name, folder+"/") && CheckName(name) == nil {
			names = append(names, name)
		}
	}
	return names, err
}

func (s Store) walk(folder string, visit func(name string)) error {
	entries, err := s.Dir.List(folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if name := folder + "/" + entry.Name; !entry.Mode.IsDir() {
			visit(name)
		} else if err := s.walk(name, visit); err != nil {
			return err
		}
	}
	return nil
}
