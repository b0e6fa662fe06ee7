package owner

import (
	"errors"
	"testing"

	ht "github.com/relic-sync/relic-sync/internal/dev/historytest"
	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/stretchr/testify/require"
)

// apply commits a plan as the writer would, and returns the files that it changed.
func apply(t *testing.T, b *ht.Builder, amendment amend.Amendment, err error) ht.Files {
	t.Helper()
	files := ht.Files{}
	if _, nothing := errors.AsType[Nothing](err); nothing {
		return files
	}
	require.NoError(t, err)
	changes, err := Effects(b.View, amendment)
	require.NoError(t, err)
	for _, change := range changes {
		data, err := b.Repo.ReadBlob(change.New.ID)
		require.NoError(t, err)
		files[change.Path] = string(data)
	}
	b.Add(ht.Commit{Files: files, ByOwner: true})
	return files
}
