package logfile

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestMergedLogsAreInOrderOfTimeAndKeepTheirMessagesWhole(t *testing.T) {
	dir := t.TempDir()
	a, b := filepath.Join(dir, "a"), filepath.Join(dir, "b")
	require.NoError(t, Append(a, "2026-01-01 10:00:00 oldest\n2026-01-01 10:00:02 second\n   detail\n2026-01-01 10:00:04 cut off"))
	require.NoError(t, Append(b, "2026-01-01 10:00:01 first\n2026-01-01 10:00:03 third\n"))
	text, err := Merge(func() map[string]string { return map[string]string{a: "a", b: "", filepath.Join(dir, "none"): "c"} }).Last(5)
	require.NoError(t, err)
	require.Equal(t, `2026-01-01 10:00:01 first
[a] 2026-01-01 10:00:02 second
[a]    detail
2026-01-01 10:00:03 third
[a] 2026-01-01 10:00:04 cut off
`, string(text))
}
