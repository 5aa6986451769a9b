package brainyard

import (
	"sync"
	"unsafe"
)

// A slab lends out stretches of one array, as its last user left them.
type slab[T any] []T

// extend gives the items with count more after them, and those new ones.
func (s *slab[T]) extend(items []T, count int) (all, added []T) {
	if items != nil { // A list in several parts, which no server sends.
		all = append(items, make([]T, count)...)
		return all, all[len(items):]
	}
	if cap(*s)-len(*s) < count {
		*s = make([]T, 0, 2*cap(*s)+count)
	}
	start := len(*s)
	*s = (*s)[:start+count]
	all = (*s)[start : start+count : start+count]
	return all, all
}

// replyMemory holds a reply's large lists until its handlers have run, and then those of a later reply.
type replyMemory struct {
	ids     slab[uint64]
	numbers slab[float64]
}

var spareMemory = sync.Pool{New: func() any { return new(replyMemory) }}

func (m *replyMemory) release() {
	m.ids, m.numbers = m.ids[:0], m.numbers[:0]
	spareMemory.Put(m)
}

var isLittleEndian = *(*byte)(unsafe.Pointer(&[1]uint16{1})) == 1

// littleEndianCopy gives the bytes of the numbers. A loop over them would take several times as long.
func littleEndianCopy[T Number](numbers []T) []byte {
	if len(numbers) == 0 {
		return nil
	}
	size := int(unsafe.Sizeof(numbers[0]))
	data := append([]byte(nil), unsafe.Slice((*byte)(unsafe.Pointer(&numbers[0])), size*len(numbers))...)
	for start := 0; !isLittleEndian && start < len(data); start += size {
		for low, high := start, start+size-1; low < high; low, high = low+1, high-1 {
			data[low], data[high] = data[high], data[low]
		}
	}
	return data
}
