package diary

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/relic-sync/relic-sync/internal/model/markdown"
)

// knowledge is what the brain has had so far, by which a shift is told into learned and dropped.
type knowledge struct {
	// Places says which files ever had each memory. It is sorted; recent has what is not yet in it.
	Places []place
	recent map[digest][]int
	// Paths are the files that places refer to.
	Paths  []string
	pathAt map[string]int
	// Gone has the memories that were dropped and have not come back.
	Gone map[digest]drop
	// Returned has those that came back, until a merge shows whether they stay.
	Returned map[digest]comeback
	// Summaries are what consolidations wrote, which was not learned.
	Summaries map[digest]bool
}

type place struct {
	Digest digest
	Path   int
}

// drop is one of a record's Dropped.
type drop struct {
	Record, Fact int
	ByOwner      bool
}

// comeback is a drop, and the record that had its memory again.
type comeback struct {
	Drop   drop
	Record int
}

// placesOf returns the indexes in Paths of the files that ever had a memory.
func (k *knowledge) placesOf(d digest) []int {
	paths := slices.Clip(k.recent[d])
	at, _ := slices.BinarySearchFunc(k.Places, d, func(p place, d digest) int { return cmp.Compare(p.Digest, d) })
	for ; at < len(k.Places) && k.Places[at].Digest == d; at++ {
		paths = append(paths, k.Places[at].Path)
	}
	return paths
}

func (k *knowledge) add(a arrival) {
	if k.recent == nil {
		k.recent, k.pathAt = map[digest][]int{}, make(map[string]int, len(k.Paths))
		for i, path := range k.Paths {
			k.pathAt[path] = i
		}
	}
	at, known := k.pathAt[a.path]
	if !known {
		at, k.pathAt[a.path], k.Paths = len(k.Paths), len(k.Paths), append(k.Paths, a.path)
	}
	if !slices.Contains(k.placesOf(a.digest), at) {
		k.recent[a.digest] = append(k.recent[a.digest], at)
	}
}

// sort moves what is recent into Places.
func (k *knowledge) sort() {
	if len(k.recent) == 0 {
		return
	}
	k.Places = slices.Clip(k.Places) // A clone may share them.
	for d, paths := range k.recent {
		for _, path := range paths {
			k.Places = append(k.Places, place{d, path})
		}
	}
	clear(k.recent)
	slices.SortFunc(k.Places, func(a, b place) int { return cmp.Compare(a.Digest, b.Digest) })
}

func (k *knowledge) clone() knowledge {
	k.sort()
	return knowledge{
		Places: k.Places, Paths: slices.Clip(k.Paths),
		Gone: maps.Clone(k.Gone), Returned: maps.Clone(k.Returned), Summaries: maps.Clone(k.Summaries),
	}
}

// isNew reports whether the brain never had the memory, whole or in parts.
func (k *knowledge) isNew(m memory) bool {
	return len(k.placesOf(m.digest())) == 0 && slices.ContainsFunc(m.parts, func(p part) bool { return len(k.placesOf(digestOf(p))) == 0 })
}

// learn appends a record, with what its shift learned and dropped.
func (x *Index) learn(r record, s *shift, v *versions) error {
	k := &x.known
	k.Gone, k.Returned, k.Summaries = made(k.Gone), made(k.Returned), made(k.Summaries)
	// What is new is settled before the shift's own arrivals are known, and what is gone after.
	added := slices.DeleteFunc(lacking(nil, s.added), func(m memory) bool { return !k.isNew(m) && (!s.byAgent || !k.Gone[m.digest()].ByOwner) })
	unseen := slices.DeleteFunc(lacking(s.added, s.archived), func(m memory) bool { return !m.isEntry || !k.isNew(m) })
	restores, again := len(added) < len(lacking(nil, s.added)), map[digest]bool{}
	for _, a := range s.arrived {
		k.add(a)
		if gone, found := k.Gone[a.digest]; found && roleOf(s.rules, a.path) == liveMemory {
			x.records[gone.Record].Dropped[gone.Fact].Back, again[a.digest] = true, true
			k.Returned[a.digest] = comeback{gone, len(x.records)}
			delete(k.Gone, a.digest)
		}
	}
	if err := x.settleReturns(r.link, s, v); err != nil {
		return err
	}
	var consolidated []memory
	for i, m := range slices.Concat(s.removed, s.unarchived) {
		role, err := k.roleNow(m, s, v)
		if err != nil {
			return err
		}
		// What the owner takes out of the memory is dropped, though an earlier archive has it.
		isArchived := role == archivedMemory && (!r.ByOwner || len(s.archived) > 0 || i >= len(s.removed))
		if _, wasGone := k.Gone[m.digest()]; role == liveMemory || wasGone {
			continue
		}
		switch {
		case isArchived:
			consolidated = append(consolidated, m)
		case slices.Contains(s.finished, m.path):
			x.unlearn(m.fact())
		case restores && k.Summaries[m.digest()]: // A consolidation is being undone.
		default:
			delete(k.Returned, m.digest())
			k.Gone[m.digest()] = drop{len(x.records), len(r.Dropped), r.ByOwner}
			r.Dropped = append(r.Dropped, m.fact())
		}
	}
	if len(consolidated) > 0 {
		news := withoutSummaries(slices.Clone(added), consolidated)
		for _, summary := range lacking(news, added) {
			k.Summaries[summary.digest()] = true
		}
		// An entry may be written and archived between two commits.
		added = slices.Concat(news, unseen)
	}
	for _, m := range added {
		fact := m.fact()
		fact.Again = again[m.digest()]
		r.Learned = append(r.Learned, fact)
	}
	x.records = append(x.records, r)
	return nil
}

