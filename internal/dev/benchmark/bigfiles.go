package main

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/relic-sync/relic-sync/internal/dev/rig"
)

const (
	// lineGap leaves time for the packing and the collection that a save causes.
	lineGap   = 3 * time.Second
	lineCount = 10
	// hugeSize is that of a file of which hugeChange is changed, three times, and hugeHistory the MiB that this may take.
	hugeSize, hugeChange, hugeHistory = 40 << 20, 200 << 10, 90
)

var bigRows = flag.String("rows", "", "a pattern for the rows of bigfiles to run")

func bigFiles(l *lab) {
	server, _ := l.serveGit()
	defer server.Close()
	wanted, count := regexp.MustCompile(*bigRows), 0
	row := func(what, remote string, measure func(what string, a, b laptop, address string)) {
		if what += ", " + remote; !wanted.MatchString(what) {
			return
		}
		count++
		name, address := fmt.Sprint("big-", count), ""
		switch remote {
		case "a path remote":
			address = l.hub(name + ".git")
		case "HTTPS":
			address = server.URL + "/" + filepath.Base(l.hub(name+".git"))
		}
		defer l.StopAll()
		measure(what, l.laptop(name).filled(0), l.laptop(name+"-2"), address)
	}
	const log = "SESSIONS/big.md"
	for _, remote := range []string{"no remote", "a path remote", "HTTPS"} {
		row("CPU for a line added to a 10 MB log", remote, growingFile{log, 10e6, false}.measure)
	}
	row("CPU for a line added to a 5 MB log", "no remote", growingFile{log, 5e6, false}.measure)
	row("CPU for a line added to a 30 MB log", "no remote", growingFile{log, 30e6, false}.measure)
	row("CPU for a line put in the middle of a 10 MB note", "no remote", growingFile{"notes.md", 10e6, true}.measure)
	for _, remote := range []string{"a path remote", "HTTPS"} {
		row("40 MiB of noise changed in one place", remote, hugeFile{"data.bin", noise, 1}.measure)
		row("40 MiB of noise changed in 2,000 places", remote, hugeFile{"data.bin", noise, 2000}.measure)
		row("40 MiB of text changed in one place", remote, hugeFile{"data.txt", talk, 1}.measure)
		row("40 MiB of text changed in 2,000 places", remote, hugeFile{"data.txt", talk, 2000}.measure)
	}
}

func noise(seed uint64, size int) []byte {
	data := make([]byte, size)
	rig.Must(rand.NewChaCha8([32]byte{byte(seed)}).Read(data))
	return data
}

func talk(seed uint64, size int) []byte {
	var text []byte
	for talker := rig.NewTalker(seed, 1); len(text) < size; {
		text = append(text, "**Ida**: "+talker.Words(35)+"\n"...)
	}
	return append(text[:size-1], '\n')
}

func (p laptop) connect(address string) {
	p.do("init")
	if address != "" {
		p.do("remote", "add", "origin", address)
	}
}

type growingFile struct {
	name     string
	size     int
	inMiddle bool
}

func (g growingFile) measure(what string, a, _ laptop, address string) {
	name, text := filepath.Join(a.Brain, g.name), talk(1, g.size)
	rig.Write(name, string(text))
	a.connect(address)
	service := a.Serve()
	time.Sleep(lineGap)
	start := cpuSeconds(service)
	for n := range lineCount {
		line := fmt.Sprintln("**Ida**: this is line", n)
		a.untilCommit(func() {
			if !g.inMiddle {
				rig.Append(name, line)
				return
			}
			text = slices.Insert(text, bytes.LastIndexByte(text[:len(text)/2], '\n')+1, []byte(line)...)
			a.replace(name, text)
		})
		time.Sleep(lineGap)
	}
	ours := (cpuSeconds(service) - start) * 1000 / lineCount
	theirs := median(func(int) float64 {
		hash := exec.Command("git", "hash-object", name)
		rig.Output(hash)
		return float64((hash.ProcessState.UserTime() + hash.ProcessState.SystemTime()).Microseconds()) / 1000
	})
	target := 0.0
	if address == "" {
		target = 3
	}
	compare(what, "ms", ours, theirs, "`git hash-object`", target)
}

// replace lets the file never be seen half written.
func (p laptop) replace(name string, data []byte) {
	rig.Check(os.WriteFile(p.Path("next"), data, 0o644))
	rig.Check(os.Rename(p.Path("next"), name))
}

type hugeFile struct {
	name   string
	fill   func(seed uint64, size int) []byte
	places int
}

// measure changes the file three times with `sync`, and three times under the service.
func (h hugeFile) measure(what string, a, b laptop, address string) {
	name, data := filepath.Join(a.Brain, h.name), h.fill(1, hugeSize)
	rig.Write(name, string(data))
	a.connect(address)
	var stored, writer, reader float64
	change := func(seed uint64) {
		random := rand.New(rand.NewPCG(seed, 1))
		for piece := range slices.Chunk(h.fill(seed, hugeChange), hugeChange/h.places) {
			copy(data[random.IntN(len(data)-hugeChange):], piece)
		}
		a.replace(name, data)
	}
	look := func(laptops ...laptop) {
		for _, p := range laptops {
			stored = max(stored, sizeInMiB(p.Store().Repository()))
		}
	}
	for n := range uint64(3) {
		change(2 + n)
		writer = max(writer, a.do("sync").memory)
		look(a)
	}
	joiner := b.do("init", "--remote", address).memory
	services := []*exec.Cmd{a.Serve(), b.Serve()}
	for n := range uint64(3) {
		a.untilCommit(func() { change(5 + n) })
		for arrived := []byte(nil); !bytes.Equal(arrived, data); time.Sleep(lineGap) {
			b.do("sync")
			arrived = rig.Must(os.ReadFile(filepath.Join(b.Brain, h.name)))
		}
		look(a, b)
	}
	writer, reader = max(writer, procField(services[0], "status", "VmHWM:")/1024), procField(services[1], "status", "VmHWM:")/1024
	bound(what+": history", "MiB", stored, hugeHistory)
	bound(what+": peak memory, saving", "MiB", writer, peakLimit)
	bound(what+": peak memory, joining", "MiB", joiner, peakLimit)
	bound(what+": peak memory, fetching", "MiB", reader, peakLimit)
}
