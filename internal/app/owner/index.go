package owner

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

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
