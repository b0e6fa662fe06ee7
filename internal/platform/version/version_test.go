package version

import (
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestStampWinsThenBuildInfo(t *testing.T) {
	built := func(version string) *debug.BuildInfo { return &debug.BuildInfo{Main: debug.Module{Version: version}} }
	require.Equal(t, "v1.2.0", choose("v1.2.0", built("v1.1.0")))
	require.Equal(t, "v1.1.0+dirty", choose("", built("v1.1.0+dirty")))
	require.Equal(t, "devel", choose("", built("(devel)")))
	require.Equal(t, "devel", choose("", nil))
}
