package doctor

import (
	"fmt"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/brain"
	"github.com/relic-sync/relic-sync/internal/state"
)

func (e *exam) checkPrivacy() {
	before := len(e.report)
	// Windows has no mode bits, and keeps a user's data folder private by itself.
	if info, err := os.Stat(e.store.Path); err == nil && runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
		e.add(Privacy, Exposure, "other users of this machine can open the state folder, which has the history, keys and tokens",
			fmt.Sprintf("run: chmod 700 %q", e.store.Path))
	}
	if e.view == nil {
		return
	}
	e.checkHeld()
	e.checkEnclosingRepository()
	if len(e.report) == before {
		e.add(Privacy, Sound, "no credential is held back, and no other git repository would publish the brain", "")
	}
}

func (e *exam) checkHeld() {
	held, err := e.view.Repo.HeldSecrets(e.view.Position, e.config.AllowedSecrets)
	if err != nil {
		e.add(Privacy, Fault, "the files that are held back cannot be read: "+err.Error(), "check the disk that holds "+e.store.Path)
	}
	var places []string
	for _, secret := range held {
		places = append(places, secret.String())
	}
	if len(places) > 0 {
		e.add(Privacy, Advice, "a file does not sync while it has a credential: "+some(places),
			"run relic-sync secrets redact to replace it with a pointer, or relic-sync secrets allow to sync it")
	}
}

func (e *exam) checkEnclosingRepository() {
	checkout, found := enclosingCheckout(state.Resolve(e.store.Brain))
	if !found {
		return
	}
	tracked, unignored, err := checkout.exposed(privateFiles(e.files))
	if err != nil {
		e.add(Privacy, Advice, fmt.Sprintf("the brain is inside the git repository %s, and what that tracks is unknown: %v", checkout.root, err),
			"run `git ls-files` in the brain; it should list nothing private")
	}
	ignore := fmt.Sprintf("add the line %s to %s", checkout.pattern(), checkout.excludeFile())
	if len(tracked) > 0 {
		e.add(Privacy, Exposure, fmt.Sprintf("the git repository %s tracks private files, which its next push can publish: %s", checkout.root, some(tracked)),
			"unless that repository is private, run `git rm --cached FILE` in the brain for each (the file stays), and "+ignore)
	}
	if len(unignored) > 0 {
		e.add(Privacy, Exposure, fmt.Sprintf("the git repository %s does not ignore private files, so `git add` and a push would publish them: %s",
			checkout.root, some(unignored)), ignore)
	}
}

// privateFiles leaves out the scaffolding that a public project ships in its brain folder.
func privateFiles(files []string) []string {
	const index = brain.ArchiveDir + "/index.md"
	private := slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		name := path.Base(file)
		return strings.Contains(name, ".template.") || name == "README.md" && strings.Count(file, "/") < 2 ||
			slices.Contains([]string{".gitkeep", ".gitignore", ".gitattributes", ".relic-version"}, name)
	})
	// The index tells something only once there is an archive.
	if slices.ContainsFunc(private, func(file string) bool { return file != index && brain.Within(file, brain.ArchiveDir) }) {
		return private
	}
	return slices.DeleteFunc(private, func(file string) bool { return file == index })
}

func some(names []string) string {
	const shown = 3
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}
