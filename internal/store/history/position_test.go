package history

import (
	"testing"
	"time"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/dev/disktest"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The records are spelled out because every later version must go on reading them.
func TestPrivateRecordsOfFormat1(t *testing.T) {
	repo, err := gitstore.Init(disktest.New(disktest.Options{}), "/history.git")
	require.NoError(t, err)
	h, then := History{repo}, time.Date(2026, 6, 1, 9, 0, 0, 0, time.UTC)
	commit := func(name, text, message string, parents ...brain.ID) (id, tree, blob brain.ID) {
		blob, err := h.PutBlob([]byte(text))
		require.NoError(t, err)
		tree, err = h.EditTree(brain.ID{}, brain.Edits{name: {ID: blob}})
		require.NoError(t, err)
		id, err = h.PutCommit(gitstore.Commit{Tree: tree, Parents: parents, Author: Author, Time: then, Message: message})
		require.NoError(t, err)
		return id, tree, blob
	}
	head, tree, blob := commit("a.md", "a\n", "First\n")
	file := `{"id":"` + blob.String() + `","executable":true}`
	log, _, _ := commit("rejections.json", `[{"id":"0a1b2c3d","time":"2026-06-01T09:00:00Z","path":"a.md","rule":"log",
		"reason":"why","advice":"how","note":"kept","not_kept":["b"],"not_kept_count":2,"before":`+file+`,"refused":{"id":""},
		"result":`+file+`,"copies":["c.md"],"remote":"usb","commit":"`+head.String()+`","unusable":true},{"path":"held.md","held":true}]`, "Keep\n")
	record, folder, _ := commit("a.md", "b\n", `{"head":"`+head.String()+`","rejections":"`+log.String()+`",
		"held":{"a.md":{"base":{"id":""},"version":`+file+`,"since":"2026-06-01T09:00:00Z"}},"absorbed":{"slot":"`+blob.String()+`"}}`, head, log)
	require.NoError(t, h.Flush(record))
	require.NoError(t, h.SetRef("refs/relic/position", brain.ID{}, record))

	version := brain.File{ID: blob, Executable: true}
	at, err := h.Position()
	require.NoError(t, err)
	assert.Equal(t, Position{
		Head: head, Tree: tree, Folder: folder, Rejections: log,
		Held: map[string]Hold{"a.md": {Version: version, Since: then}}, Absorbed: map[string]brain.ID{"slot": blob},
	}, at)
	rejections, err := h.RecentRejections(log, time.Time{}, 10)
	require.NoError(t, err)
	assert.Equal(t, []Rejection{{
		ID: "0a1b2c3d", Time: then, Path: "a.md", Rule: "log", Reason: "why", Advice: "how", Note: "kept", NotKept: []string{"b"},
		NotKeptCount: 2, Before: version, Result: version, Copies: []string{"c.md"}, Remote: "usb", Commit: head, Unusable: true,
	}}, rejections)
}
