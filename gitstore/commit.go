package gitstore

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/relic-sync/relic-sync/gitstore/internal/odb"
	"github.com/relic-sync/relic-sync/gitstore/internal/pack"
	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// Commit is a commit. Time has whole seconds, and is written in UTC.
type Commit struct {
	ID, Tree brain.ID // Tree is zero for the empty tree
	Parents  []brain.ID
	Author   string // a name; PutCommit makes it safe for git fsck and adds a fixed address
	Time     time.Time
	Message  string
}

const (
	authorAddress = "relic-sync@localhost"
	// lastSecond ends the year 9999, past which a time cannot be written as JSON.
	lastSecond = 253402300799
)

// ReadCommit reads a commit. Its Time is the committer's.
func (r *Repo) ReadCommit(id brain.ID) (Commit, error) {
	commit, err := r.readCommit(r.objects, id)
	return commit, damaged(err)
}

func (r *Repo) readCommit(db *odb.DB, id brain.ID) (Commit, error) {
	data, err := r.commitBytes(db, id)
	if err != nil {
		return Commit{}, err
	}
	commit, ok := parseCommit(data)
	if !ok {
		return Commit{}, pack.Corruptf("commit %s is malformed", id)
	}
	commit.ID = id
	return commit, nil
}

// parseCommit is strict about the tree and the parents, which make the history, and lenient about the rest.
func parseCommit(data []byte) (Commit, bool) {
	headers, message, _ := bytes.Cut(data, []byte("\n\n"))
	encoded, decoded := &unhashed{}, object.Commit{}
	encoded.SetType(plumbing.CommitObject)
	_, _ = encoded.Write(leadingHeaders(headers)) // memory takes every write
	if decoded.Decode(encoded) != nil || decoded.TreeHash.IsZero() || slices.Contains(decoded.ParentHashes, plumbing.ZeroHash) {
		return Commit{}, false
	}
	commit := Commit{Author: decoded.Author.Name, Time: commitTime(decoded.Committer.When), Message: string(message)}
	if tree := brain.ID(decoded.TreeHash); tree != odb.EmptyTree {
		commit.Tree = tree
	}
	for _, parent := range decoded.ParentHashes {
		commit.Parents = append(commit.Parents, brain.ID(parent))
	}
	return commit, true
}

// leadingHeaders stops short of signatures and the like, which go-git gathers in quadratic time.
func leadingHeaders(headers []byte) []byte {
	end := 0
	for line := range bytes.Lines(headers) {
		key, _, _ := bytes.Cut(line, []byte(" "))
		if !slices.Contains([]string{"tree", "parent", "author", "committer"}, string(key)) {
			break
		}
		end += len(line)
	}
	return headers[:end]
}

func commitTime(t time.Time) time.Time { return time.Unix(min(max(t.Unix(), 0), lastSecond), 0).UTC() }

// PutCommit stages c, whose ID it ignores. Equal commits get equal ids on every machine.
func (r *Repo) PutCommit(c Commit) (brain.ID, error) {
	if c.Tree.IsZero() {
		var err error
		if c.Tree, err = r.put(pack.Tree, nil); err != nil {
			return brain.ID{}, err
		}
	}
	data, err := encodeCommit(c)
	if err != nil {
		return brain.ID{}, err
	}
	if err := pack.CheckSize(int64(len(data)), limitParsed); err != nil {
		return brain.ID{}, fmt.Errorf("the commit's message is too long: %w", err)
	}
	return r.put(pack.Commit, data)
}

func encodeCommit(c Commit) ([]byte, error) {
	identity := object.Signature{Name: safeAuthor(c.Author), Email: authorAddress, When: commitTime(c.Time)}
	commit := object.Commit{
		TreeHash: plumbing.Hash(c.Tree), Author: identity, Committer: identity,
		Message: strings.ReplaceAll(c.Message, "\x00", "\uFFFD"),
	}
	for _, parent := range c.Parents {
		if !parent.IsZero() {
			commit.ParentHashes = append(commit.ParentHashes, plumbing.Hash(parent))
		}
	}
	return encode(&commit)
}

func safeAuthor(name string) string {
	words := strings.FieldsFunc(name, func(r rune) bool { return r <= ' ' || r == '<' || r == '>' || r == 0x7f })
	return cmp.Or(strings.Join(words, " "), "relic-sync")
}

// FindCommits lists the stored commits whose id starts with these hex digits, of which there must be two or more.
func (r *Repo) FindCommits(prefix string) ([]brain.ID, error) {
	prefix = strings.ToLower(prefix)
	first, err := hex.DecodeString(prefix[:min(2, len(prefix))])
	if err != nil || len(first) == 0 {
		return nil, nil
	}
	ids, err := r.stored.IDs(first[0], first[0])
	if err != nil {
		return nil, damaged(err)
	}
	var found []brain.ID
	for _, id := range ids {
		if !strings.HasPrefix(id.String(), prefix) {
			continue
		}
		kind, err := r.stored.Kind(id)
		if err != nil {
			return nil, damaged(err)
		}
		if kind == pack.Commit {
			found = append(found, id)
		}
	}
	return found, nil
}

// unhashed keeps go-git's decoder from computing the id of bytes that were checked when they were read.
type unhashed struct{ plumbing.MemoryObject }

func (*unhashed) Hash() plumbing.Hash { return plumbing.ZeroHash }

// encode returns the bytes of a commit or a tree.
func encode(from object.Object) ([]byte, error) {
	var encoded plumbing.MemoryObject
	if err := from.Encode(&encoded); err != nil {
		return nil, err
	}
	reader, _ := encoded.Reader() // memory can always be read
	return io.ReadAll(reader)
}
