package owner

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/relic-sync/relic-sync/internal/app/diary"
	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/relic-sync/relic-sync/validate"
)

// LatestKept is how many of the newest memories a consolidation keeps, whatever they are about.
const LatestKept = 20

// Ledger returns the brain's ledger, if it has just one.
func Ledger(view *history.View) (string, error) {
	switch ledgers := view.Rules.Paths(profile.Ledger); len(ledgers) {
	case 0:
		return "", brain.Refuse("", "this "+view.Rules.Profile()+" brain has no ledger to consolidate", "shorten a file with relic-sync edit")
	case 1:
		return ledgers[0], nil
	default:
		return "", brain.Refuse("", "this brain has several ledgers", "name one of "+plain.Some(ledgers))
	}
}

// Consolidate archives the ledger at name whole, lists the copy in the archive's index, and replaces the ledger with
// compact. If that is nil, the ledger keeps its preferences, decisions, corrections, registry and latest memories.
func Consolidate(view *history.View, name string, compact []byte, now time.Time) (amend.Amendment, error) {
	var amendment amend.Amendment
	ledger, err := view.Files().File(name)
	if err != nil {
		return amendment, err
	}
	if !ledger.Exists() || view.Rules.Row(name).Rule != profile.Ledger {
		return amendment, brain.Refuse(name, name+" is not a ledger of this brain", "see: relic-sync rules")
	}
	old, err := view.Repo.ReadBlob(ledger.ID)
	if err != nil {
		return amendment, err
	}
	whole := markdown.Parse(old)
	if compact == nil {
		if compact, err = compactVersion(view, name, old, now); err != nil {
			return amendment, err
		}
	}
	if brain.BlobID(compact) == ledger.ID {
		return amendment, Nothing(name + " is already that compact version.")
	}
	archive, err := freeArchiveName(view.Files(), ledger.ID, now)
	if err != nil {
		return amendment, err
	}
	index, err := view.Files().File(indexPath)
	if err != nil {
		return amendment, err
	}
	listed, err := view.Repo.ReadBlob(index.ID)
	if err != nil {
		return amendment, err
	}
	count := len(memoriesOf(whole))
	listed = withIndexRow(listed, indexRow{file: path.Base(archive), source: name, entries: count, topics: topics(whole), date: now})
	amendment.Subject = fmt.Sprintf("Consolidate %s from %s to %d; all are in %s",
		name, plain.Count(count, "entry", "entries"), len(memoriesOf(markdown.Parse(compact))), archive)
	amendment.Writes = []amend.Write{
		{Path: archive, Written: ledger},
		{Path: indexPath, Seen: index, Written: amendment.Content(listed, index.Executable)},
		{Path: name, Seen: ledger, Written: amendment.Content(compact, ledger.Executable)},
	}
	return amendment, checkLegal(view, amendment, now)
}

func freeArchiveName(tree brain.Tree, ledger brain.ID, now time.Time) (string, error) {
	name := brain.ArchiveDir + "/" + now.Format("2006-01") + ".raw.md"
	for {
		if taken, err := diary.Has(tree, name); err != nil || !taken {
			return name, err
		}
		name = brain.KeptCopy(name, ledger)
	}
}

// checkLegal holds a consolidation to the rules, so that the wrong file cannot be taken for the compact version.
func checkLegal(view *history.View, amendment amend.Amendment, now time.Time) error {
	changes, err := Effects(view, amendment)
	if err != nil {
		return err
	}
	past := history.Past{
		Recent: view.Repo.Recent(view.Head), Before: view.Files(), Now: now, Scratch: func(string) (bool, error) { return false, nil },
	}
	verdicts, err := validate.Judge(view.Rules, view.Repo, view.Files(), changes, past)
	for _, verdict := range verdicts {
		if verdict.Rejected {
			err = errors.Join(err, fmt.Errorf("that is no compact version of %s, so nothing was changed: %s", verdict.Path, verdict.Reason))
		}
	}
	return err
}

const (
	indexPath  = brain.ArchiveDir + "/index.md"
	indexTable = "| File | Range | Entries | Keywords |\n|---|---|---|---|\n"
)

var emptyArchiveNotice = regexp.MustCompile(`(?i)^[|>].*(暂无归档|no archives yet)`)

// indexRow is what the archive's index says of one copy.
type indexRow struct {
	file, source string
	entries      int
	topics       []string
	date         time.Time
}

// withIndexRow adds the row to the index's table of files, in that table's columns, or else in a new table.
func withIndexRow(data []byte, row indexRow) []byte {
	if len(data) == 0 {
		data = []byte("# Archive index\n")
	}
	index := markdown.Parse(data)
	header := slices.IndexFunc(index.Lines, func(line markdown.Line) bool {
		return line.Kind == markdown.TableRow && mentions(line.Key, "file", "文件")
	})
	if header < 0 {
		header = len(index.Lines) + 1
		index.Lines = append(index.Lines, markdown.Parse([]byte("\n"+indexTable)).Lines...)
	}
	end := header
	for end < len(index.Lines) && index.Lines[end].Kind == markdown.TableRow {
		end++
	}
	cells := row.under(index.Lines[header].Key)
	index.Lines = slices.Insert(index.Lines, end, markdown.Line{Raw: cells, Key: cells})
	newline := index.Newline()
	for i, line := range index.Lines[:end+1] {
		if i >= header-2 {
			index.Lines[i].Raw = text.WithEnding(line.Raw, newline)
		}
	}
	index.Lines = slices.DeleteFunc(index.Lines, func(line markdown.Line) bool { return emptyArchiveNotice.MatchString(line.Key) })
	return index.Bytes()
}

func (r indexRow) under(header string) string {
	text := "|"
	for column := range strings.SplitSeq(strings.Trim(header, "| "), "|") {
		text += " " + strings.ReplaceAll(r.cell(column), "|", `\|`) + " |"
	}
	return text
}

func (r indexRow) cell(column string) string {
	switch {
	case mentions(column, "file", "文件"):
		return r.file
	case mentions(column, "entries", "count", "条目"):
		return strconv.Itoa(r.entries)
	case mentions(column, "range", "范围"):
		return "~" + r.date.Format(time.DateOnly)
	case mentions(column, "date", "日期", "时间"):
		return r.date.Format(time.DateOnly)
	case mentions(column, "source", "来源"):
		return r.source
	case mentions(column, "keyword", "topic", "note", "关键", "备注"):
		return strings.Join(r.topics[:min(len(r.topics), 8)], ", ")
	}
	return ""
}

func mentions(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(strings.ToLower(text), word) })
}
