package state

import (
	"encoding/json"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/origin"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

const notesName = "notes.json"

// Notes is what the writer last noticed. It can all be found out again, so it is not synced to disk.
type Notes struct {
	Problems []brain.Problem        `json:"problems,omitempty"`
	Remotes  map[string]RemoteNotes `json:"remotes,omitempty"`
	// NewerRules is the highest rules version seen in a commit, if it is above ours.
	NewerRules int `json:"newer_rules,omitempty"`
	// Replaced holds, by path, versions that syncs or the owner replaced lately, newest first.
	Replaced map[string][]origin.Replacement `json:"replaced,omitempty"`
	// Forgotten holds, by path, the versions from which the owner had something forgotten, however long ago, newest first.
	Forgotten map[string][]ForgottenVersion `json:"forgotten,omitempty"`
	// OpenLines has, by path, the last line that was written here, while it has no end.
	OpenLines map[string]OpenLine `json:"open_lines,omitempty"`
	// OthersLines has, by path, the id of a last line that came from another laptop with no end.
	OthersLines map[string]brain.ID `json:"others_lines,omitempty"`
	// Clashes has, by identity file, the archived version that lost a clash, until the file is written here again.
	Clashes map[string]string `json:"clashes,omitempty"`
}

// ForgottenVersion is a version that had forgotten statements, with the ids of their keys.
type ForgottenVersion struct {
	ID   brain.ID   `json:"id"`
	Keys []brain.ID `json:"keys"`
}

// OpenLine describes a line without its text, which may be the start of a credential.
type OpenLine struct {
	ID   brain.ID  `json:"id"`
	Size int       `json:"size"`
	Time time.Time `json:"time"`
}

// RemoteNotes is how syncing with one remote last went.
type RemoteNotes struct {
	LastSync     time.Time         `json:"last_sync,omitzero"`
	Error        string            `json:"error,omitempty"`
	Kind         brain.ProblemKind `json:"kind,omitempty"`
	FailingSince time.Time         `json:"failing_since,omitzero"`
}

// Notes reads the notes; missing or torn ones are empty. Their maps are never nil.
func (s Store) Notes() Notes {
	notes := Notes{
		Remotes: map[string]RemoteNotes{}, Clashes: map[string]string{}, Forgotten: map[string][]ForgottenVersion{},
		Replaced: map[string][]origin.Replacement{}, OpenLines: map[string]OpenLine{}, OthersLines: map[string]brain.ID{},
	}
	if data, err := s.Read(notesName); err == nil {
		_ = json.Unmarshal(data, &notes) // It checks all the syntax before it stores anything.
	}
	return notes
}

// SaveNotes replaces the notes.
func (s Store) SaveNotes(notes Notes) error {
	data, err := json.Marshal(notes)
	if err != nil {
		return err
	}
	dir, err := s.System.OpenDir(s.Path)
	if err != nil {
		return err
	}
	defer dir.Close()
	return disk.WriteCache(dir, notesName, data, privateFile)
}
