package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/relic-sync/relic-sync/internal/engine/intake"
	"github.com/relic-sync/relic-sync/internal/engine/position"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

// usualWatchLimit is what editors recommend for a large project.
const usualWatchLimit = 524288

// watchLimitFile exists on Linux only.
var watchLimitFile = "/proc/sys/fs/inotify/max_user_watches"

func (e *exam) checkFolder() {
	switch err := e.store.CheckFolder(); {
	case errors.Is(err, brain.FolderAway):
		e.add(Folder, Fault, err.Error(), "if you moved it, run: relic-sync --brain NEW-PLACE sync")
	case err != nil:
		e.add(Folder, Fault, fmt.Sprintf("%s cannot be read: %v", e.store.Brain, err), "check its permissions and its disk")
	default:
		e.add(Folder, Sound, e.store.Brain+" is in place", "")
		e.checkPaths()
		e.checkWatches()
	}
	if service := cloudService(e.store.Brain); service != "" {
		e.add(Folder, Advice, "the brain is inside a folder that "+service+" syncs, and two tools that sync one folder undo each other's work",
			"move the brain out of it, then run: relic-sync --brain NEW-PLACE sync")
	}
	if service := cloudService(e.store.Path); service != "" {
		e.add(Folder, Exposure, fmt.Sprintf("%s syncs the state folder %s, with its keys and tokens, and can damage the history", service, e.store.Home().Path),
			"stop the service, move that folder out, set RELIC_SYNC_HOME to its new place, and run: relic-sync service install")
	}
}

// checkPaths names the files that do not sync, while the others do.
func (e *exam) checkPaths() {
	problems, err := e.pathProblems()
	if err != nil {
		e.add(Folder, Fault, "it cannot be scanned: "+err.Error(), "check its permissions and its disk")
	}
	for _, problem := range problems[:min(len(problems), listed)] {
		if problem.Path == e.store.Brain {
			e.add(Folder, Fault, "the last sync failed: "+problem.Message, "to see whether it still does, run: relic-sync sync")
		} else {
			e.add(Folder, Advice, problem.Path+": "+problem.Message, "")
		}
	}
	if rest := len(problems) - listed; rest > 0 {
		e.add(Folder, Advice, fmt.Sprintf("%d more paths do not sync", rest), "see them with: relic-sync status --json")
	}
}

func (e *exam) pathProblems() ([]brain.Problem, error) {
	if e.view == nil {
		return nil, nil
	}
	if e.running {
		return e.live.Notes.Problems, nil
	}
	preview, err := intake.OpenPreview(e.store)
	if err != nil {
		return nil, err
	}
	defer preview.Close()
	unsaved, problems, err := preview.Unsaved(position.WholeBrain)
	pending, pendingErr := preview.Pending()
	return slices.Concat(e.standingProblems(slices.Concat(unsaved, pending), problems), problems), cmp.Or(err, pendingErr)
}

// standingProblems lists what the last sync noted and no check can see afresh: why it failed, and why a path is
// still out of step.
func (e *exam) standingProblems(outOfStep []brain.Change, found []brain.Problem) []brain.Problem {
	open := brain.EditsOf(outOfStep)
	for _, problem := range found {
		delete(open, problem.Path)
	}
	return slices.DeleteFunc(e.store.Notes().Problems, func(problem brain.Problem) bool {
		if problem.Path == e.store.Brain {
			return slices.Contains([]brain.ProblemKind{brain.FolderAway, brain.Damaged, brain.DiskFull}, problem.Kind)
		}
		_, isOpen := open[problem.Path]
		return !isOpen
	})
}

func (e *exam) checkWatches() {
	if e.live.Polling != "" {
		e.add(Folder, Advice, e.live.Polling, "")
		return
	}
	text, _ := os.ReadFile(watchLimitFile)
	limit, err := strconv.Atoi(strings.TrimSpace(string(text)))
	// Half is left for editors and other programs, which draw on the same limit.
	if folders := countFolders(e.files); err == nil && folders > limit/2 {
		e.add(Folder, Advice, fmt.Sprintf("its %d folders each need one of this user's %d inotify watches; past the limit it is polled", folders, limit),
			fmt.Sprintf("run `sudo sysctl fs.inotify.max_user_watches=%d`, and keep that setting in /etc/sysctl.conf", max(usualWatchLimit, 4*folders)))
	}
}

func countFolders(files []string) int {
	folders := map[string]bool{".": true}
	for _, file := range files {
		for dir := path.Dir(file); !folders[dir]; dir = path.Dir(dir) {
			folders[dir] = true
		}
	}
	return len(folders)
}

// clouds knows each service's top folder by its name, or by a marker in it.
var clouds = []struct {
	service string
	name    *regexp.Regexp
	markers []string
}{
	{"Dropbox", regexp.MustCompile(`^Dropbox($| \(|-[A-Z])`), []string{".dropbox.cache"}},
	{"iCloud", regexp.MustCompile(`^(Mobile Documents|iCloud ?Drive)$`), nil},
	{"OneDrive", regexp.MustCompile(`^OneDrive($| - |-)`), nil},
	{"Google Drive", regexp.MustCompile(`^(Google ?Drive($|-)|My Drive$)`), []string{".tmp.drivedownload", ".shortcut-targets-by-id"}},
	{"Syncthing", nil, []string{".stfolder"}},
}

// cloudService names the service that syncs the folder, or is "".
func cloudService(folder string) string {
	for dir := range upwards(disk.Resolve(folder)) {
		marked := func(marker string) bool { return exists(filepath.Join(dir, marker)) }
		for _, cloud := range clouds {
			if cloud.name != nil && cloud.name.MatchString(filepath.Base(dir)) || slices.ContainsFunc(cloud.markers, marked) {
				return cloud.service
			}
		}
	}
	return ""
}

// upwards yields a folder and each one above it.
func upwards(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(dir) && dir != filepath.Dir(dir) {
			dir = filepath.Dir(dir)
		}
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
