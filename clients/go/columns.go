package brainyard

import (
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
)

// A Column names one of the game's slices, which has a row for each id of a bulk call. That call copies it.
type Column struct {
	pack  func() (packed, error)
	unset []bool
	xyz   bool
}

// Columns holds a Column for each key.
type Columns map[string]Column

// Integer is any type of integer.
type Integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// Number is any type of integer or float.
type Number interface{ Integer | ~float32 | ~float64 }

// Numbers has a number in each row. Integers must be below 2^53; IDs takes larger ones.
func Numbers[T Number](numbers []T) Column {
	return Column{pack: func() (packed, error) { return packNumbers(numbers, 0) }}
}

// Points has a list of 2 or 3 numbers in each row, from coordinates laid out as x, y, z, x, y, z...
func Points[T Number](width int, coordinates []T) Column {
	return Column{pack: func() (packed, error) {
		if width != 2 && width != 3 {
			return packed{}, fmt.Errorf("has a width of %d, not 2 or 3", width)
		}
		return packNumbers(coordinates, width)
	}}
}

// PointMaps is Points, with each row as the map {x, y} or {x, y, z}.
func PointMaps[T Number](width int, coordinates []T) Column {
	column := Points(width, coordinates)
	column.xyz = true
	return column
}

// IDs has an unsigned 64-bit integer in each row.
func IDs[T ~uint64](ids []T) Column {
	return Column{pack: func() (packed, error) { return packIDs(ids), nil }}
}

// Bools has a boolean in each row.
func Bools(flags []bool) Column {
	return Column{pack: func() (packed, error) {
		data := make([]byte, len(flags))
		for at, flag := range flags {
			data[at] = byte(bit(flag))
		}
		return packed{list: columnBooleans, size: 1, data: data}, nil
	}}
}

// Texts has the string dictionary[indexes[row]] in each row.
func Texts[T Integer](dictionary []string, indexes []T) Column {
	return Column{pack: func() (packed, error) {
		for _, index := range indexes {
			if uint64(index) >= uint64(len(dictionary)) {
				return packed{}, fmt.Errorf("has the index %d, but %d texts", index, len(dictionary))
			}
		}
		if checkText(dictionary...) != nil {
			return packed{}, fmt.Errorf("has a text that is not valid UTF-8")
		}
		column := packVarints(columnTextIndexes, indexes)
		column.texts = append([]string(nil), dictionary...)
		return column, nil
	}}
}

// Unset gives the column with null in the rows where unset is true.
func (c Column) Unset(unset []bool) Column {
	c.unset = unset
	return c
}

// packed is a copy of a column as it goes on the wire. All items have one size, so rows are easy to drop.
type packed struct {
	key   string
	list  int // The field of Column that takes the data.
	size  int
	data  []byte
	width int
	xyz   bool
	texts []string
	unset []bool
}

func (c Column) packRows(key string, rows int) (packed, error) {
	if c.pack == nil {
		return packed{}, fmt.Errorf("brainyard: the column %q is the zero Column", key)
	}
	p, err := c.pack()
	if wanted := rows * orDefault(p.width, 1); err == nil && len(p.data) != wanted*p.size {
		err = fmt.Errorf("has %d items, but %d ids need %d", len(p.data)/p.size, rows, wanted)
	} else if err == nil && c.unset != nil && len(c.unset) != rows {
		err = fmt.Errorf("has %d unset flags for %d ids", len(c.unset), rows)
	}
	if err != nil {
		return p, fmt.Errorf("brainyard: the column %q %w", key, err)
	}
	p.key, p.xyz, p.unset = key, c.xyz, append([]bool(nil), c.unset...)
	return p, checkText(key)
}

func packNumbers[T Number](numbers []T, width int) (packed, error) {
	switch reflect.TypeOf(T(0)).Kind() {
	case reflect.Float32:
		return packed{list: columnFloats, size: 4, data: littleEndianCopy(numbers), width: width}, nil
	case reflect.Float64:
		return packed{list: columnNumbers, size: 8, data: littleEndianCopy(numbers), width: width}, nil
	}
	data := make([]byte, 8*len(numbers))
	for at, n := range numbers {
		if math.Abs(float64(n)) >= exactWholes {
			return packed{}, fmt.Errorf("has the integer %v, which is not below 2^53", n)
		}
		binary.LittleEndian.PutUint64(data[8*at:], math.Float64bits(float64(n)))
	}
	return packed{list: columnNumbers, size: 8, data: data, width: width}, nil
}

func packIDs[T ~uint64](ids []T) packed {
	return packed{list: columnFixedIds, size: 8, data: littleEndianCopy(ids)}
}

// packVarints pads each varint to the size of the longest.
func packVarints[T Integer](list int, wholes []T) packed {
	var all uint64
	for _, whole := range wholes {
		all |= uint64(whole)
	}
	size := len(binary.AppendUvarint(nil, all))
	data := make([]byte, size*len(wholes))
	for place := 0; place < size; place++ {
		more, shift := byte(bit(place < size-1)<<7), 7*uint(place)&63
		for row, whole := range wholes {
			data[row*size+place] = byte(uint64(whole)>>shift)&127 | more
		}
	}
	return packed{list: list, size: size, data: data}
}

func keepRows[T any](items []T, stride int, rows []int) []T {
	for to, from := range rows {
		copy(items[to*stride:], items[from*stride:][:stride])
	}
	return items[:len(rows)*stride]
}

// keep drops all but these rows, which are in rising order.
func (p *packed) keep(rows []int) {
	p.data = keepRows(p.data, p.size*orDefault(p.width, 1), rows)
	if p.unset != nil {
		p.unset = keepRows(p.unset, 1, rows)
	}
}

func (c *changes) column(p *packed) {
	c.name(columnKey, p.key)
	c.uint(columnWidth, uint64(p.width))
	if p.xyz {
		c.uint(columnXyz, 1)
	}
	for _, text := range p.texts {
		c.text(columnTexts, text)
	}
	var unset writer
	for row, isUnset := range p.unset {
		if isUnset {
			unset.varint(uint64(row))
		}
	}
	if unset.data != nil {
		c.bytes(columnUnset, unset.data)
	}
	c.array(p.list, p.data)
}
