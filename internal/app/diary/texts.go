package diary

import (
	"sync"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// textsKept bounds the bytes in a Texts.
const textsKept = 128 << 20

// Texts keeps the current files as a search reads them. A nil one keeps nothing. It is safe for concurrent use.
type Texts struct {
	mu     sync.Mutex
	folded map[brain.ID]string
}

// each visits the brain's files, and then keeps only those.
func (t *Texts) each(view *history.View, visit func(path string, file brain.File, folded string) error) error {
	room := textsKept
	if t == nil {
		t, room = &Texts{}, 0
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	kept := make(map[brain.ID]string, len(t.folded))
	defer func() { t.folded = kept }()
	return view.Files().Walk("", func(path string, file brain.File) error {
		if path == brain.RulesPath {
			return nil
		}
		folded, found := t.folded[file.ID]
		if !found {
			data, err := view.Repo.ReadText(file)
			if err != nil {
				return err
			}
			folded = fold(text.Legible(text.Of(data)))
		}
		if len(folded) < room {
			kept[file.ID], room = folded, room-len(folded)
		}
		return visit(path, file, folded)
	})
}
