package profile

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/pelletier/go-toml/v2/unstable"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/text"
	"golang.org/x/text/unicode/norm"
)

// Pin is words that the owner has fixed in a file.
type Pin struct {
	Path string `toml:"file"`
	Text string `toml:"text"`
}

// Pins lists all pins, in the order written.
func Pins(r *Rules) []Pin { return slices.Clone(r.settings.Pins) }

// PinnedIn lists the texts that are pinned in a file. A local file has none, since it is not guarded.
func PinnedIn(r *Rules, path string) (texts []string) {
	for _, pin := range r.settings.Pins {
		if pin.Path == path && r.Local(path, false) == "" {
			texts = append(texts, pin.Text)
		}
	}
	return texts
}

// usablePins drops repeats, and the pins that check refuses.
func usablePins(pins []Pin, check func(text string, err error) bool) (usable []Pin) {
	for _, pin := range pins {
		if pin.Path = norm.NFC.String(pin.Path); check(pin.Path, pin.fault()) && !slices.Contains(usable, pin) {
			usable = append(usable, pin)
		}
	}
	return usable
}

func (p Pin) fault() error {
	if p.Path == "" || strings.TrimSpace(p.Text) == "" {
		return errors.New(`a [[pin]] needs both a file and a text, as in file = "SOUL.md" and text = "Never lie."`)
	}
	if err := brain.CheckPath(p.Path); err != nil {
		return fmt.Errorf("nothing can be pinned in %q: %w; give the file's path from the top of the brain", p.Path, err)
	}
	return nil
}

func (p Pin) encode() string {
	return fmt.Sprintf("\n[[pin]]\nfile = %s\ntext = %s\n", quote(p.Path), quote(p.Text))
}

// SetPins returns rules.toml with these pins in place of its own. The rest stays as it is, the owner's comments included.
func SetPins(data []byte, pins []Pin) ([]byte, error) {
	s, err := readToEdit(data)
	if err != nil {
		return nil, err
	}
	edited := text.TrimBOM(data)
	for i, table := range slices.Backward(pinTables(edited)) {
		if i >= len(s.Pins) || !slices.Contains(pins, s.Pins[i]) {
			edited = slices.Concat(edited[:table.start], edited[table.end:])
		}
	}
	for _, pin := range pins {
		if !slices.Contains(s.Pins, pin) {
			edited = slices.Concat(edited, []byte(pin.encode()))
		}
	}
	s.Pins = pins
	// TOML has other ways to write a list of tables, and those are not edited in place.
	if got, faults := read(edited); len(faults) > 0 || !got.equal(s) {
		edited = newRules(s).Encode()
	}
	_, err = Parse(edited)
	return edited, err
}

type span struct{ start, end int }

// pinTables finds each [[pin]], from the end of the text before it to the end of its last line.
func pinTables(data []byte) (tables []span) {
	var parser unstable.Parser
	inPin := false
	for parser.Reset(data); parser.NextExpression(); {
		expression := parser.Expression()
		keys := expression.Key()
		keys.Next()
		if expression.Kind != unstable.KeyValue {
			if inPin = string(keys.Node().Data) == "pin"; inPin {
				line := bytes.LastIndexByte(data[:keys.Node().Raw.Offset], '\n') + 1
				tables = append(tables, span{lineEnd(data, len(bytes.TrimRightFunc(data[:line], unicode.IsSpace))), len(data)})
			}
		} else if inPin {
			tables[len(tables)-1].end = lineEnd(data, int(expression.Raw.Offset+expression.Raw.Length))
		}
	}
	return tables
}

// lineEnd returns the offset after the line that holds at.
func lineEnd(data []byte, at int) int {
	if newline := bytes.IndexByte(data[at:], '\n'); newline >= 0 {
		return at + newline + 1
	}
	return len(data)
}
