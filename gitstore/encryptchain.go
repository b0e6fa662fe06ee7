package gitstore

import (
	"context"
	"errors"
	"io"
	"regexp"
	"slices"
	"time"

	"github.com/relic-sync/relic-sync/gitstore/internal/pack"
	"github.com/relic-sync/relic-sync/internal/model/brain"
)

var (
	errPlainRemote = errors.New("the remote holds unencrypted files, so it cannot be used with a key: " +
		"encrypt to a new, empty repository, or use this one without --encrypt and --key-file; one made by relic-sync setup is joined by setup")
	errNeedsKey = errors.New("the remote is encrypted and no key was given: run `relic-sync key show` on a laptop that syncs with it, " +
		"save the output in a file, and give that with --key-file")

	// boilerplate matches the files that a host's web page offers to add to a repository.
	boilerplate = regexp.MustCompile(`(?i)^((readme|licen[cs]e|copying)(\.(md|txt|rst))?|\.gitignore|\.gitattributes)$`)
)

// outerCommit is a commit on an encrypted remote.
type outerCommit struct {
	id, parent, tree brain.ID
	sealed           brain.ID // zero if it has only boilerplate
	merge            bool
}

// readOuter fails with errPlainRemote for a commit that holds anything but a sealed file and boilerplate.
func readOuter(repo *Repo, id brain.ID) (outerCommit, error) {
	if id.IsZero() {
		return outerCommit{}, nil
	}
	commit, err := repo.ReadCommit(id)
	if err != nil {
		return outerCommit{}, err
	}
	outer := outerCommit{id: id, tree: commit.Tree, merge: len(commit.Parents) > 1}
	if len(commit.Parents) > 0 {
		outer.parent = commit.Parents[0]
	}
	files := repo.Tree(commit.Tree)
	sealed, err := files.File(sealedFile)
	if err != nil {
		return outerCommit{}, err
	}
	outer.sealed = sealed.ID
	err = files.Walk("", func(path string, _ brain.File) error {
		if path != sealedFile && !boilerplate.MatchString(path) {
			return errPlainRemote
		}
		return nil
	})
	return outer, err
}

// refuseEncrypted fails if tip, fetched without a key, comes from an encrypted remote.
func refuseEncrypted(local *Repo, tip brain.ID) error {
	for !tip.IsZero() {
		outer, err := readOuter(local, tip)
		switch {
		case errors.Is(err, errPlainRemote):
			return nil
		case err != nil:
			return err
		case !outer.sealed.IsZero():
			return errNeedsKey
		}
		tip = outer.parent
	}
	return nil
}

// chain reads and extends the outer commits of an encrypted remote, in the repository that carries them.
type chain struct {
	repo *Repo
	key  sealKey
}

// sealedPack is a pack whose parts have all been authenticated.
type sealedPack struct {
	parts   []outerCommit
	size    int64
	objects uint32
}

// unreadPacks walks back from head to the first pack whose real tip is known. It returns the newest real tip and the
// packs after that one, oldest first. Each part vouches for all that precedes it, so the rest need not be read.
func (c chain) unreadPacks(ctx context.Context, head brain.ID, known func(tip brain.ID) bool) (brain.ID, []sealedPack, error) {
	var (
		tip     brain.ID
		packs   []sealedPack
		current sealedPack
	)
	err := c.walk(ctx, head, func(outer outerCommit, p part) bool {
		if len(current.parts) == 0 && !p.last {
			return true // the branch was rewound into the middle of this pack
		}
		if tip.IsZero() {
			tip = p.tip
		}
		if p.last && known(p.tip) {
			return false
		}
		current.parts, current.size = append(current.parts, outer), current.size+int64(len(p.data))
		if p.number == 1 && len(p.data) >= pack.HeaderSize {
			current.objects = pack.CountIn(p.data)
			slices.Reverse(current.parts)
			packs, current = append(packs, current), sealedPack{}
		}
		return true
	})
	slices.Reverse(packs)
	return tip, packs, err
}

