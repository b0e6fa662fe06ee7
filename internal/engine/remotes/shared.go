package remotes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/pelletier/go-toml/v2"
	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/branch"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// Survey is what a remote holds, as far as sharing it between brains needs to know.
type Survey struct {
	// Names are those of the brains that have a branch of their own.
	Names []string
	// Lone is the profile of the brain on the default branch, or "".
	Lone string
	// IsUsed is set if relic-sync has written to it, and IsUnmade if it is a folder with no repository yet.
	IsUsed, IsUnmade bool
	Exposure         Exposure
}

// signpost is what branch.Signpost holds.
type signpost struct {
	Format int `toml:"format" comment:"relic-sync keeps several brains in this repository, each on a branch of its own.\nTo use them on another laptop: relic-sync setup --remote ADDRESS"`
	// KeyCheck is the branch that a brain named as this file would have.
	KeyCheck string `toml:"key_check,omitempty" comment:"The brains are encrypted. This only tells their key from another."`
}

const signpostFormat = 1

func newSignpost(key string) signpost {
	if key == "" {
		return signpost{Format: signpostFormat}
	}
	return signpost{signpostFormat, branch.Of(branch.Signpost, key)}
}

// ListBrains names the brains of a shared remote in one request. It fails if the key, or its lack, does not fit them.
func ListBrains(ctx context.Context, connection Connection) (names []string, err error) {
	refs, err := gitstore.ListBranches(ctx, disk.OS, gitstore.RemoteConfig{URL: connection.URL, Token: connection.Token})
	for _, ref := range refs {
		if name, found := branch.Name(ref, connection.Key); found {
			names = append(names, name)
		}
	}
	sealed := slices.ContainsFunc(refs, branch.IsSealed)
	if len(names) == 0 && (sealed || connection.Key != "" && slices.ContainsFunc(refs, branch.IsShared)) {
		err = wrongKey(connection, sealed)
	}
	slices.Sort(names)
	return names, err
}

func wrongKey(connection Connection, encrypted bool) error {
	const cure = "run relic-sync invite on a laptop that syncs with it, and relic-sync join here; or give its key with --key-file"
	switch {
	case !encrypted:
		return brain.Refuse(connection.URL, connection.URL+" holds unencrypted brains, so it cannot be encrypted", "encrypt to a new, empty repository")
	case connection.Key == "":
		return brain.Refuse(connection.URL, connection.URL+" is encrypted, and no key was given", cure)
	}
	return brain.Refuse(connection.URL, "the key does not open "+connection.URL, cure)
}

// Look changes nothing. It refuses a remote that holds something else, or that the key does not fit.
func Look(ctx context.Context, connection Connection, progress brain.Progress) (survey Survey, err error) {
	if survey.IsUnmade = isUnmade(connection.URL); survey.IsUnmade {
		return survey, nil
	}
	if survey.Names, err = ListBrains(ctx, connection); err != nil {
		return survey, err
	}
	survey.Exposure = checkExposure(ctx, connection.URL, "")
	err = inScratch(connection, func(s scratch) error {
		found, err := s.readDefault(ctx, progress)
		survey.Lone, survey.IsUsed = found.profile, found.isUsed || len(survey.Names) > 0
		return err
	})
	return survey, err
}

// isUnmade reports whether address is a folder in which a remote has yet to be made.
func isUnmade(address string) bool {
	if !filepath.IsAbs(address) {
		return false
	}
	_, bare := os.Stat(filepath.Join(address, "HEAD"))
	_, inWork := os.Stat(filepath.Join(address, ".git"))
	return errors.Is(bare, fs.ErrNotExist) && errors.Is(inWork, fs.ErrNotExist)
}

// Share makes a path remote if need be, and puts the signpost on a default branch that is free.
// Of two laptops that do so at once with different keys, one is refused.
func Share(ctx context.Context, connection Connection) error {
	return inScratch(connection, func(s scratch) error {
		if err := s.plain.Create(); err != nil {
			return err
		}
		err := s.putSignpost(ctx)
		if errors.Is(err, gitstore.ErrMoved) {
			err = s.putSignpost(ctx)
		}
		return err
	})
}

