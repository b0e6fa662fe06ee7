package owner

import (
	"testing"

	ht "github.com/relic-sync/relic-sync/internal/dev/historytest"
	"github.com/stretchr/testify/assert"
)

func TestWithIndexRow(t *testing.T) {
	row := indexRow{file: "a.md", source: "MEMORY.md", entries: 7, topics: []string{"x|y"}, date: ht.Start}
	const table = indexTable + "| a.md | ~2026-04-15 | 7 | x\\|y |\n"
	for index, want := range map[string]string{
		"":         "# Archive index\n\n" + table,
		"- old.md": "- old.md\n\n" + table,
		"| File | Entries |\r\n|-|-|\r\n| b.md | 2 |":     "| File | Entries |\r\n|-|-|\r\n| b.md | 2 |\r\n| a.md | 7 |\r\n",
		"| 文件 | 来源 | ? |\n|-|-|-|\n| （暂无归档） | | |\n\n完\n": "| 文件 | 来源 | ? |\n|-|-|-|\n| a.md | MEMORY.md |  |\n\n完\n",
	} {
		assert.Equal(t, want, string(withIndexRow([]byte(index), row)))
	}
}