// walk visits the parts from head backwards, for as long as visit returns true.
func (c chain) walk(ctx context.Context, head brain.ID, visit func(outerCommit, part) bool) error {
	outer, err := readOuter(c.repo, head)
	for err == nil && !outer.id.IsZero() {
		if err := ctx.Err(); err != nil {
			return err
		}
		previous, previousErr := readOuter(c.repo, outer.parent)
		onlyBoilerplate := outer.sealed.IsZero() || outer.sealed == previous.sealed && outer.tree != previous.tree
		if outer.merge && !outer.sealed.IsZero() {
			return errAltered(outer.id, "is a merge")
		}
		if !onlyBoilerplate {
			p, err := c.open(outer)
			if err != nil || !visit(outer, p) {
				return err
			}
		}
		outer, err = previous, previousErr
	}
	if errors.Is(err, errPlainRemote) && !outer.sealed.IsZero() {
		return errAltered(outer.id, "adds unencrypted files")
	}
	return err
}

func (c chain) open(outer outerCommit) (part, error) {
	if size, err := c.repo.BlobSize(outer.sealed); err == nil && size > brain.MaxFileSize {
		return part{}, errAltered(outer.id, "is too large")
	}
	sealed, err := c.repo.ReadBlob(outer.sealed)
	if err != nil {
		return part{}, err
	}
	p, err := c.key.open(outer.id, sealed)
	if err == nil && p.parent != outer.parent {
		return part{}, errAltered(outer.id, "is out of place, so a pack was dropped, changed, reordered or replayed")
	}
	return p, err
}

// join writes the packs as one, so that catching up on thousands of pushes costs a single durable write.
func (c chain) join(w io.Writer, packs []sealedPack) error {
	var objects uint32
	for _, sealed := range packs {
		objects += sealed.objects
	}
	return pack.WriteStream(w, int(objects), func(writer *pack.Writer) error {
		for _, sealed := range packs {
			skip, left := pack.HeaderSize, max(0, sealed.size-pack.HeaderSize-pack.ChecksumSize)
			for _, outer := range sealed.parts {
				p, err := c.open(outer)
				if err != nil {
					return err
				}
				entries := p.data[skip:][:min(int64(len(p.data)-skip), left)]
				if err := writer.AddEncoded(entries); err != nil {
					return err
				}
				skip, left = 0, left-int64(len(entries))
			}
		}
		return nil
	})
}

// chainWriter stages the pack written to it as outer commits. finish stages the last one.
type chainWriter struct {
	chain
	partSize int
	next     part // next.parent is the head of the chain so far
}

func (w *chainWriter) Write(data []byte) (int, error) {
	for rest := data; len(rest) > 0; {
		if len(w.next.data) == w.partSize {
			if err := w.stagePart(); err != nil {
				return 0, err
			}
		}
		n := min(len(rest), w.partSize-len(w.next.data))
		w.next.data, rest = append(w.next.data, rest[:n]...), rest[n:]
	}
	return len(data), nil
}

func (w *chainWriter) finish() (head brain.ID, err error) {
	w.next.last = true
	err = w.stagePart()
	return w.next.parent, err
}

func (w *chainWriter) stagePart() error {
	w.next.number++
	sealed, err := w.key.seal(w.next)
	if err != nil {
		return err
	}
	blob, err := w.repo.PutBlob(sealed)
	if err != nil {
		return err
	}
	tree, err := w.repo.EditTree(brain.ID{}, brain.Edits{sealedFile: {ID: blob}})
	if err != nil {
		return err
	}
	w.next.data = w.next.data[:0]
	w.next.parent, err = w.repo.PutCommit(Commit{
		Tree:    tree,
		Parents: nonZero(w.next.parent),
		Author:  "relic-sync",
		Time:    time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC),
		Message: "Encrypted by relic-sync\n",
	})
	return err
}