// scratch is a repository for one look at a remote's default branch.
type scratch struct {
	history.History
	connection Connection
	plain      *gitstore.Remote
}

func inScratch(connection Connection, use func(scratch) error) error {
	dir, err := os.MkdirTemp("", "relic-sync-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	repo, err := gitstore.Init(disk.OS, dir)
	if err != nil {
		return err
	}
	defer repo.Close()
	plain, err := repo.Remote(gitstore.RemoteConfig{Name: "plain", URL: connection.URL, Token: connection.Token})
	if err != nil {
		return err
	}
	return use(scratch{history.History{Repo: repo}, connection, plain})
}

// defaultBranch is a brain with a profile, the signpost, or nothing of ours.
type defaultBranch struct {
	tip, tree brain.ID
	profile   string
	isUsed    bool
}

func (s scratch) readDefault(ctx context.Context, progress brain.Progress) (found defaultBranch, err error) {
	// Tried with the key first, so that an encrypted brain is fetched once.
	var sealedErr error
	if s.connection.Key != "" {
		sealed, err := s.Remote(gitstore.RemoteConfig{Name: "sealed", URL: s.connection.URL, Token: s.connection.Token, Key: s.connection.Key})
		if err != nil {
			return found, err
		}
		found.tip, sealedErr = sealed.Fetch(ctx, progress)
	}
	isSealed := !found.tip.IsZero()
	if !isSealed {
		if found.tip, err = s.plain.Fetch(ctx, progress); err != nil {
			return found, cmp.Or(sealedErr, err)
		}
	}
	if found.tree, err = s.TreeOf(found.tip); err != nil {
		return found, err
	}
	holds, err := profile.Holds(s.Tree(found.tree))
	switch found.isUsed = holds != profile.Nothing; {
	case err != nil, holds == profile.Nothing:
		return found, err
	case holds == profile.Signpost:
		return found, s.checkSignpost(found.tree)
	case holds == profile.SomethingElse:
		return found, NoBrainIn(s.connection.URL)
	case !isSealed && s.connection.Key != "":
		return found, wrongKey(s.connection, false)
	}
	rules, err := s.Rules(found.tree)
	if err == nil {
		found.profile = rules.Profile()
	}
	return found, err
}

// NoBrainIn refuses a remote that is in use for something else.
func NoBrainIn(address string) error {
	return brain.Refuse(address, address+" holds something other than a brain, so nothing was changed", "use an empty, private repository")
}

func (s scratch) checkSignpost(tree brain.ID) error {
	data, err := s.Read(tree, branch.Signpost)
	if err != nil {
		return err
	}
	var found signpost
	switch err := toml.Unmarshal(data, &found); {
	case err != nil:
		return brain.Refuse(s.connection.URL, fmt.Sprintf("%s in %s cannot be read (%v)", branch.Signpost, s.connection.URL, err), "delete that file there, and try again")
	case found.Format > signpostFormat:
		return brain.Refuse(s.connection.URL, s.connection.URL+" was written by a newer relic-sync", "upgrade this one")
	case found.KeyCheck != newSignpost(s.connection.Key).KeyCheck:
		return wrongKey(s.connection, found.KeyCheck != "")
	}
	return nil
}

func (s scratch) putSignpost(ctx context.Context) error {
	found, err := s.readDefault(ctx, nil)
	if err != nil || found.isUsed {
		return err
	}
	data, err := toml.Marshal(newSignpost(s.connection.Key))
	if err != nil {
		return err
	}
	blob, err := s.PutBlob(data)
	if err != nil {
		return err
	}
	tree, err := s.EditTree(found.tree, brain.Edits{branch.Signpost: {ID: blob}})
	if err != nil {
		return err
	}
	tip, err := s.PutCommit(gitstore.Commit{
		Tree: tree, Parents: history.Present(found.tip), Author: "relic-sync", Time: time.Now().UTC(), Message: "Keep several brains here\n",
	})
	if err == nil {
		err = s.Flush(tip)
	}
	if err != nil {
		return err
	}
	return s.plain.Push(ctx, tip, nil)
}
