package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"relic-sync": main})
}

// scriptCommands are the commands that scripts have beside testscript's own.
var scriptCommands = map[string]func(ts *testscript.TestScript, negated bool, args []string){
	// append FILE LINE...
	"append": func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Check(os.MkdirAll(filepath.Dir(ts.MkAbs(args[0])), 0o755))
		file, err := os.OpenFile(ts.MkAbs(args[0]), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
		ts.Check(err)
		_, err = file.WriteString(strings.Join(args[1:], "\n") + "\n")
		ts.Check(err)
		ts.Check(file.Close())
	},
	// replace FILE OLD NEW
	"replace": func(ts *testscript.TestScript, _ bool, args []string) {
		text := ts.ReadFile(args[0])
		if !strings.Contains(text, args[1]) {
			ts.Fatalf("%s lacks %q", args[0], args[1])
		}
		ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Replace(text, args[1], args[2], 1)), 0o644))
	},
	// laptop NAME goes on in that laptop's home folder.
	"laptop": func(ts *testscript.TestScript, _ bool, args []string) {
		home := filepath.Join(ts.Getenv("WORK"), args[0])
		ts.Check(os.MkdirAll(home, 0o700))
		ts.Setenv("HOME", home)
		ts.Setenv("USERPROFILE", home)
		ts.Setenv("RELIC_SYNC_HOME", filepath.Join(home, "state"))
	},
	// project NAME FOLDER [ORIGIN] has Claude Code run in a project, and sets a variable to its memory folder.
	"project": func(ts *testscript.TestScript, _ bool, args []string) {
		project := ts.MkAbs(args[1])
		kept := filepath.Join(ts.Getenv("HOME"), ".claude", "projects", regexp.MustCompile(`[^A-Za-z0-9]`).ReplaceAllString(project, "-"))
		files := map[string]string{
			filepath.Join(kept, "1.jsonl"):    fmt.Sprintf(`{"cwd": %q, "text": "a private chat"}`, project),
			filepath.Join(project, "main.go"): "package main\n",
		}
		if len(args) > 2 {
			files[filepath.Join(project, ".git", "HEAD")] = "ref: refs/heads/main\n"
			files[filepath.Join(project, ".git", "config")] = "[remote \"origin\"]\n\turl = " + args[2] + "\n"
		}
		for path, text := range files {
			ts.Check(os.MkdirAll(filepath.Dir(path), 0o700))
			ts.Check(os.WriteFile(path, []byte(text), 0o600))
		}
		ts.Setenv(args[0], filepath.Join(kept, "memory"))
	},
	// capture NAME PATTERN sets a variable to the first group of the pattern in the last stdout.
	"capture": func(ts *testscript.TestScript, _ bool, args []string) {
		match := regexp.MustCompile("(?m)" + args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
		if match == nil {
			ts.Fatalf("stdout has no match for %q", args[1])
		}
		ts.Setenv(args[0], match[1])
	},
	// await FILE PATTERN waits for a running service to make the file match.
	"await": func(ts *testscript.TestScript, _ bool, args []string) {
		eventually(ts, args, func() string {
			data, _ := os.ReadFile(ts.MkAbs(args[0]))
			return string(data)
		}, args[1])
	},
	// poll PATTERN ARG... runs relic-sync until its output matches.
	"poll": func(ts *testscript.TestScript, _ bool, args []string) {
		eventually(ts, args, func() string {
			_ = ts.Exec("relic-sync", args[1:]...)
			return ts.ReadFile("stdout")
		}, args[0])
	},
}

func eventually(ts *testscript.TestScript, args []string, read func() string, pattern string) {
	want := regexp.MustCompile("(?m)" + pattern)
	for deadline := time.Now().Add(time.Minute); !want.MatchString(read()); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			ts.Fatalf("gave up waiting for %q", args)
		}
	}
}

// scriptParams gives each script a home of its own. Brains in different folders are laptops of their own.
func scriptParams(dir string) testscript.Params {
	return testscript.Params{
		Dir:  dir,
		Cmds: scriptCommands,
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, "home")
			env.Setenv("HOME", home)
			env.Setenv("USERPROFILE", home)
			env.Setenv("RELIC_SYNC_HOME", filepath.Join(home, "state"))
			env.Setenv("TZ", "UTC")
			// The race detector otherwise sleeps for a second at each exit.
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return os.Mkdir(home, 0o700)
		},
	}
}

func TestScripts(t *testing.T) {
	testscript.Run(t, scriptParams("testdata/script"))
}
