package main

const soul = "# Soul\n\n## Name\n\nWren\n"

// A file is one of the brain's, and how each laptop writes to it.
type file struct {
	path, start string
	// form makes a line of some words and a mark.
	form string
	// headings are those that the file's rule lets a line be put under.
	headings []string
	writers  []func(*writer)
}

var (
	mixed = []func(*writer){(*writer).appendSteadily, (*writer).think, (*writer).think}
	files = []file{
		{
			path: "MEMORY.md", start: "# Memory\n\n## Preferences\n\n- Likes rye [Desk] | Importance: low\n\n## Events\n\n- Bought a boat [Desk] | Importance: low\n",
			form: "- %s (%s) [Desk] | Importance: low", headings: []string{"## Preferences", "## Events"}, writers: mixed,
		},
		{
			path: "USER.md", start: "# User\n\n## Preferred Name\n\nIda\n\n## Habits\n\n- Wakes at four\n\n## Plans\n\n- Sail to Bergen\n",
			form: "- %s (%s)", headings: []string{"## Habits", "## Plans"}, writers: mixed,
		},
		{
			path: "PROJECTS/boat.md", start: "# Boat\n\n## Done\n\n- Bought rope\n\n## To do\n\n- Tar the keel\n",
			form: "- %s (%s)", headings: []string{"## Done", "## To do"}, writers: mixed,
		},
		{path: "SESSIONS/today.md", start: "# Today\n\n**Ida**: is the glue dry?\n", form: "**Wren**: %s (%s)", writers: mixed},
		{path: "SESSIONS/streamed.md", start: "# Replies\n", form: "**Wren**: %s (%s)", writers: []func(*writer){(*writer).streamByAppending}},
		{path: "SESSIONS/kept-open.md", start: "# Tools\n", form: "**Tool**: %s (%s)", writers: []func(*writer){(*writer).streamKeepingOpen}},
	}
)
