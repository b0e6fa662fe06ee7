package main

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/relic-sync/relic-sync/internal/dev/rig"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/relic-sync/relic-sync/internal/platform/pause"
)

const (
	// quiet is longer than any write is left to settle.
	quiet    = 12 * time.Second
	patience = 2 * time.Minute
)

// awaitAgreement reports whether the services, unaided, make the folders equal and then leave them so.
func awaitAgreement(ctx context.Context, laptops []rig.Laptop) bool {
	var last map[string]string
	for start, since := time.Now(), time.Now(); time.Since(since) < quiet; {
		if time.Since(start) > patience {
			return false
		}
		rig.Check(pause.For(ctx, 250*time.Millisecond))
		if slices.ContainsFunc(laptops, func(p rig.Laptop) bool { return !maps.Equal(contents(p), last) }) {
			last, since = contents(laptops[0]), time.Now()
		}
	}
	return true
}

// contents returns the text of each file of the brain, by path.
func contents(laptop rig.Laptop) map[string]string {
	folder, texts := os.DirFS(laptop.Brain), map[string]string{}
	rig.Check(fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if path == brain.OwnDir {
			return fs.SkipDir
		}
		if err == nil && !entry.IsDir() {
			var data []byte
			data, err = fs.ReadFile(folder, path)
			texts[path] = string(data)
		}
		return disk.IgnoreMissing(err)
	}))
	return texts
}
