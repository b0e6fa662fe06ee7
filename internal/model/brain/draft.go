package brain

import "strings"

// Draft is a tree with edits on top, in which a file and a folder may still have one name.
// It finds such collisions, and free names for copies. Who keeps a name is for its caller to say.
type Draft struct {
	access *Access
	base   Tree
	edits  Edits
	// filesBelow counts, by folder, the files that the edits write.
	filesBelow map[string]int
}

// NewDraft starts from base with edits, which Set keeps up to date.
func NewDraft(access *Access, base Tree, edits Edits) *Draft {
	d := &Draft{access, base, edits, map[string]int{}}
	for name := range edits {
		d.count(name, +1)
	}
	return d
}

func (d *Draft) count(name string, step int) {
	for end := range len(name) {
		if name[end] == '/' && d.edits[name].Exists() {
			d.filesBelow[name[:end]] += step
		}
	}
}

// File returns the file at name, edits included.
func (d *Draft) File(name string) File {
	if file, edited := d.edits[name]; edited {
		return file
	}
	return d.access.File(d.base, name)
}

// Set writes a file, or removes it. It leaves no edit that changes nothing.
func (d *Draft) Set(name string, file File) {
	d.count(name, -1)
	delete(d.edits, name)
	if file != d.File(name) {
		d.edits[name] = file
		d.count(name, +1)
	}
}

// Collision returns the part of name that is in the way of a file there: a file above it, or name itself if that
// is a folder. With a file "a" and a file "b/c", it is "a" for "a/x", "b" for "b", and "" for "b/x".
func (d *Draft) Collision(name string) string {
	for end := range len(name) {
		if name[end] == '/' && d.File(name[:end]).Exists() {
			return name[:end]
		}
	}
	isFolder := d.filesBelow[name] > 0
	wasFolder, err := d.base.IsDir(name)
	if d.access.Note(err, name); wasFolder {
		d.access.Walk(d.base, name, func(below string, _ File) { isFolder = isFolder || d.File(below).Exists() })
	}
	if isFolder {
		return name
	}
	return ""
}

// FreeName returns nameFor(original, id), unless a copy there would displace something: then it derives other ids
// until one would not. A name that holds the contents of file already is free for it; pass the zero File to get
// a name that holds nothing.
func (d *Draft) FreeName(nameFor CopyNamer, original string, id ID, file File) string {
	for ; ; id = BlobID(id[:]) {
		name := nameFor(original, id)
		there := d.File(name)
		// No other id gets around a collision that lies above the part of the name that holds the id.
		if d.access.Err != nil || there.ID == file.ID && there.Exists() || !there.Exists() && !strings.Contains(d.Collision(name), id.Short()) {
			return name
		}
	}
}
