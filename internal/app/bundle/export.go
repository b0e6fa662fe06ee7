// Package bundle moves a brain in and out: as a .relic zip, a folder or a soul/1 bundle.
// It writes to no brain; an import comes out as edits for the caller to commit.
package bundle

import (
	"archive/zip"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/secrets"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// Level is how much of a brain an export holds.
type Level string

// The levels; each holds the one before.
const (
	SoulLevel Level = "soul"
	Standard  Level = "standard"
	Full      Level = "full"
)

// ParseLevel reads a level's name.
func ParseLevel(name string) (Level, error) {
	if level := Level(name); level == SoulLevel || level == Standard || level == Full {
		return level, nil
	}
	return "", brain.Refuse("", fmt.Sprintf("there is no level %q", name), "choose soul, standard or full")
}

// Select lists the files that a level holds. Below Full it goes by a list of what may leave, so that a file
// of an unknown kind stays at home.
func Select(tree brain.Tree, rules *profile.Rules, level Level) (brain.MapTree, error) {
	patterns, skills := profile.Portable(rules)
	if level == Standard {
		patterns = slices.Concat(patterns, skills)
	}
	files := brain.MapTree{}
	err := tree.Walk("", func(path string, file brain.File) error {
		listed := level == Full || slices.ContainsFunc(patterns, func(p string) bool { return doublestar.MatchUnvalidated(p, path) })
		if listed && brain.CheckPath(path) == nil && rules.Local(path, false) == "" {
			files[path] = file
		}
		return nil
	})
	return files, err
}

// FindSecrets lists the credentials in files, by path and line.
func FindSecrets(files brain.MapTree, blobs brain.Blobs) ([]history.Secret, error) {
	var found []history.Secret
	err := files.Walk("", func(path string, file brain.File) error {
		data, err := blobs.ReadBlob(file.ID)
		for _, finding := range secrets.Find(data) {
			found = append(found, history.Secret{Path: path, Finding: finding})
		}
		return err
	})
	return found, err
}

// WriteZip writes files as a .relic zip. The same files and time give the same bytes, in any time zone.
func WriteZip(out io.Writer, files brain.MapTree, blobs brain.Blobs, modified time.Time, progress brain.Progress) error {
	archive := zip.NewWriter(out)
	for i, path := range sortedPaths(files) {
		data, err := blobs.ReadBlob(files[path].ID)
		if err != nil {
			return err
		}
		header := &zip.FileHeader{Name: path, Method: zip.Deflate, Modified: modified.UTC()}
		header.SetMode(privateMode(files[path]))
		entry, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := entry.Write(data); err != nil {
			return err
		}
		progress.Report("Exporting", i+1, len(files))
	}
	return archive.Close()
}

// WriteFolder writes files below the folder out in parent, and leaves its other files.
func WriteFolder(parent disk.Dir, out string, files brain.MapTree, blobs brain.Blobs) error {
	return files.Walk("", func(name string, file brain.File) error {
		data, err := blobs.ReadBlob(file.ID)
		if err != nil {
			return err
		}
		if err := disk.MkdirAll(parent, path.Join(out, path.Dir(name)), 0o700); err != nil {
			return err
		}
		return disk.WriteFile(parent, path.Join(out, name), data, privateMode(file))
	})
}

func privateMode(file brain.File) fs.FileMode {
	if file.Executable {
		return 0o700
	}
	return 0o600
}

func sortedPaths(files brain.MapTree) []string { return slices.Sorted(maps.Keys(files)) }
