// Package api checks that what the top-level packages export only grows.
package api

import (
	"flag"
	"go/types"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"
)

const (
	module   = "github.com/relic-sync/relic-sync/"
	promised = "testdata/api.txt"
)

var update = flag.Bool("update", false, "add the new exports to "+promised)

func TestExportsOnlyGrow(t *testing.T) {
	// Compiled as .ci/run does for the linter, which saves a minute where nothing is cached.
	loaded, err := packages.Load(&packages.Config{
		Mode: packages.NeedTypes | packages.NeedName, BuildFlags: []string{"-gcflags=all=-N -l -dwarf=false"}, Env: append(os.Environ(), "CGO_ENABLED=0"),
	},
		module+"gitstore", module+"gset", module+"service", module+"validate", module+"watcher")
	require.NoError(t, err)
	require.Zero(t, packages.PrintErrors(loaded))
	api := surface{lines: map[string]bool{}, seen: map[*types.Named]bool{}}
	for _, pkg := range loaded {
		for _, name := range pkg.Types.Scope().Names() {
			api.addObject(pkg.Types.Scope().Lookup(name))
		}
	}

	text, err := os.ReadFile(promised)
	require.NoError(t, err)
	added := maps.Clone(api.lines)
	for line := range strings.Lines(string(text)) {
		assert.True(t, api.lines[line], "other programs may use this, so it must stay: %s", line)
		delete(added, line)
	}
	if *update && !t.Failed() {
		require.NoError(t, os.WriteFile(promised, []byte(strings.Join(slices.Sorted(maps.Keys(api.lines)), "")), 0o644))
		return
	}
	assert.Empty(t, slices.Sorted(maps.Keys(added)), "a release promises these for good; if that is meant, run this test with -update")
}

// surface has a line for each thing that another module can use. That includes the fields and methods of an
// internal type that an export hands out, but not that type's import path.
type surface struct {
	lines map[string]bool
	seen  map[*types.Named]bool
}

func (s surface) add(words ...string) { s.lines[strings.Join(words, " ")+"\n"] = true }

func (s surface) addObject(object types.Object) {
	if !object.Exported() {
		return
	}
	name := object.Pkg().Name() + "." + object.Name()
	switch object := object.(type) {
	case *types.Const:
		s.add("const", name, s.describe(object.Type()), "=", object.Val().ExactString())
	case *types.TypeName:
		if described := s.describe(object.Type()); object.IsAlias() {
			s.add("type", name, "=", described)
		}
	case *types.Func:
		s.add("func", name+strings.TrimPrefix(s.describe(object.Type()), "func"))
	default:
		s.add("var", name, s.describe(object.Type()))
	}
}

// describe spells t without the names of parameters, and adds the types of this module that it mentions.
func (s surface) describe(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		name := types.TypeString(t.Origin().Obj().Type(), (*types.Package).Name)
		if t.TypeArgs().Len() > 0 {
			name, _, _ = strings.Cut(name, "[")
			name += "[" + s.list(slices.Collect(t.TypeArgs().Types())) + "]"
		}
		if pkg := t.Obj().Pkg(); pkg != nil && strings.HasPrefix(pkg.Path(), module) && !s.seen[t] {
			s.seen[t] = true
			s.addMembers(name, t)
		}
		return name
	case *types.Signature:
		parameters := s.tuple(t.Params())
		if t.Variadic() {
			parameters += "..."
		}
		return "func(" + parameters + ") (" + s.tuple(t.Results()) + ")"
	case *types.Pointer:
		return "*" + s.describe(t.Elem())
	case *types.Slice:
		return "[]" + s.describe(t.Elem())
	case *types.Map:
		return "map[" + s.describe(t.Key()) + "]" + s.describe(t.Elem())
	case *types.Chan:
		s.describe(t.Elem())
	}
	return types.TypeString(t, (*types.Package).Name)
}

func (s surface) tuple(tuple *types.Tuple) string {
	var all []types.Type
	for variable := range tuple.Variables() {
		all = append(all, variable.Type())
	}
	return s.list(all)
}

func (s surface) list(all []types.Type) string {
	described := make([]string, len(all))
	for i, t := range all {
		described[i] = s.describe(t)
	}
	return strings.Join(described, ", ")
}

func (s surface) addMembers(name string, t *types.Named) {
	switch underlying := t.Underlying().(type) {
	case *types.Struct:
		s.add("type", name, "struct")
		for field := range underlying.Fields() {
			if field.Exported() {
				s.add("field", name+"."+field.Name(), s.describe(field.Type()))
			}
		}
	case *types.Interface:
		// One line has all the methods, since a new one breaks whoever implements the interface.
		var methods []string
		for method := range underlying.Methods() {
			methods = append(methods, method.Name()+strings.TrimPrefix(s.describe(method.Type()), "func"))
		}
		s.add("type", name, "interface {", strings.Join(methods, "; "), "}")
	default:
		s.add("type", name, s.describe(underlying))
	}
	for method := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		if method.Obj().Exported() {
			s.add("method", name+"."+method.Obj().Name()+strings.TrimPrefix(s.describe(method.Type()), "func"))
		}
	}
}
