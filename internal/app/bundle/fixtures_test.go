package bundle

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/stretchr/testify/require"
)

type texts map[string]string

func (t texts) with(more texts) texts {
	all := maps.Clone(t)
	maps.Copy(all, more)
	return all
}

const (
	ferry  = "- Takes the early ferry [Desk-Finch] | Importance: high\n"
	ledger = "# Memory\n\n*Entries: 2*\n\n## Habits\n\n" + ferry +
		"- 2026-01-09 Moved house [Desk-Finch] | Importance: low\n  to the north shore\n\n" +
		"## Agent Registry\n\n### Desk-Finch\n- Status: active\n"
)

var (
	finch = texts{
		".relic-version":            "1.3.2\n",
		"SOUL.md":                   "<!-- fill me in -->\n\n# Soul\n\n## Name\n\nFinch\n\n## Core Mission\n\n> Keep the accounts straight.\n",
		"USER.md":                   "# User\n\n## Preferred Name\n\nIla\n\n*（add more below）*\n\n## Pets\n\n- Two goats\n- Time zone: _(optional)_\n",
		"MEMORY.md":                 ledger,
		"SKILLS/README.md":          "One folder a skill.\n",
		"SKILLS/tax/FORMS.md":       "Form 7.\n",
		"SKILLS/tax/README.md":      "# Tax\n",
		"SKILLS/tax/sum.sh":         "#!/bin/sh\n",
		"PROJECTS/barn/README.md":   "# Barn\n",
		"SESSIONS/2026-01/talk.md":  "a private talk\n",
		"ARCHIVE/2025-12.raw.md":    "- Old news\n",
		"INBOX/from-an-old-host.md": "unsorted\n",
	}
	noon = time.Date(2026, 2, 3, 12, 0, 0, 0, time.UTC)
)

func rulesOf(t testing.TB, name string) *profile.Rules {
	rules, err := profile.Named(name)
	require.NoError(t, err)
	return rules
}

func stored(files texts) (brain.MapTree, *Workspace) {
	tree, work := brain.MapTree{}, NewWorkspace(&brain.MemoryBlobs{}, nil)
	for name, text := range files {
		tree[name] = work.put([]byte(text))
	}
	return tree, work
}

func contents(t testing.TB, files map[string]brain.File, blobs brain.Blobs) texts {
	all := texts{}
	for name, file := range files {
		data, err := blobs.ReadBlob(file.ID)
		require.NoError(t, err)
		all[name] = string(data)
	}
	return all
}

// zipOf writes the files, then empty members with the given headers as they are.
func zipOf(t testing.TB, files texts, raw ...zip.FileHeader) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		entry, err := archive.CreateHeader(&zip.FileHeader{Name: name, NonUTF8: true})
		require.NoError(t, err)
		_, err = entry.Write([]byte(files[name]))
		require.NoError(t, err)
	}
	for _, header := range raw {
		_, err := archive.CreateRaw(&header)
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	return out.Bytes()
}

func withMode(name string, mode fs.FileMode) zip.FileHeader {
	header := zip.FileHeader{Name: name}
	header.SetMode(mode)
	return header
}

func readZip(t testing.TB, data []byte) (*Source, error) {
	return ReadZip(bytes.NewReader(data), int64(len(data)), rulesOf(t, profile.Relic), nil)
}

func sourceOf(t testing.TB, files texts) *Source {
	source, err := readZip(t, zipOf(t, files))
	require.NoError(t, err)
	return source
}

// imported returns the brain after an import.
func imported(t testing.TB, local, incoming texts) (texts, []Tally) {
	tree, blobs := stored(local)
	im, err := NewImport(sourceOf(t, incoming), tree, blobs, rulesOf(t, profile.Relic))
	require.NoError(t, err)
	edits, err := im.Unite(nil, false)
	require.NoError(t, err)
	tallies, err := im.Tallies(edits)
	require.NoError(t, err)
	return local.with(contents(t, edits, im.blobs)), tallies
}
