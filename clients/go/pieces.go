package brainyard

import "bytes"

// Below this, a copy costs less than a piece.
const leastPiece = 4096

// pieces are the bytes of a message, in order. They do not change.
type pieces [][]byte

func (p pieces) size() (size int) {
	for _, piece := range p {
		size += len(piece)
	}
	return size
}

func (p pieces) join() []byte { return bytes.Join(p, nil) }

// A splicer is a writer that takes large arrays as they are, so that a bulk call's copy is their only one.
type splicer struct {
	writer
	arrays pieces
	places []int // Where each belongs in data.
}

// array is bytes for data that will not change. Only spliced may write the messages around it.
func (s *splicer) array(field int, data []byte) {
	if len(data) < leastPiece {
		s.bytes(field, data)
		return
	}
	s.header(field, len(data))
	s.arrays, s.places = append(s.arrays, data), append(s.places, len(s.data))
}

// spliced writes a message of under 256 MiB. Its length is padded to four bytes, so that nothing has to move.
func (s *splicer) spliced(field int, writeFields func()) {
	s.tag(field, wireBytes)
	s.data = append(s.data, 128, 128, 128, 0)
	start, first := len(s.data), len(s.arrays)
	writeFields()
	size := len(s.data) - start + s.arrays[first:].size()
	for at := start - 4; at < start; at, size = at+1, size>>7 {
		s.data[at] |= byte(size & 127)
	}
}

// finish gives the head and then the message, and keeps no hold on data.
func (s *splicer) finish(head []byte) (all pieces) {
	whole, from := pieces{head, s.data}.join(), 0
	for at, place := range s.places {
		all, from = append(all, whole[from:len(head)+place], s.arrays[at]), len(head)+place
	}
	return append(all, whole[from:])
}
