package doctor

import (
	"context"
	"fmt"
	"os"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/app/diary"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/relic-sync/relic-sync/internal/store/checkout"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

func (e *exam) checkPrivacy(ctx context.Context) {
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
	e.checkPushedCredentials(ctx)
	e.checkPushedHostState()
	e.checkEnclosingRepository()
	if len(e.report) == before {
		e.add(Privacy, Sound, "no credential is held back, no credential file was pushed, and no other git repository would publish the brain", "")
	}
}

func (e *exam) checkHeld() {
	held, err := e.view.Repo.HeldSecrets(e.view.Position, e.config.AllowedSecrets)
	if err != nil {
		e.add(Privacy, Fault, "the files that are held back cannot be read: "+err.Error(), "check the disk that holds "+e.store.Path)
	}
	for _, secret := range held {
		if secret.IsRefused() {
			e.add(Privacy, Advice, "a file does not sync: "+plain.Line(secret.String()), history.RefusedCure)
		}
	}
	if places := history.Places(slices.DeleteFunc(held, history.Secret.IsRefused)); len(places) > 0 {
		e.add(Privacy, Advice, "a file does not sync while it has a credential: "+plain.Some(places),
			"run relic-sync secrets redact to replace it with a pointer, or relic-sync secrets allow to sync it")
	}
}

// checkPushedCredentials finds what was committed before such files were local, or by plain git.
func (e *exam) checkPushedCredentials(ctx context.Context) {
	paths, err := e.view.Repo.CredentialFiles(ctx, e.view.Rules, e.view.Stands.Head)
	if err != nil {
		e.add(Privacy, Fault, "the history cannot be searched for credential files: "+err.Error(), "check the disk that holds "+e.store.Path)
	}
	for _, path := range paths {
		level, cure := Advice, "change every password and key in it, since the history keeps its old text"
		if slices.Contains(e.files, path) {
			level, cure = Exposure, cure+"; once all your laptops are upgraded, `relic-sync rm "+diary.Quote(path)+
				"` takes it out of the remote's current files and leaves it on your disks"
		}
		if e.config.HasPlainRemote() {
			e.add(Privacy, level, path+" is a credential file, and was pushed before it was kept local", cure)
		} else {
			e.add(Privacy, Advice, path+" is a credential file, and the history has it",
				"use only remotes with --encrypt; if it ever went to another, "+cure)
		}
	}
}

// checkPushedHostState looks for what may be the text of chats on a remote that can read it.
func (e *exam) checkPushedHostState() {
	if !e.config.HasPlainRemote() {
		return
	}
	if advice, cure, _ := HomeAdvice(e.view); advice != "" { // The history has just been verified.
		e.add(Privacy, Exposure, advice, cure)
	}
	pushed := slices.DeleteFunc(slices.Clone(e.files), func(file string) bool { return e.view.Rules.Local(file, false) != profile.HostState })
	if len(pushed) > 0 {
		e.add(Privacy, Exposure, "the host's own state, which can have the text of chats, was pushed before it was kept local: "+plain.Some(pushed),
			"keep the remote private; once all your laptops are upgraded, `relic-sync rm FOLDER` takes it out of the remote's current files "+
				"and leaves it on your disks")
	}
}

func (e *exam) checkEnclosingRepository() {
	checkout, found := enclosingCheckout(disk.Resolve(e.store.Brain))
	if !found {
		return
	}
	tracked, unignored, err := checkout.exposed(privateFiles(e.files))
	if err != nil {
		e.add(Privacy, Advice, fmt.Sprintf("the brain is inside the git repository %s, and what that tracks is unknown: %v", checkout.Root, err),
			"run `git ls-files` in the brain; it should list nothing private")
	}
	ignore := fmt.Sprintf("add the line %s to %s", checkout.pattern(), checkout.ExcludeFile())
	if len(tracked) > 0 {
		e.add(Privacy, Exposure, fmt.Sprintf("the git repository %s tracks private files, which its next push can publish: %s", checkout.Root, plain.Some(tracked)),
			"unless that repository is private, run `git rm --cached FILE` in the brain for each (the file stays), and "+ignore)
	}
	if len(unignored) > 0 {
		e.add(Privacy, Exposure, fmt.Sprintf("the git repository %s does not ignore private files, so `git add` and a push would publish them: %s",
			checkout.Root, plain.Some(unignored)), ignore)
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

// HomeAdvice is for those who set a host's home up before it had a profile of its own. It is "" for any other brain.
func HomeAdvice(view *history.View) (advice, cure string, err error) {
	if view.Rules.Profile() != profile.Generic {
		return "", "", nil
	}
	names, err := profile.TopNames(view.Files())
	looks, _ := profile.Detect(view.Store.Brain, names)
	if home, isHome := profile.HomeOf(looks); isHome {
		advice = "this looks like " + home + ", and its conversations and settings sync too"
		cure = "to sync only its memory and skills, run: relic-sync init --profile " + looks
	}
	return advice, cure, err
}

// enclosing is someone else's git working copy, with the brain in it.
type enclosing struct {
	*checkout.Checkout
	// brain is the brain's path below Root.
	brain string
}

func enclosingCheckout(brain string) (enclosing, bool) {
	around := checkout.Around(disk.OS, brain)
	if around == nil {
		return enclosing{}, false
	}
	below, _ := disk.Relative(around.Root, brain)
	return enclosing{around, below}, true
}

var globCharacter = regexp.MustCompile(`[\\*?\[]`)

// pattern is the ignore rule that covers the whole brain.
func (c enclosing) pattern() string {
	if c.brain == "" {
		return "/*"
	}
	return "/" + globCharacter.ReplaceAllString(c.brain, `\$0`) + "/"
}

// exposed sorts out the brain's files that git would commit. An index that cannot be read counts as empty.
func (c enclosing) exposed(files []string) (tracked, unignored []string, err error) {
	index, err := c.Index()
	ignores := c.Ignores()
	for _, file := range files {
		name := path.Join(c.brain, file)
		if _, found := index[name]; found {
			tracked = append(tracked, file)
		} else if !ignores.Hides(name) {
			unignored = append(unignored, file)
		}
	}
	return tracked, unignored, err
}
