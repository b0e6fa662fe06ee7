package gitstore

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/relic-sync/relic-sync/internal/dev/disktest"
	"github.com/relic-sync/relic-sync/internal/dev/gittest"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/stretchr/testify/require"
)

// brief is for the race detector too, which makes work on one goroutine ten times slower and learns nothing from it.
func brief() bool {
	info, _ := debug.ReadBuildInfo()
	return testing.Short() || info != nil && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// texts maps paths to contents; "" removes a path.
type texts map[string]string

// laptop is a repository whose helpers fail the test.
type laptop struct {
	*Repo
	tb testing.TB
}

func initLaptop(tb testing.TB, system disk.System, path string) laptop {
	tb.Helper()
	repo, err := Init(system, path)
	require.NoError(tb, err)
	tb.Cleanup(func() { repo.Close() })
	require.NoError(tb, repo.Recover())
	return laptop{repo, tb}
}

func memoryLaptop(tb testing.TB) laptop { return initLaptop(tb, newDisk(), "/a") }

func newDisk() *disktest.Disk { return disktest.New(disktest.Options{}) }

// noSync is the real filesystem for tests that cut no power, and would only wait for it.
type noSync struct{ disk.Dir }

func (noSync) Sync(...string) error { return nil }

func (noSync) OpenDir(path string) (disk.Dir, error) {
	dir, err := disk.OS.OpenDir(path)
	return noSync{dir}, err
}

func realLaptop(tb testing.TB) laptop {
	return initLaptop(tb, noSync{}, filepath.Join(tb.TempDir(), "repo.git"))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// stageCommit stages a child of the first parent with these changes.
func stageCommit(r *Repo, changes texts, parents ...brain.ID) (brain.ID, error) {
	commit := Commit{Parents: parents, Author: "Wren", Time: time.Unix(1_800_000_000, 0), Message: "Save\n"}
	if len(parents) > 0 && !parents[0].IsZero() {
		parent, err := r.ReadCommit(parents[0])
		if err != nil {
			return brain.ID{}, err
		}
		commit.Tree, commit.Time = parent.Tree, parent.Time.Add(time.Minute)
	}
	var err error
	edits := brain.Edits{}
	for path, text := range changes {
		var file brain.File
		if text != "" {
			if file.ID, err = r.PutBlob([]byte(text)); err != nil {
				return brain.ID{}, err
			}
		}
		edits[path] = file
	}
	if commit.Tree, err = r.EditTree(commit.Tree, edits); err != nil {
		return brain.ID{}, err
	}
	return r.PutCommit(commit)
}

func saveCommit(r *Repo, changes texts) (brain.ID, error) {
	old, err := r.Ref(Branch)
	if err != nil {
		return brain.ID{}, err
	}
	next, err := stageCommit(r, changes, old)
	if err == nil {
		err = r.Flush(next)
	}
	if err == nil {
		err = r.SetRef(Branch, old, next)
	}
	return next, err
}

func (l laptop) save(changes texts) brain.ID {
	l.tb.Helper()
	id, err := saveCommit(l.Repo, changes)
	require.NoError(l.tb, err)
	return id
}

func (l laptop) head() brain.ID { return must(l.Ref(Branch)) }

func (l laptop) treeOf(commit brain.ID) brain.ID { return must(l.ReadCommit(commit)).Tree }

func (l laptop) treeTexts(tree brain.ID) texts {
	l.tb.Helper()
	found := texts{}
	require.NoError(l.tb, l.Tree(tree).Walk("", func(path string, file brain.File) error {
		data, err := l.ReadBlob(file.ID)
		found[path] = string(data)
		return err
	}))
	return found
}

func (l laptop) texts(commit brain.ID) texts { return l.treeTexts(l.treeOf(commit)) }

func (l laptop) remote(url string) *Remote {
	return must(l.Remote(RemoteConfig{Name: "origin", URL: url}))
}

// publish makes the remote if need be, and pushes the branch.
func (l laptop) publish(url string) *Remote {
	l.tb.Helper()
	remote := l.remote(url)
	require.NoError(l.tb, remote.Create())
	l.fetch(url)
	require.NoError(l.tb, remote.Push(l.tb.Context(), l.head(), nil))
	return remote
}

func (l laptop) fetch(url string) brain.ID {
	l.tb.Helper()
	tip, err := l.remote(url).Fetch(l.tb.Context(), nil)
	require.NoError(l.tb, err)
	return tip
}

// pull takes the remote's tip as the branch.
func (l laptop) pull(url string) brain.ID {
	l.tb.Helper()
	tip := l.fetch(url)
	require.NoError(l.tb, l.SetRef(Branch, l.head(), tip))
	return tip
}

func (l laptop) verify() {
	l.tb.Helper()
	require.NoError(l.tb, l.Verify(l.tb.Context(), nil))
}

func (l laptop) git(arguments ...string) string { return gittest.Git(l.tb, l.path, arguments...) }

func requireFsck(tb testing.TB, path string) {
	tb.Helper()
	require.Empty(tb, gittest.Git(tb, path, "fsck", "--strict", "--no-dangling", "--no-progress"))
}

func packFiles(path string) []string {
	return must(filepath.Glob(filepath.Join(path, "objects", "pack", "*.pack")))
}

func loosePath(repo string, id brain.ID) string {
	return filepath.Join(repo, "objects", id.String()[:2], id.String()[2:])
}

// folderBytes adds up the sizes of the files below a real folder.
func folderBytes(path string) (total int64) {
	for _, entry := range must(os.ReadDir(path)) {
		if entry.IsDir() {
			total += folderBytes(filepath.Join(path, entry.Name()))
		} else {
			total += must(entry.Info()).Size()
		}
	}
	return total
}

// prose is about size bytes of lines that compress as text does.
func prose(seed uint64, size int) string {
	random := rand.New(rand.NewPCG(seed, 1))
	var text strings.Builder
	for text.Len() < size {
		word := uint32(random.ExpFloat64()*300) * 2654435761
		for range 2 + word%7 {
			text.WriteByte('a' + byte(word%26))
			word = word/26 + word<<27
		}
		text.WriteByte("          \n"[random.IntN(11)])
	}
	return text.String() + "\n"
}

func manyTexts(seed uint64, count, size int) texts {
	many := texts{}
	for n := range count {
		many[fmt.Sprintf("SESSIONS/%03d/talk-%05d.md", n/500, n)] = prose(seed<<32+uint64(n), size)
	}
	return many
}

// grow appends to MEMORY.md count times.
func (l laptop) grow(count int, after func()) {
	var text string
	if head := l.head(); !head.IsZero() {
		text = string(must(l.ReadBlob(must(l.Tree(l.treeOf(head)).File("MEMORY.md")).ID)))
	}
	for range count {
		text += "- " + prose(uint64(len(text)), 60)
		l.save(texts{"MEMORY.md": text})
		if after != nil {
			after()
		}
	}
}
