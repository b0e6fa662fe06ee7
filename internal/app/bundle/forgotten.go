package bundle

import (
	"cmp"
	"slices"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/jsondoc"
	"github.com/relic-sync/relic-sync/internal/model/statement"
)

// leaveOut takes what the owner has had the brain forget out of the incoming files.
func (im *Import) leaveOut(forgettings []statement.Forgetting) error {
	access := brain.Access{Blobs: im.blobs}
	forgotten := statement.NewForgotten(&access, im.rules, im.local, forgettings)
	for _, name := range sortedPaths(im.incoming) {
		cleared := forgotten.Clear(name, im.incoming[name])
		if name == factsFile && cleared.Exists() && isSoul(im.incoming) {
			cleared = withoutFacts(&access, cleared, forgottenFacts(&access, forgettings))
		}
		if cleared != im.incoming[name] {
			if im.incoming[name], im.Forgotten = cleared, append(im.Forgotten, name); !cleared.Exists() {
				delete(im.incoming, name)
			}
		}
	}
	return access.Err
}

// forgottenFacts words the forgotten statements as an export to soul/1 does.
func forgottenFacts(access *brain.Access, forgettings []statement.Forgetting) map[string]bool {
	forgotten := map[string]bool{}
	for _, forgetting := range forgettings {
		for _, change := range forgetting.Changes {
			// A version that is no text that can be exported has no facts.
			before, _ := brainFacts(brain.MapTree{change.Path: change.Old}, access.Blobs)
			after, _ := brainFacts(brain.MapTree{change.Path: change.New}, access.Blobs)
			kept := map[fact]bool{}
			for _, f := range after {
				kept[f] = true
			}
			for _, f := range before {
				forgotten[f.Fact] = forgotten[f.Fact] || !kept[f]
			}
		}
	}
	return forgotten
}

func withoutFacts(access *brain.Access, file brain.File, forgotten map[string]bool) brain.File {
	data := access.Read(file.ID)
	list, err := jsondoc.Parse(data)
	if err != nil {
		return file // Reading the bundle names the fault.
	}
	count := len(list.Items)
	list.Items = slices.DeleteFunc(list.Items, func(item *jsondoc.Value) bool { return forgotten[textOf(cmp.Or(item.Get("fact"), item))] })
	if len(list.Items) < count {
		file.ID = access.Put(list.Encode(jsondoc.StyleOf(data)))
	}
	return file
}
