package profile

// Store says whether a file is one of Hermes's stores, in which entries are parted by a line of "§".
type Store string

// Any other file's Store is "".
const (
	// LikelyStore is in a Hermes home.
	LikelyStore Store = "likely"
	// PossibleStore has a store's name in a folder that may be anything.
	PossibleStore Store = "possible"
)

// The paths of Hermes's stores.
const (
	MemoryStore = "memories/MEMORY.md"
	UserStore   = "memories/USER.md"
)

func storeRows(store Store) []Row {
	rows := mainFiles(MemoryStore, UserStore)
	for i := range rows {
		rows[i].Store = store
	}
	return rows
}
