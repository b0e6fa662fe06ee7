package main

import (
	"bytes"
	"encoding/pem"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"sync/atomic"
	"time"

	"github.com/relic-sync/relic-sync/internal/dev/rig"
	"github.com/relic-sync/relic-sync/internal/engine/control"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// brainsIdle spans a forced collection, at two minutes, and a scan of every brain, at five.
const brainsIdle = 330 * time.Second

// manyBrains idles two laptops at once: one with a path remote, and one with an HTTPS remote.
func manyBrains(l *lab) {
	l.hub("web.git")
	server, requests := l.serveGit()
	defer server.Close()
	kinds := []string{"a path remote", "an HTTPS remote"}
	services := []*exec.Cmd{l.serveProjects("path", l.hub("path.git")), l.serveProjects("web", server.URL+"/web.git")}
	time.Sleep(20 * time.Second)
	var cpu, resident [2]float64
	for i, service := range services {
		cpu[i] = cpuSeconds(service)
	}
	requests.Store(0)
	start := time.Now()
	for ; time.Since(start) < brainsIdle; time.Sleep(time.Second) {
		for i, service := range services {
			resident[i] = max(resident[i], procField(service, "status", "VmRSS:")/1024)
		}
	}
	for i, service := range services {
		idle := fmt.Sprintf("%d brains idle on %s, ", *brainCount, kinds[i])
		bound(idle+"most memory", "MiB", resident[i], 48)
		bound(idle+"share of a core", "%", (cpuSeconds(service)-cpu[i])/brainsIdle.Seconds()*100, 0.5)
	}
	bound("Changed on disk meanwhile", "files", changedSince(l.Root, start), 0)
	fmt.Printf("| Requests to that remote in a minute | %s | | | |\n", round(float64(requests.Load())/brainsIdle.Minutes()))
}

// changedSince counts files and folders. The kernel's count of bytes would include access times, which it sets once a day.
func changedSince(root string, start time.Time) (count float64) {
	rig.Check(filepath.WalkDir(root, func(_ string, file fs.DirEntry, err error) error {
		if err == nil && rig.Must(file.Info()).ModTime().After(start) {
			count++
		}
		return err
	}))
	return count
}

// serveProjects sets up a home with small Claude Code projects, and returns once its service watches them all.
func (l *lab) serveProjects(name, remote string) *exec.Cmd {
	home := l.Path(name)
	states := state.Home{System: disk.OS, Path: filepath.Join(home, "state")}
	talk, notAlphanumeric := rig.NewTalker(1, 1), regexp.MustCompile(`[^A-Za-z0-9]`)
	for n := range *brainCount {
		project := filepath.Join(home, "code", fmt.Sprint("project", n))
		kept := filepath.Join(home, ".claude", "projects", notAlphanumeric.ReplaceAllString(project, "-"))
		rig.Check(os.MkdirAll(project, 0o755))
		rig.Write(filepath.Join(kept, "1.jsonl"), fmt.Sprintf("{\"cwd\": %q}\n", project))
		for _, note := range []string{memory, "build.md", "deploy.md", "style.md", "tests.md"} {
			rig.Write(filepath.Join(kept, "memory", note), talk.Words(150)+"\n")
		}
	}
	command := func(args ...string) *exec.Cmd {
		command := exec.Command(l.Binary, args...)
		command.Dir, command.Env = home, []string{"HOME=" + home, "RELIC_SYNC_HOME=" + states.Path, "GIT_SSL_CAINFO=" + l.Path("ca.pem")}
		return command
	}
	rig.Output(command("setup", "--remote", remote, "--no-service", "--yes"))
	time.Sleep(5 * time.Second) // A file that has just been written is not cached until the next scan.
	stores, service := rig.Must(states.Brains()), l.Start(command("run", "--all"))
	if len(stores) < *brainCount {
		rig.Check(fmt.Errorf("setup found only %d brains", len(stores)))
	}
	rig.Await("the service", func() bool {
		return !slices.ContainsFunc(stores, func(store state.Store) bool {
			live, _ := control.Ask(store)
			return !live.Watching
		})
	})
	return service
}

// serveGit offers the lab's repositories on loopback, with the certificate in ca.pem, which later commands trust, and counts the requests.
func (l *lab) serveGit() (*httptest.Server, *atomic.Int64) {
	var requests atomic.Int64
	backend := &cgi.Handler{
		Path: rig.Must(exec.LookPath("git")), Args: []string{"http-backend"},
		Env: []string{"GIT_PROJECT_ROOT=" + l.Root, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=bench"},
	}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		body, _ := io.ReadAll(r.Body) // CGI has to know the length, and git refuses what is cut short.
		r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
		backend.ServeHTTP(w, r)
	}))
	server.EnableHTTP2 = true
	server.StartTLS()
	rig.Write(l.Path("ca.pem"), string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	rig.Check(os.Setenv("GIT_SSL_CAINFO", l.Path("ca.pem")))
	return server, &requests
}
