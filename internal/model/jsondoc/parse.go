package jsondoc

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/relic-sync/relic-sync/internal/model/text"
)

// MaxDepth is how deeply arrays and objects may nest.
const MaxDepth = 100

// SyntaxError says where a document is broken. Line and Column count from 1, Column in characters.
type SyntaxError struct {
	Line, Column int
	Cause        string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Cause)
}

// Parse reads one JSON value, in UTF-8 or, with a BOM, UTF-16. Of two equal keys the last counts, as it does for
// other readers. Its error is a *SyntaxError.
func Parse(data []byte) (*Value, error) {
	source := []byte(text.Of(data))
	// The tokenizer's offsets for errors are unreliable; the validator's are exact.
	if !json.Valid(source) {
		return nil, diagnose(source)
	}
	p := parser{text: source, decoder: json.NewDecoder(bytes.NewReader(source))}
	p.decoder.UseNumber()
	return p.value(0)
}

func diagnose(text []byte) error {
	// With a NUL added, a document that stops short fails just past its end.
	err := json.Unmarshal(append(bytes.Clone(text), 0), new(json.RawMessage))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok && int(syntax.Offset) <= len(text) {
		return errorAt(text, max(int(syntax.Offset)-1, 0), syntax.Error())
	}
	return errorAt(text, len(text), "unexpected end of JSON input")
}

func errorAt(text []byte, offset int, cause string) error {
	before := text[:offset]
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	return &SyntaxError{Line: bytes.Count(before, []byte("\n")) + 1, Column: utf8.RuneCount(line) + 1, Cause: cause}
}

type parser struct {
	text    []byte
	decoder *json.Decoder
}

func (p *parser) value(depth int) (*Value, error) {
	start := p.decoder.InputOffset()
	token, err := p.decoder.Token()
	if err != nil {
		return nil, errorAt(p.text, int(start), err.Error())
	}
	literal := strings.TrimLeft(string(p.text[start:p.decoder.InputOffset()]), " \t\r\n,:")
	switch token := token.(type) {
	case json.Delim:
		return p.container(token, depth+1)
	case string:
		if strings.ContainsRune(token, utf8.RuneError) {
			// Decoding made different strings (GBK, lone surrogates) look alike.
			token = literal[1 : len(literal)-1]
		}
		return &Value{Kind: String, Literal: literal, Text: token}, nil
	case json.Number:
		return &Value{Kind: Number, Literal: literal}, nil
	case bool:
		return &Value{Kind: Bool, Literal: literal}, nil
	default:
		return &Value{Kind: Null, Literal: literal}, nil
	}
}

func (p *parser) container(open json.Delim, depth int) (*Value, error) {
	if depth > MaxDepth {
		return nil, errorAt(p.text, int(p.decoder.InputOffset())-1, fmt.Sprintf("nested more than %d levels deep", MaxDepth))
	}
	var items []*Value
	for p.decoder.More() {
		item, err := p.value(depth)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	if _, err := p.decoder.Token(); err != nil {
		return nil, errorAt(p.text, int(p.decoder.InputOffset()), err.Error())
	}
	if open == '[' {
		return &Value{Kind: Array, Items: items}, nil
	}
	return objectOf(items), nil
}

// objectOf takes keys and values in turn.
func objectOf(items []*Value) *Value {
	object, position := &Value{Kind: Object}, make(map[string]int)
	for i := 0; i+1 < len(items); i += 2 {
		key, value := items[i], items[i+1]
		if at, repeated := position[key.Text]; repeated {
			object.Members[at].Value = value
			continue
		}
		position[key.Text] = len(object.Members)
		object.Members = append(object.Members, Member{key.Text, key.Literal, value})
	}
	return object
}
