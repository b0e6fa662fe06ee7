package text

import (
	"bytes"
	"encoding/binary"
	"unicode/utf8"
)

// A View is a file read in one encoding, for finding ASCII in it. Unlike Decode it reads on past damage,
// and each of its bytes has a known place in the file.
type View struct {
	// Bytes has one byte for each code unit. In UTF-16, all units that are not ASCII look alike.
	Bytes    []byte
	Encoding Encoding
	// start is where the first unit is in the file, and width the size of each.
	start, width int
}

// Views reads data in each encoding that a part of it may have, the file's own first. There can be several,
// because a shell's >> appends in its own encoding, whatever the file began with.
func Views(data []byte) []View {
	const powerShellNewline = "\r\x00\n\x00"
	plain := View{Bytes: data, width: 1}
	switch {
	case IsUTF16(data):
		return []View{viewUTF16(data, 0, declared(data)), plain}
	case bytes.IndexByte(data, 0) >= 0 && bytes.Contains(data, []byte(powerShellNewline)):
		return []View{plain, viewUTF16(data, 0, UTF16LE), viewUTF16(data, 1, UTF16LE)}
	}
	return []View{plain}
}

func viewUTF16(data []byte, start int, e Encoding) View {
	var order binary.ByteOrder = binary.LittleEndian
	if e == UTF16BE {
		order = binary.BigEndian
	}
	v := View{Bytes: make([]byte, (len(data)-start)/2), Encoding: e, start: start, width: 2}
	for i := range v.Bytes {
		v.Bytes[i] = byte(min(order.Uint16(data[v.Offset(i):]), utf8.RuneSelf))
	}
	// The first half of a little-endian unit already gives an ASCII character away.
	if e == UTF16LE && v.Offset(len(v.Bytes)) < len(data) {
		v.Bytes = append(v.Bytes, min(data[len(data)-1], utf8.RuneSelf))
	}
	return v
}

// Offset returns where Bytes[i] is in the file.
func (v View) Offset(i int) int { return v.start + i*v.width }

// Index is the inverse of Offset.
func (v View) Index(offset int) int { return (offset - v.start) / v.width }
