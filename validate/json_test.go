package validate

import (
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/stretchr/testify/assert"
)

const state = `{"agent_id": "kite", "bootstrapped": true, "cycle": 4, "audit": [{"did": "login", "n": 1}]}`

func TestState(t *testing.T) {
	const path = "STATEFILE.json"
	fresh := func(text string) *fakeBrain { return newBrain(t, profile.ACRS, files{path: text}) }
	for next, reason := range map[string]string{
		"{\n  \"cycle\": ,\n}":              "line 2, column 12",
		"[]":                                "not a JSON object",
		"":                                  "emptied",
		edit(state, "kite", "hawk"):         "agent_id",
		edit(state, "agent_id", "other"):    "agent_id",
		edit(state, "true", "false"):        "bootstrapped",
		edit(state, "bootstrapped", "boot"): "bootstrapped",
		edit(state, "login", "nothing"):     "login",
		edit(state, "audit", "other"):       "audit",
	} {
		assert.Contains(t, fresh(state).refuses(path, next).Reason, reason)
	}
	respelled := "{\n\t\"audit\": [2, {\"n\": 1.0, \"did\": \"login\"}],\n\t\"bootstrapped\": true,\n\t\"agent_id\": \"\\u006bite\"\n}\n"
	fresh(state).accepts(path, windows(respelled))
	fresh(state).accepts(path, utf16(state))
	for _, unset := range []string{`""`, `" "`, `null`, `{}`} {
		fresh(`{"agent_id": `+unset+`, "bootstrapped": false}`).accepts(path, state)
	}
	fresh(`{"broken`).accepts(path, state)
	fresh(gone).accepts(path, "")
	assert.Contains(t, fresh(gone).refuses(path, "{").Reason, "line 1")
}

func TestRecords(t *testing.T) {
	const path = "profile.json"
	b := newBrain(t, profile.Soul, files{path: `[{"fact": "猫"}, {"fact": "b"}]`})
	for _, next := range []string{`[]`, `{}`, `[{"fact": "猫"}]`, `[{"fact": "狗"}, {"fact": "b"}]`, `[{"fact": "猫"}, {"fact": "b"}`} {
		b.refuses(path, next)
	}
	b.accepts(path, `[{"fact":"b"},{"fact":"c"},{"fact":"\u732b"}]`)
}

func TestJSONLines(t *testing.T) {
	const path, first = "examples.jsonl", "{\"a\": 1}\nnot JSON, but it was there\n"
	b := newBrain(t, profile.Soul, files{path: first})
	assert.Contains(t, b.refuses(path, first+"{\"b\": }\n").Reason, "line 3, column 7")
	b.refuses(path, edit(first, "1", "2"))
	assert.Equal(t, []string{"{"}, b.save(path, first+"{\n[2]\n").NotKept)
	assert.Equal(t, first+"[2]\n", b.text(path))
	b.accepts(path, windows(edit(first, ": ", ":")+"[2]\n[3]\n"))
}

func TestHalfWrittenJSONLine(t *testing.T) {
	const path, first = "examples.jsonl", "{\"a\": 1}\n"
	b := newBrain(t, profile.Soul, files{path: first})
	b.refuses(path, first+`{"b": }`)
	b.accepts(path, first+`{"b": "ha`)
	b.accepts(path, first+`{"b": "half"}`+"\n"+`{"c":`)
	b.accepts(path, b.text(path)+`{"d": 1}`+"\n")
	b.refuses(path, b.text(path)+"{\n")
}
