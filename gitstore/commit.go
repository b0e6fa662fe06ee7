package gitstore

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/relic-sync/relic-sync/gitstore/internal/odb"
	"github.com/relic-sync/relic-sync/gitstore/internal/pack"
	"github.com/relic-sync/relic-sync/internal/brain"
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
	commit, err := readCommit(r.objects, id)
	return commit, damaged(err)
}

func readCommit(db *odb.DB, id brain.ID) (Commit, error) {
	data, err := db.Read(id, pack.Commit, limitParsed)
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
func parseCommit(data []byte) (commit Commit, ok bool) {
	headers, message, _ := bytes.Cut(data, []byte("\n\n"))
	commit.Message, commit.Time = string(message), time.Unix(0, 0).UTC()
	number := 0
	for line := range strings.SplitSeq(string(headers), "\n") {
		switch key, value, _ := strings.Cut(line, " "); {
		case number == 0:
			if commit.Tree, ok = parseObjectID(value); !ok || key != "tree" {
				return Commit{}, false
			}
		case key == "parent" && number == len(commit.Parents)+1:
			parent, ok := parseObjectID(value)
			if !ok {
				return Commit{}, false
			}
			commit.Parents = append(commit.Parents, parent)
		case key == "author":
			name, _, _ := strings.Cut(value, "<")
			commit.Author = strings.TrimSpace(name)
		case key == "committer":
			commit.Time = parseTime(value)
		}
		number++
	}
	if commit.Tree == odb.EmptyTree {
		commit.Tree = brain.ID{}
	}
	return commit, true
}

func parseObjectID(digits string) (brain.ID, bool) {
	id, err := brain.ParseID(digits)
	return id, err == nil && !id.IsZero()
}

func parseTime(identity string) time.Time {
	digits, _, _ := strings.Cut(strings.TrimSpace(identity[strings.LastIndexByte(identity, '>')+1:]), " ")
	seconds, _ := strconv.ParseInt(digits, 10, 64) // 0 if it is no number, the nearest if it is too large
	return time.Unix(clampSeconds(seconds), 0).UTC()
}

func clampSeconds(seconds int64) int64 { return min(max(seconds, 0), lastSecond) }

// PutCommit stages c, whose ID it ignores. Equal commits get equal ids on every machine.
func (r *Repo) PutCommit(c Commit) (brain.ID, error) {
	if c.Tree.IsZero() {
		var err error
		if c.Tree, err = r.put(pack.Tree, nil); err != nil {
			return brain.ID{}, err
		}
	}
	data := fmt.Appendf(nil, "tree %s\n", c.Tree)
	for _, parent := range c.Parents {
		if !parent.IsZero() {
			data = fmt.Appendf(data, "parent %s\n", parent)
		}
	}
	identity := fmt.Sprintf("%s <%s> %d +0000", safeAuthor(c.Author), authorAddress, clampSeconds(c.Time.Unix()))
	data = fmt.Appendf(data, "author %s\ncommitter %[1]s\n\n%s", identity, strings.ReplaceAll(c.Message, "\x00", "\uFFFD"))
	if err := pack.CheckSize(int64(len(data)), limitParsed); err != nil {
		return brain.ID{}, fmt.Errorf("the commit's message is too long: %w", err)
	}
	return r.put(pack.Commit, data)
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
