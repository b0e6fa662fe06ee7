// Package jsondoc is a model of JSON that keeps key order and the exact spelling of every number and string.
package jsondoc

import (
	"path"
	"slices"
	"strings"
)

// Kind is the type of a JSON value.
type Kind int

// The kinds of value.
const (
	Null Kind = iota
	Bool
	Number
	String
	Array
	Object
)

// Value is a JSON value. A nil *Value is a missing one, and every method accepts it.
type Value struct {
	Kind Kind
	// Literal is a scalar as it was written: null, true, 1.50, "a\u00e9".
	Literal string
	// Text is a String's content.
	Text    string
	Items   []*Value
	Members []Member
}

// Member is a field of an object. No two of an object's members have the same Key.
type Member struct {
	Key string
	// Literal is the key as it was written, with its quotes.
	Literal string
	Value   *Value
}

// Is reports whether v is present and of this kind.
func (v *Value) Is(kind Kind) bool { return v != nil && v.Kind == kind }

// IsUnset reports whether a field has no value yet: it is missing, null, empty, or only white space.
func (v *Value) IsUnset() bool {
	return v == nil || v.Kind != Bool && v.Kind != Number && strings.TrimSpace(v.Text) == "" && len(v.Items)+len(v.Members) == 0
}

// IsTrue reports whether v is the boolean true.
func (v *Value) IsTrue() bool { return v.Is(Bool) && v.Literal == "true" }

// Get returns the value under a path of keys, or nil. Each step scans an object; see ByKey for many look-ups.
func (v *Value) Get(keys ...string) *Value {
	if len(keys) == 0 || v == nil {
		return v
	}
	for _, member := range v.Members {
		if member.Key == keys[0] {
			return member.Value.Get(keys[1:]...)
		}
	}
	return nil
}

// ByKey indexes an object's members.
func (v *Value) ByKey() map[string]*Value {
	if v == nil {
		return nil
	}
	index := make(map[string]*Value, len(v.Members))
	for _, member := range v.Members {
		index[member.Key] = member.Value
	}
	return index
}

// Field is a value with the keys that lead to it.
type Field struct {
	Keys  []string
	Value *Value
}

// Path returns the keys joined by dots.
func (f Field) Path() string { return strings.Join(f.Keys, ".") }

// Find returns, in document order, the fields that a dotted pattern names; each part is a path.Match pattern.
func (v *Value) Find(pattern string) []Field {
	if v == nil {
		return nil
	}
	fields := []Field{{Value: v}}
	for part := range strings.SplitSeq(pattern, ".") {
		var deeper []Field
		for _, field := range fields {
			for _, member := range field.Value.Members {
				if matchKey(part, member.Key) {
					deeper = append(deeper, Field{append(slices.Clip(field.Keys), member.Key), member.Value})
				}
			}
		}
		fields = deeper
	}
	return fields
}

// Matches reports whether a dotted pattern names the field that keys lead to.
func Matches(pattern string, keys []string) bool {
	return slices.EqualFunc(strings.Split(pattern, "."), keys, matchKey)
}

// matchKey hides slashes from path.Match, since in a key they separate nothing.
func matchKey(pattern, key string) bool {
	matched, err := path.Match(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(key, "/", "\x00"))
	return matched && err == nil
}
