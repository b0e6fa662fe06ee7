package conf

import (
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	json5  = JSON{Comments: true, Loose: true}
	server = Path{"servers", "ours"}
	roots  = Path{"box", "roots"}
)

func add(d *Doc) {
	d.Set(server, Of(map[string]string{"run": `a "b"`}))
	d.Append(roots, Of("/x"))
}

func takeOut(d *Doc) {
	d.Remove(server)
	d.Remove(roots.At(len(d.Items(roots)) - 1))
}

func edited(format Format, data []byte, edit func(*Doc)) (string, error) {
	d, err := Parse(format, data)
	if err != nil {
		return "", err
	}
	edit(d)
	data, err = d.Bytes()
	return string(data), err
}

func TestAnEditTouchesNothingElseAndCanBeTakenBack(t *testing.T) {
	for _, c := range []struct {
		format        Format
		before, after string
	}{
		{JSON{}, `{"z":1.50,"box":{"roots":["\u00e9"]}}` + "\n", `{"z":1.50,"box":{"roots":["\u00e9","/x"]},"servers":{"ours":{"run":"a \"b\""}}}` + "\n"},
		{JSON{}, "{\n\t\"box\": {\"roots\": [1, 2]}\n}\n",
			"{\n\t\"box\": {\"roots\": [1, 2, \"/x\"]},\n\t\"servers\": {\n\t\t\"ours\": {\n\t\t\t\"run\": \"a \\\"b\\\"\"\n\t\t}\n\t}\n}\n"},
		{JSON{Comments: true}, "// top\n{\n  \"servers\": {\"a\": \"//\"}, /* } */\n  \"box\": {\n    \"roots\": [\n      // none\n    ] // last\n  }\n}\n",
			"// top\n{\n  \"servers\": {\"a\": \"//\", \"ours\": {\"run\": \"a \\\"b\\\"\"}}, /* } */\n  \"box\": {\n    \"roots\": [\n      // none\n      \"/x\"\n    ] // last\n  }\n}\n"},
		{json5, "{\n  servers: { a: 0x1F },\n  'box': {\n    roots: [\n      'it\\'s \"', // mine\n    ],\n  },\n}\n",
			"{\n  servers: { a: 0x1F, \"ours\": {\"run\": \"a \\\"b\\\"\"} },\n  'box': {\n    roots: [\n      'it\\'s \"', // mine\n      \"/x\",\n    ],\n  },\n}\n"},
		{YAML{}, "# only this\n", "# only this\nservers:\n  ours:\n    run: \"a \\\"b\\\"\"\nbox:\n  roots:\n    - \"/x\"\n"},
		{YAML{}, "box:\n    roots:\n    - a: |\n        - text\n    # more\n    z: yes\nservers: # mine\n    a:\n    - 1\n\n# end\n",
			"box:\n    roots:\n    - a: |\n        - text\n    - \"/x\"\n    # more\n    z: yes\nservers: # mine\n    a:\n    - 1\n    ours:\n      run: \"a \\\"b\\\"\"\n\n# end\n"},
		{TOML{}, "z = 1979-05-27 # mine\n", "z = 1979-05-27 # mine\n\n[servers.ours]\nrun = \"a \\\"b\\\"\"\n\n[box]\nroots = [\"/x\"]\n"},
		{TOML{}, "[box] # mine\n\n[servers.a]\nz = '''\n[box]\n'''\n",
			"[box] # mine\nroots = [\"/x\"]\n\n[servers.a]\nz = '''\n[box]\n'''\n\n[servers.ours]\nrun = \"a \\\"b\\\"\"\n"},
		{TOML{}, "box.roots = [\n  'a', # mine\n]\n", "box.roots = [\n  'a', # mine\n  \"/x\",\n]\n\n[servers.ours]\nrun = \"a \\\"b\\\"\"\n"},
		{TOML{}, "[box]\n# z = 1\n", "[box]\nroots = [\"/x\"]\n# z = 1\n\n[servers.ours]\nrun = \"a \\\"b\\\"\"\n"},
		{TOML{}, "servers = { a = { b = '}' } } # mine\nbox = {roots = ['a'], z = 1}\n",
			"servers = { a = { b = '}' }, ours = { run = \"a \\\"b\\\"\" } } # mine\nbox = {roots = ['a', \"/x\"], z = 1}\n"},
		{TOML{}, "box.z = 1\n", "box.z = 1\nbox.roots = [\"/x\"]\n\n[servers.ours]\nrun = \"a \\\"b\\\"\"\n"},
	} {
		for _, save := range []func(string) []byte{
			text.Plain.Encode, text.UTF16LE.Encode,
			func(source string) []byte { return text.UTF8BOM.Encode(strings.ReplaceAll(source, "\n", "\r\n")) },
		} {
			after, err := edited(c.format, save(c.before), add)
			require.NoError(t, err, c.before)
			require.Equal(t, string(save(c.after)), after)
			before, err := edited(c.format, save(c.after), takeOut)
			require.NoError(t, err, c.after)
			require.Equal(t, string(save(c.before)), before)
		}
	}
}

