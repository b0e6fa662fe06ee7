package jsondoc

import (
	"encoding/json"
	"math/big"
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func parse(t *testing.T, text string) *Value {
	value, err := Parse([]byte(text))
	require.NoError(t, err)
	return value
}

func TestWritingBackKeepsTheBytes(t *testing.T) {
	for _, text := range []string{
		`{"z":1.50,"a":["\u00e9<",null,true,{},[]]}`,
		`{"z": 1, "a": [1, 2]}` + "\n",
		"{\n    \"名\": [\n        1\n    ]\n}\n",
		"\ufeff[\r\n\t\"\xcf\xe3\"\r\n]",
		string(text.UTF16BE.Encode("{\r\n  \"名\": 1\r\n}\r\n")),
	} {
		assert.Equal(t, text, string(parse(t, text).Encode(StyleOf([]byte(text)))))
	}
}

func TestEqual(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{`{"a":1,"b":"é"}`, "\ufeff{ \"b\": \"\\u00e9\",\r\n\"a\": 10e-1 }", true},
		{`{"a":1,"a":2}`, `{"a":2}`, true},
		{`-0.0`, `0`, true},
		{`[1,2]`, `[2,1]`, false},
		{`9007199254740992`, `9007199254740993`, false},
		{`1`, `"1"`, false},
		{`{"a":null}`, `{}`, false},
		{"\"\xcf\xe3\"", "\"\xb2\xcb\"", false},
	} {
		assert.Equal(t, c.want, Equal(parse(t, c.a), parse(t, c.b)), "%s and %s", c.a, c.b)
	}
	assert.False(t, Equal(nil, parse(t, "null")))
}

func TestErrorsSayWhere(t *testing.T) {
	for text, want := range map[string]string{
		``:                  "line 1, column 1: unexpected end",
		`{"cycle": `:        "line 1, column 11: unexpected end",
		"{\r\n  \"名\": 1,}": "line 2, column 10: invalid character '}'",
		"\ufeff[1] x":       "line 1, column 5: invalid character 'x'",
		strings.Repeat("[", MaxDepth+1) + strings.Repeat("]", MaxDepth+1): "line 1, column 101: nested more than 100",
	} {
		_, err := Parse([]byte(text))
		assert.ErrorContains(t, err, want)
	}
}

func TestFind(t *testing.T) {
	doc := parse(t, `{"metrics":{"a/b":1,"c":2},"my_audit":[],"ok":true}`)
	for pattern, want := range map[string][]string{"metrics.*": {"metrics.a/b", "metrics.c"}, "*audit*": {"my_audit"}, "ok.*": nil, "[": nil} {
		var paths []string
		for _, field := range doc.Find(pattern) {
			paths = append(paths, field.Path())
			assert.Same(t, field.Value, doc.Get(field.Keys...))
			assert.True(t, Matches(pattern, field.Keys))
		}
		assert.Equal(t, want, paths)
	}
	assert.False(t, Matches("metrics.*", []string{"metrics"}))
	assert.True(t, doc.ByKey()["ok"].IsTrue())
	assert.Nil(t, doc.Get("none", "deeper"))
}

func TestArithmeticIsExactAndBounded(t *testing.T) {
	assert.Equal(t, "-99.9", NewNumber(new(big.Rat).Add(parse(t, "0.1").Rat(), parse(t, "-1E2").Rat())).Literal)
	assert.Nil(t, parse(t, "1e999999999").Rat())
	assert.Nil(t, parse(t, `"1"`).Rat())
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(`{"a": [1.0e3, "\ud800", null], "a": {}}`))
	f.Add(text.UTF16LE.Encode("[\r\n 1\r\n]"))
	f.Fuzz(func(t *testing.T, data []byte) {
		value, err := Parse(data)
		if err != nil {
			var syntax *SyntaxError
			require.ErrorAs(t, err, &syntax)
			require.True(t, !json.Valid(data) || strings.Contains(syntax.Cause, "nested"), "refused valid JSON: %v", err)
			return
		}
		require.True(t, json.Valid(value.Encode(Style{})))
		require.True(t, Equal(value, parse(t, string(value.Encode(StyleOf(data))))))
	})
}