// made returns a map that can be written to. A stored one that was empty is read as nil.
func made[V any](m map[digest]V) map[digest]V {
	if m == nil {
		return map[digest]V{}
	}
	return m
}

// settleReturns takes back the return of what a merge keeps out, as it does a forgotten memory in an old copy.
func (x *Index) settleReturns(link Link, s *shift, v *versions) error {
	k := &x.known
	if len(link.Parents) < 2 || len(k.Returned) == 0 {
		return nil
	}
	merged := x.outline.Reached(len(x.records))
	for d, back := range k.Returned {
		if !merged[back.Record] || !merged[back.Drop.Record] {
			continue
		}
		role, err := k.roleWith(d, s, v)
		if err != nil {
			return err
		}
		if delete(k.Returned, d); role == noMemory {
			k.Gone[d], x.records[back.Drop.Record].Dropped[back.Drop.Fact].Back = back.Drop, false
		}
	}
	return nil
}

// roleNow says which kind of file still has a memory, whole or in parts.
func (k *knowledge) roleNow(m memory, s *shift, v *versions) (role, error) {
	whole, err := k.roleWith(m.digest(), s, v)
	if err != nil || whole != noMemory || len(m.parts) == 1 {
		return whole, err
	}
	for _, p := range m.parts {
		role, err := k.roleWith(digestOf(p), s, v)
		if err != nil || role == noMemory {
			return noMemory, err
		}
		whole = max(whole, role)
	}
	return whole, nil
}

func (k *knowledge) roleWith(d digest, s *shift, v *versions) (found role, err error) {
	for _, at := range k.placesOf(d) {
		has, err := v.has(s, k.Paths[at], d)
		if err != nil {
			return noMemory, err
		}
		if role := roleOf(s.rules, k.Paths[at]); has && role == liveMemory {
			return role, nil
		} else if has {
			found = max(found, role)
		}
	}
	return found, nil
}

// unlearn takes back the start of a line that was committed before its writer had finished it.
func (x *Index) unlearn(fragment Fact) {
	const searched = 1000
	for i := len(x.records) - 1; i >= max(0, len(x.records)-searched); i-- {
		if at := slices.Index(x.records[i].Learned, fragment); at >= 0 {
			x.records[i].Learned = slices.Delete(slices.Clone(x.records[i].Learned), at, at+1)
			return
		}
	}
}

// withoutSummaries leaves out what a consolidation wrote in place of the archived memories: it is mostly in their words.
func withoutSummaries(added, archived []memory) []memory {
	known := map[string]bool{}
	var texts []string
	for _, m := range archived {
		texts = append(texts, m.text())
		for _, word := range wordsOf(m.text()) {
			known[word] = true
		}
	}
	rewordings := markdown.NewRewordings(texts)
	return slices.DeleteFunc(added, func(m memory) bool {
		words := wordsOf(m.text())
		all := len(words)
		return 2*len(slices.DeleteFunc(words, func(word string) bool { return known[word] })) < all || rewordings.Has(m.text())
	})
}

// wordsOf leaves out the short words that any text has. Where a script has no spaces, each two characters are a word.
func wordsOf(said string) (words []string) {
	const shortest, stem = 4, 5
	for _, word := range strings.FieldsFunc(fold(said), func(r rune) bool { return !unicode.IsLetter(r) }) {
		runes := []rune(word)
		if !slices.ContainsFunc(runes, isUnspaced) {
			if len(runes) >= shortest {
				words = append(words, string(runes[:min(len(runes), stem)]))
			}
			continue
		}
		for i := 1; i < len(runes); i++ {
			words = append(words, string(runes[i-1:i+1]))
		}
	}
	return words
}
