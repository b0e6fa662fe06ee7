package history

import "github.com/relic-sync/relic-sync/internal/model/brain"

// Pulled knows the versions that other git checkouts brought into a history. The zero Pulled has read nothing.
type Pulled struct {
	head     brain.ID
	versions map[string][]brain.ID
}

// Versions lists those of the file at path.
func (p *Pulled) Versions(path string) []brain.ID { return p.versions[path] }

// Extend reads the commits up to head that it has not read yet.
func (p *Pulled) Extend(h History, head brain.ID) error {
	divergence, err := h.Compare(head, p.head)
	if err != nil {
		return err
	}
	if p.versions == nil {
		p.versions = map[string][]brain.ID{}
	}
	for _, id := range divergence.Ours {
		commit, err := h.ReadCommit(id)
		if err != nil {
			return err
		}
		for _, path := range ParseMessage(commit.Message).Checkout {
			file, err := h.Tree(commit.Tree).File(path)
			if err != nil {
				return err
			}
			if file.Exists() {
				p.versions[path] = append(p.versions[path], file.ID)
			}
		}
	}
	p.head = head
	return nil
}
