package brainyard

import (
	"encoding/binary"
	"errors"
	"math"
)

// The Protobuf primitives.

const (
	wireVarint  = 0
	wireFixed64 = 1
	wireBytes   = 2
	wireFixed32 = 5
)

func zigzag(n int64) uint64   { return uint64(n<<1) ^ uint64(n>>63) }
func unzigzag(n uint64) int64 { return int64(n>>1) ^ -int64(n&1) }

func bit(flag bool) uint64 {
	if flag {
		return 1
	}
	return 0
}

type writer struct{ data []byte }

func (w *writer) varint(n uint64)         { w.data = binary.AppendUvarint(w.data, n) }
func (w *writer) fixed(bits uint64)       { w.data = binary.LittleEndian.AppendUint64(w.data, bits) }
func (w *writer) tag(field, wireType int) { w.varint(uint64(field<<3 | wireType)) }

func (w *writer) uint(field int, n uint64) {
	w.tag(field, wireVarint)
	w.varint(n)
}

func (w *writer) double(field int, n float64) {
	w.tag(field, wireFixed64)
	w.fixed(math.Float64bits(n))
}

// header starts a field whose size bytes follow.
func (w *writer) header(field, size int) {
	w.tag(field, wireBytes)
	w.varint(uint64(size))
}

func (w *writer) text(field int, text string) {
	w.header(field, len(text))
	w.data = append(w.data, text...)
}

func (w *writer) bytes(field int, data []byte) {
	w.header(field, len(data))
	w.data = append(w.data, data...)
}

// varints writes a packed list.
func (w *writer) varints(field int, numbers []uint64) {
	defer w.end(w.begin(field))
	for _, n := range numbers {
		w.varint(n)
	}
}

// begin starts a message, and gives what end needs to fill in its length.
func (w *writer) begin(field int) int {
	w.header(field, 0)
	return len(w.data)
}

func (w *writer) end(start int) {
	var length [binary.MaxVarintLen64]byte
	size := len(w.data) - start
	extra := binary.PutUvarint(length[:], uint64(size)) - 1
	if extra > 0 {
		w.data = append(w.data, length[:extra]...)
		copy(w.data[start+extra:], w.data[start:start+size])
	}
	copy(w.data[start-1:], length[:extra+1])
}

var errMalformed = errors.New("the server sent a malformed reply")

// A reader walks one message's fields. The readers of one frame share a flag for damage.
type reader struct {
	rest    []byte
	damaged *bool

	field    int
	wireType int
	number   uint64
	content  []byte
}

func (r *reader) fail() {
	*r.damaged, r.rest = true, nil
}

func (r *reader) varint() uint64 {
	n, size := binary.Uvarint(r.rest)
	if size <= 0 {
		r.fail()
		return 0
	}
	r.rest = r.rest[size:]
	return n
}

func (r *reader) take(size uint64) (taken []byte) {
	if size > uint64(len(r.rest)) {
		r.fail()
		return nil
	}
	taken, r.rest = r.rest[:size], r.rest[size:]
	return taken
}

func (r *reader) next() bool {
	if len(r.rest) == 0 {
		return false
	}
	tag := r.varint()
	r.field, r.wireType, r.number, r.content = int(tag>>3), int(tag&7), 0, nil
	switch r.wireType {
	case wireVarint:
		r.number = r.varint()
	case wireFixed64:
		if r.content = r.take(8); r.content != nil {
			r.number = binary.LittleEndian.Uint64(r.content)
		}
	case wireBytes:
		r.content = r.take(r.varint())
	case wireFixed32:
		r.content = r.take(4)
	default:
		r.fail()
	}
	return !*r.damaged
}

func (r reader) text() string    { return string(r.content) }
func (r reader) double() float64 { return math.Float64frombits(r.number) }
func (r reader) message() reader { return reader{rest: r.content, damaged: r.damaged} }

// appendNumbers reads a repeated field, packed or not.
func (r reader) appendNumbers(numbers []uint64) []uint64 {
	if r.wireType != wireBytes {
		return append(numbers, r.number)
	}
	if numbers == nil && len(r.content) > 0 {
		numbers = make([]uint64, 0, len(r.content))
	}
	for list := r.message(); len(list.rest) > 0; {
		numbers = append(numbers, list.varint())
	}
	return numbers
}

// fields has each field of a message, by its number. It allocates, so commands are not read this way.
type fields map[int][]reader

func fieldsOf(message reader) fields {
	found := fields{}
	for r := message.message(); r.next(); {
		found[r.field] = append(found[r.field], r)
	}
	return found
}

// last gives an empty field if the message has none.
func (f fields) last(field int) (r reader) {
	if all := f[field]; len(all) > 0 {
		r = all[len(all)-1]
	}
	return r
}
