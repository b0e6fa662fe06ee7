package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/relic-sync/relic-sync/internal/dev/gittest"
	"github.com/relic-sync/relic-sync/internal/dev/rig"
)

// saveGap keeps the saves within the six pushes a minute that GitHub asks for.
const saveGap = 10 * time.Second

func overTheNetwork(l *lab) {
	l.hub("web.git")
	server, requests := l.serveGit()
	defer server.Close()
	a, b := l.pairAt(server.URL+"/web.git", "web")
	perMinute := func(work func()) float64 {
		before, start := requests.Load(), time.Now()
		work()
		return float64(requests.Load()-before) / 2 / time.Since(start).Minutes()
	}
	time.Sleep(2 * time.Second)
	bound("Requests of a laptop at rest", "a minute", perMinute(func() { time.Sleep(time.Minute) }), 4)
	busy := perMinute(func() { bound("Save to the other laptop, HTTPS", "ms", a.pacedSaveTo(b), 2000) })
	fmt.Printf("| Requests of a laptop meanwhile | %s a minute | | | |\n", round(busy))
	l.StopAll()

	// The tests' sshd needs a testing.TB. A benchmark that takes over a second is run once.
	var err error
	result := testing.Benchmark(func(tb *testing.B) {
		server := gittest.StartSSH(tb)
		defer l.StopAll()
		err = rig.Try(func() {
			name, value, _ := strings.Cut(server.Env()[0], "=")
			rig.Check(os.Setenv(name, value))
			a, b := l.pairAt(server.URL(l.hub("ssh.git")), "ssh")
			bound("Save to the other laptop, SSH", "ms", a.pacedSaveTo(b), 2000)
		})
	})
	if rig.Check(err); result.N == 0 {
		fmt.Fprintln(os.Stderr, "sshd cannot be run, so SSH is left out.")
	}
}

// pairAt sets up two laptops on a network remote, and starts their services.
func (l *lab) pairAt(url, name string) (a, b laptop) {
	a, b = l.laptop(name).filled(*fileCount), l.laptop(name+"-2")
	a.do("init", "--remote", url)
	b.do("init", "--remote", url)
	a.Serve()
	b.Serve()
	return a, b
}

// pacedSaveTo is saveTo after a first save that both laptops have seen. The gaps vary, so as not to fall in step with the polls.
func (p laptop) pacedSaveTo(other laptop) float64 {
	arrival(p.Brain, other.Brain, 0)
	random := rand.New(rand.NewPCG(1, 1))
	return median(func(n int) float64 {
		time.Sleep(saveGap + time.Duration(random.Int64N(int64(1500*time.Millisecond))))
		return arrival(p.Brain, other.Brain, n)
	})
}
