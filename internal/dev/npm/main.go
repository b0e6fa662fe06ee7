// Npm lays out the npm packages in dist/npm, from what GoReleaser has built. From the top of the checkout:
//
//	go run ./internal/dev/npm
//
// Each system has a package with its program. The package relic-sync depends on them all, and npm installs the one that
// fits, so that no install script runs or downloads anything.
package main

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

const program = "relic-sync"

//go:embed relic-sync.js
var launcher []byte

// nodeNames are Node's words for those of Go that it lacks.
var nodeNames = map[string]string{"windows": "win32", "amd64": "x64"}

type manifest struct {
	Name                 string            `json:"name"`
	Version              string            `json:"version"`
	Description          string            `json:"description"`
	License              string            `json:"license"`
	Repository           string            `json:"repository"`
	Bin                  map[string]string `json:"bin,omitempty"`
	OS                   []string          `json:"os,omitempty"`
	CPU                  []string          `json:"cpu,omitempty"`
	OptionalDependencies map[string]string `json:"optionalDependencies,omitempty"`
}

type (
	metadata struct{ Version string }
	artifact struct{ Name, Path, Type, Goos, Goarch string }
)

func main() {
	if err := layOut(); err != nil {
		fmt.Fprintln(os.Stderr, "npm:", err)
		os.Exit(1)
	}
}

func layOut() error {
	var release metadata
	var artifacts []artifact
	if err := errors.Join(read("metadata.json", &release), read("artifacts.json", &artifacts)); err != nil {
		return fmt.Errorf("%w\nRun goreleaser first, at the top of the checkout", err)
	}
	main := manifest{
		Name: program, Version: release.Version, License: "MIT", Repository: "github:relic-sync/relic-sync",
		Description: "Guards an AI agent's memory, keeps its history, and syncs it between laptops",
	}
	systems := map[string]string{}
	for _, built := range artifacts {
		if built.Type != "Binary" {
			continue
		}
		binary, err := os.ReadFile(built.Path)
		if err != nil {
			return err
		}
		system := main
		system.OS, system.CPU = []string{nodeName(built.Goos)}, []string{nodeName(built.Goarch)}
		folder := system.OS[0] + "-" + system.CPU[0]
		system.Name = "@" + program + "/" + folder
		if err := write(folder, system, built.Name, binary); err != nil {
			return err
		}
		systems[system.Name] = release.Version
	}
	main.Bin, main.OptionalDependencies = map[string]string{program: "bin/relic-sync.js"}, systems
	return write(program, main, "relic-sync.js", launcher)
}

func nodeName(name string) string {
	if other, differs := nodeNames[name]; differs {
		return other
	}
	return name
}

func read[T metadata | []artifact](name string, into *T) error {
	data, err := os.ReadFile(filepath.Join("dist", name))
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

func write(folder string, m manifest, name string, executable []byte) error {
	folder = filepath.Join("dist", "npm", folder)
	text, textErr := json.MarshalIndent(m, "", "  ")
	licence, licenceErr := os.ReadFile("LICENSE")
	readme, readmeErr := os.ReadFile("README.md")
	if err := errors.Join(textErr, licenceErr, readmeErr, os.MkdirAll(filepath.Join(folder, "bin"), 0o755)); err != nil {
		return err
	}
	return errors.Join(
		os.WriteFile(filepath.Join(folder, "package.json"), append(text, '\n'), 0o644),
		os.WriteFile(filepath.Join(folder, "LICENSE"), licence, 0o644),
		os.WriteFile(filepath.Join(folder, "README.md"), readme, 0o644),
		os.WriteFile(filepath.Join(folder, "bin", name), executable, 0o755))
}
