// Package wine has the test that runs the Windows build under Wine. It needs Debian's wine, wine64 and binutils:
//
//	RELIC_SYNC_TEST_WINE=1 go test ./internal/dev/wine
package wine

import (
	"os"
	"runtime"
	"testing"
)

const variable = "RELIC_SYNC_TEST_WINE"

// Lacks skips a test under Wine, which lacks something that Windows has.
func Lacks(tb testing.TB, what string) {
	tb.Helper()
	if runtime.GOOS == "windows" && os.Getenv(variable) != "" {
		tb.Skip("Wine lacks " + what)
	}
}
