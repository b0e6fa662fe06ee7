package gittest

import (
	"crypto/sha1"
	"hash"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// RequireNoCollision feeds sum the two published SHA-1 collisions, which the sha1cd module carries.
// They collide only at the start of a hash, so they cannot be tried as git objects.
func RequireNoCollision(tb testing.TB, sum hash.Hash) {
	tb.Helper()
	module, err := exec.Command(Need(tb, "go"), "list", "-m", "-f", "{{.Dir}}", "github.com/pjbgf/sha1cd").Output()
	require.NoError(tb, err)
	for _, pattern := range []string{"shattered-?.pdf", "sha-mbles-?.bin"} {
		names, _ := filepath.Glob(filepath.Join(strings.TrimSpace(string(module)), "test", "testdata", "files", pattern))
		sums := map[[sha1.Size]byte]bool{}
		for _, name := range names {
			data, err := os.ReadFile(name)
			require.NoError(tb, err)
			sum.Reset()
			sum.Write(data)
			sums[sha1.Sum(data)], sums[[sha1.Size]byte(sum.Sum(nil))] = true, true
		}
		require.Len(tb, sums, 3, "the plain SHA-1 that %s share, and a sum for each", pattern)
	}
}
