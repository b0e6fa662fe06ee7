package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
)

func TestExitCodes(t *testing.T) {
	for line, want := range map[string]int{
		"version":                  exitDone,
		"completion bash":          exitDone,
		"help sync --yes":          exitDone,
		"sync":                     exitFailed,
		"hook":                     exitFailed,
		"frobnicate":               exitUsage,
		"sync --frobnicate":        exitUsage,
		"sync now":                 exitUsage,
		"run":                      exitUsage,
		"key":                      exitUsage,
		"remote rename":            exitUsage,
		"remote add a/b somewhere": exitUsage,
		"init x --profile none":    exitUsage,
		"init x --encrypt":         exitUsage,
		"help frobnicate":          exitUsage,
		"completion bsh":           exitUsage,
		"--frobnicate hook gemini": exitFailed,
		"--brain hook gemini":      exitFailed,
		"why hook --frobnicate":    exitUsage,
	} {
		command := exec.Command("relic-sync", strings.Fields(line)...)
		command.Dir = t.TempDir()
		command.Env = append(os.Environ(), "RELIC_SYNC_HOME="+t.TempDir(), "RELIC_SYNC_BRAIN=", "GORACE=atexit_sleep_ms=0")
		said, _ := command.CombinedOutput()
		assert.Equal(t, want, command.ProcessState.ExitCode(), "%s: %s", line, said)
	}
}

func TestEveryCommandHasHelpAndAnExample(t *testing.T) {
	var check func(*cobra.Command)
	check = func(command *cobra.Command) {
		if command.Hidden || command.HasParent() && command.Parent().Name() == "completion" {
			return
		}
		assert.NotEmpty(t, command.Short, command.CommandPath())
		assert.Contains(t, command.Example, "relic-sync", command.CommandPath())
		for _, child := range command.Commands() {
			check(child)
		}
	}
	check(newRootCommand(&cli{}))
}
