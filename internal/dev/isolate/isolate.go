// Package isolate runs a test that starts other people's programs where they can reach nothing but loopback.
package isolate

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	insideVariable = "RELIC_SYNC_TEST_ISOLATED"
	// With requiredVariable set, a test fails rather than being skipped.
	requiredVariable = "RELIC_SYNC_TEST_REQUIRE"
	// noNetwork is an exit code that no test has.
	noNetwork = 77
)

// Skip skips the test, unless this run is to try everything.
func Skip(t *testing.T, reason string) {
	t.Helper()
	if os.Getenv(requiredVariable) != "" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}

// Run runs a top-level test's body in a new process, in a network namespace of its own.
func Run(t *testing.T, body func()) {
	if os.Getenv(insideVariable) != "" {
		// Some systems let a user make the namespace, and then give no rights in it.
		if err := raiseLoopback(); err != nil {
			fmt.Print(err)
			os.Exit(noNetwork)
		}
		body()
		return
	}
	_, subtests, _ := strings.Cut(flag.Lookup("test.run").Value.String(), "/")
	// Of a flag that is given twice, the last counts.
	command := exec.CommandContext(t.Context(), os.Args[0], append(os.Args[1:], "-test.testlogfile=", "-test.run=^"+t.Name()+"$/"+subtests)...)
	command.Env = append(os.Environ(), insideVariable+"=1")
	output, err := []byte(nil), cutOff(command)
	if err == nil {
		output, err = command.CombinedOutput()
	}
	if exit, ran := errors.AsType[*exec.ExitError](err); err != nil && (!ran || exit.ExitCode() == noNetwork) {
		Skip(t, fmt.Sprintf("this system cannot give the test a network of its own: %v %s", err, output))
	}
	t.Logf("%s", output)
	require.NoError(t, err)
}
