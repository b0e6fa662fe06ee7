package app

import (
	"fmt"

	"github.com/relic-sync/relic-sync/internal/model/hermes"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// HermesStore is the size of one of Hermes's memory files. A merge can take it past the limit.
type HermesStore struct {
	Path       string `json:"path"`
	Entries    int    `json:"entries"`
	Characters int    `json:"characters"`
	Limit      int    `json:"limit"`
}

func (s *Status) addStores(view *history.View) error {
	config, _ := disk.ReadIn(view.Store.System, view.Store.Brain, hermes.ConfigPath) // Without one, Hermes has its defaults too.
	for _, limit := range hermes.Limits(config) {
		data, err := view.Repo.Read(view.Current, limit.Path)
		if err != nil {
			return err
		}
		if !hermes.IsStore(view.Rules.Row(limit.Path).Store, data) {
			continue
		}
		store := HermesStore{limit.Path, len(hermes.Entries(data)), hermes.Size(data), limit.Characters}
		if s.Stores = append(s.Stores, store); store.Characters > store.Limit {
			s.Advice = append(s.Advice, fmt.Sprintf("%s has %d characters, over Hermes's limit of %d, so Hermes can add nothing to it; "+
				"ask Hermes to shorten or remove entries, or run relic-sync edit %[1]s, or raise memory.%[4]s in Hermes's %s",
				store.Path, store.Characters, store.Limit, limit.Setting, hermes.ConfigPath))
		}
	}
	return nil
}
