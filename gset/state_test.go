package gset

import (
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/brain"
)

func TestState(t *testing.T) {
	runMerges(t, "acrs", "STATEFILE.json", brain.ConflictCopy, []mergeCase{
		{name: "counters add up", base: `{"cycle":10,"metrics":{"a":0.1}}`, earlier: `{"cycle":12,"metrics":{"a":0.2,"b":1}}`, later: `{"cycle":13,"metrics":{"a":0.3,"b":1}}`,
			want: `{"cycle":15,"metrics":{"a":0.4,"b":2}}`},
		{name: "even when the sides are equal", base: `{"cycle":10}`, earlier: `{"cycle":11}`, later: `{"cycle":11}`, want: `{"cycle":12}`},
		{name: "exactly", base: `{"cycle":9007199254740992}`, earlier: `{"cycle":9007199254740993}`, later: `{"cycle":9007199254740994}`, want: `{"cycle":9007199254740995}`},
		{name: "with no base, the larger", base: missing, earlier: `{"cycle":12,"a":1}`, later: `{"cycle":11}`, want: `{"cycle":12,"a":1}`},
		{name: "two resets", base: `{"cycle":10}`, earlier: `{"cycle":2}`, later: `{"cycle":1}`, want: `{"cycle":2}`},
		{name: "a number too large to add", base: `{"cycle":1}`, earlier: `{"cycle":2}`, later: `{"cycle":1e999999999}`, want: `{"cycle":1e999999999}`},
		{name: "the latest run wins whole, across time zones", base: `{}`,
			earlier: `{"last_run":{"timestamp":"2026-02-02T09:00:00Z"}}`, later: `{"last_run":{"timestamp":"2026-02-02T12:00:00+08:00","task":"b"}}`,
			want: `{"last_run":{"timestamp":"2026-02-02T09:00:00Z"}}`},
		{name: "a latch stays set", base: missing, earlier: `{"bootstrapped":true}`, later: `{"bootstrapped":false}`, want: `{"bootstrapped":true}`},
		{name: "arrays unite", base: `{"q":[1,2]}`, earlier: `{"q":[2,3,5]}`, later: `{"q":[1,2,4,5]}`, want: `{"q":[2,3,4,5]}`},
		{name: "unknown fields", base: `{"a":1,"b":1,"c":1}`, earlier: `{"a":2,"c":2,"x":{"p":1}}`, later: `{"a":3,"b":1,"x":{"q":1}}`, want: `{"a":3,"c":2,"x":{"p":1,"q":1}}`},
		{name: "an unset fixed field gives way", base: missing, earlier: `{"agent_id":"heron"}`, later: `{"agent_id":""}`, want: `{"agent_id":"heron"}`},
		{name: "so does white space", base: missing, earlier: `{"agent_id":"heron"}`, later: `{"agent_id":" "}`, want: `{"agent_id":"heron"}`},
		{name: "so does a blank file", base: missing, earlier: `{"agent_id":"heron"}`, later: "\n", want: `{"agent_id":"heron"}`},
		{name: "two values of a fixed field", base: missing, earlier: `{"agent_id":"heron"}`, later: `{"agent_id":"egret"}`, want: `{"agent_id":"egret"}`, kept: `{"agent_id":"heron"}`},
		{name: "a new layout is followed", base: `{"cycle":1}`, earlier: `{"cycle":2}`, later: "\ufeff{\r\n\t\"cycle\": 2\r\n}\r\n", want: "\ufeff{\r\n\t\"cycle\": 3\r\n}\r\n"},
		{name: "the valid side keeps the name", base: `{}`, earlier: `{"a":1}`, later: `{"a":`, want: `{"a":1}`, kept: `{"a":`},
	})
}

func TestRecords(t *testing.T) {
	runMerges(t, "soul", "profile.json", brain.ConflictCopy, []mergeCase{
		{name: "a set, whatever the key order", base: `[{"f":"沼"}]`, earlier: `[{"f":"沼"},{"f":"a","n":1}]`, later: `[{"n":1.0,"f":"a"},{"f":"\u6cbc"},{"f":"b"}]`,
			want: `[{"f":"沼"},{"f":"b"},{"f":"a","n":1}]`},
		{name: "not an array", base: `[]`, earlier: `[1]`, later: `{}`, want: `{}`, kept: `[1]`},
	})
}