func TestAnEmptySettingIsFilled(t *testing.T) {
	after, err := edited(YAML{}, []byte("servers: {} # mine\nbox:\nz: 1"), add)
	require.NoError(t, err)
	assert.Equal(t, "# mine\nservers:\n  ours:\n    run: \"a \\\"b\\\"\"\nbox:\n  roots:\n    - \"/x\"\nz: 1", after)
	for _, blank := range []string{"", "\n", "{}", `{"servers":null,"box":{"roots":[]}}`} {
		after, err := edited(JSON{}, []byte(blank), add)
		require.NoError(t, err)
		assert.JSONEq(t, `{"servers":{"ours":{"run":"a \"b\""}},"box":{"roots":["/x"]}}`, after)
	}
}

func TestAFieldChangesInPlace(t *testing.T) {
	const before = "[servers.ours]\nrun = 'old' # mine\nenv = { A = 'old' }\n\n[servers.ours.tools.t]\nallowed = true\n"
	after, err := edited(TOML{}, []byte(before), func(d *Doc) {
		d.Set(server.To("run"), Of("new"))
		d.Set(server.To("env", "A"), Of("new"))
		d.Set(server.To("wait"), Of(60))
	})
	require.NoError(t, err)
	assert.Equal(t, strings.NewReplacer("'old' }\n", "\"new\" }\nwait = 60\n", "'old'", `"new"`).Replace(before), after)
	after, err = edited(TOML{}, []byte(after), func(d *Doc) { d.Remove(server) })
	require.NoError(t, err)
	assert.Empty(t, after)
}

func TestWhatCannotBeEditedSafelyIsRefused(t *testing.T) {
	for _, c := range []struct {
		format        Format
		source, cause string
	}{
		{JSON{}, "{\n  // mine\n}", "line 2, column 3"},
		{JSON{Comments: true}, "{ /* a\n */ \"a\": 1,\n}", "line 3, column 1"},
		{json5, "{a: b}", "line 1"},
		{json5, "{} /* open", "line 1"},
		{JSON{}, "[]", "not an object"},
		{JSON{}, `{"servers":[]}`, `"servers" is not an object`},
		{JSON{}, `{"box":{"roots":{}}}`, `"box.roots" is not a list`},
		{YAML{}, "a: b: c", "mapping values"},
		{YAML{}, "servers: {a: 1}", "cannot be changed safely"},
		{YAML{}, "servers: &shared\n  a: 1\nother: *shared\n", "cannot be changed safely"},
		{YAML{}, "base: &base\n  servers: {a: 1}\n<<: *base\n", "cannot be changed safely"},
		{YAML{}, "a: 1\n---\nb: 2\n", "cannot be changed safely"},
		{TOML{}, "\na = ", "line 2"},
		{TOML{}, "[[servers]]", `"servers" is not an object`},
	} {
		_, err := edited(c.format, []byte(c.source), add)
		assert.ErrorContains(t, err, c.cause, c.source)
	}
}

func FuzzEdit(f *testing.F) {
	for _, seed := range []string{"{servers:{a:[1,],},/**/box:{roots:['a']}}", "box:\n  roots:\n  - a\nservers: {}\n", "servers = {ours.a = 1}\nbox = {}", "[box]\nroots = ['a', {b = 1}]\n[[servers.a]]\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		for _, format := range []Format{json5, YAML{}, TOML{}} {
			if after, err := edited(format, []byte(source), add); err == nil {
				d, err := Parse(format, []byte(after))
				require.NoError(t, err)
				require.Equal(t, `a "b"`, d.Text(server.To("run")))
				takeOut(d)
			}
		}
	})
}
