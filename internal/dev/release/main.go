// Release builds the release archives and their checksums. From the top of the checkout:
//
//	go run ./internal/dev/release [-version v1.2.3] [-out dist] [OS/ARCH...]
//
// The same commit, version and Go toolchain give the same bytes.
package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	program       = "relic-sync"
	versionSymbol = "github.com/relic-sync/relic-sync/internal/platform/version.stamped"
	checksumsName = "SHA256SUMS"
)

var (
	allTargets   = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}
	validVersion = regexp.MustCompile(`^[0-9A-Za-z][0-9A-Za-z.+_-]*$`)
)

type release struct {
	version, out string
	// compile returns the program for one target.
	compile func(version, goos, goarch string) ([]byte, error)
}

func main() {
	r := release{compile: compile}
	flag.StringVar(&r.version, "version", "", "the version to stamp (default: from git describe)")
	flag.StringVar(&r.out, "out", "dist", "the folder for the archives")
	flag.Parse()
	targets := flag.Args()
	if len(targets) == 0 {
		targets = allTargets
	}
	if r.version == "" {
		described, _ := exec.Command("git", "describe", "--tags", "--always", "--dirty", "--abbrev=12").Output()
		r.version = strings.TrimSpace(string(described))
	}
	if err := r.build(targets); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func (r release) build(targets []string) error {
	if !validVersion.MatchString(r.version) {
		return fmt.Errorf("%q is not a version; give one such as -version v1.2.3", r.version)
	}
	for _, target := range targets {
		if !slices.Contains(allTargets, target) {
			return fmt.Errorf("%q is not a target; choose from %s", target, strings.Join(allTargets, ", "))
		}
	}
	documents, err := readDocuments()
	if err != nil {
		return fmt.Errorf("%w; run this from the top of the checkout", err)
	}
	if err := os.MkdirAll(r.out, 0o755); err != nil {
		return err
	}
	var checksums bytes.Buffer
	for _, target := range targets {
		name, archive, err := r.pack(target, documents)
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		if err := r.write(name, archive); err != nil {
			return err
		}
		fmt.Fprintf(&checksums, "%x  %s\n", sha256.Sum256(archive), name)
	}
	return r.write(checksumsName, checksums.Bytes())
}

func (r release) write(name string, data []byte) error {
	path := filepath.Join(r.out, name)
	if err := os.WriteFile(path, data, 0o644); err != nil {
		return err
	}
	fmt.Println(path)
	return nil
}

func readDocuments() (documents []member, err error) {
	pages, err := filepath.Glob("docs/*.md")
	for _, name := range append([]string{"LICENSE", "README.md"}, pages...) {
		data, readErr := os.ReadFile(name)
		err = errors.Join(err, readErr)
		documents = append(documents, member{filepath.ToSlash(name), 0o644, data})
	}
	return documents, err
}

func (r release) pack(target string, documents []member) (name string, archive []byte, err error) {
	goos, goarch, _ := strings.Cut(target, "/")
	binary, err := r.compile(r.version, goos, goarch)
	if err != nil {
		return "", nil, err
	}
	folder := strings.Join([]string{program, r.version, goos, goarch}, "_")
	if goos == "windows" {
		archive, err = zipped(folder, append([]member{{program + ".exe", 0o755, binary}}, documents...))
		return folder + ".zip", archive, err
	}
	archive, err = tarred(folder, append([]member{{program, 0o755, binary}}, documents...))
	return folder + ".tar.gz", archive, err
}

func compile(version, goos, goarch string) ([]byte, error) {
	work, err := os.MkdirTemp("", program+"-release")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(work)
	binary := filepath.Join(work, program)
	build := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-mod=readonly",
		"-ldflags=-s -w -X "+versionSymbol+"="+version, "-o", binary, "./cmd/"+program)
	// The builder's own settings must not reach the bytes.
	build.Env = append(os.Environ(), "GOOS="+goos, "GOARCH="+goarch, "CGO_ENABLED=0",
		"GOAMD64=v1", "GOARM64=v8.0", "GOFLAGS=", "GOEXPERIMENT=", "GOWORK=off")
	build.Stderr = os.Stderr
	if err := build.Run(); err != nil {
		return nil, fmt.Errorf("go build: %w", err)
	}
	return os.ReadFile(binary)
}
