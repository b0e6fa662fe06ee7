package reconcile

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

const gitCryptSignature = "\x00GITCRYPT"

var (
	filterAttribute = regexp.MustCompile(`(?m)^[^#\n]*[ \t]filter=([^\s]+)`)
	// plainFilters are known not to encrypt. A filter can have any name, so every other is taken to.
	plainFilters = []string{"lfs", "nbstripout"}
)

// RefuseFiltered fails if git-crypt or another of git's filters encrypts what the remote has beyond our history.
// We run no filters, so we would push plain text among its files and write ciphertext into the brain.
func RefuseFiltered(h history.History, divergence gitstore.Divergence, tip brain.ID) error {
	shared, baseErr := sharedTree(h, divergence)
	theirs, err := h.TreeOf(tip)
	if err = cmp.Or(baseErr, err); err != nil {
		return err
	}
	changes, err := h.Diff(shared, theirs)
	if err != nil {
		return err
	}
	for _, change := range changes {
		filter, err := filterShownBy(h, change)
		if err != nil {
			return err
		}
		if filter == "" {
			continue
		}
		// A brain's own .gitattributes is there for another repository, and syncs as any file does.
		byGit := false
		err = h.EachChange(divergence.Theirs, func(m history.Message) bool { return m.Rules == 0 }, func(made brain.Change) {
			byGit = byGit || made.Path == change.Path && made.New == change.New
		})
		if err != nil {
			return err
		} else if byGit {
			return brain.Refuse(change.Path, fmt.Sprintf("the remote's %s shows that the git filter %q encrypts it, which relic-sync cannot do, "+
				"so nothing was pushed or merged", change.Path, filter), "use a new, empty repository, with --encrypt")
		}
	}
	return nil
}

// filterShownBy reads attributes, and the notes at the top, since a filter may be set outside the repository.
func filterShownBy(h history.History, change brain.Change) (string, error) {
	isAttributes := path.Base(change.Path) == ".gitattributes"
	if !isAttributes && (strings.Contains(change.Path, "/") || !brain.IsMarkdown(change.Path)) {
		return "", nil
	}
	data, err := readableBlobs{h}.ReadBlob(change.New.ID)
	if bytes.HasPrefix(data, []byte(gitCryptSignature)) {
		return "git-crypt", nil
	}
	if isAttributes {
		for _, match := range filterAttribute.FindAllSubmatch(data, -1) {
			if filter := string(match[1]); !slices.Contains(plainFilters, filter) {
				return filter, nil
			}
		}
	}
	return "", err
}
