package brainyard

import (
	"fmt"
	"math"
	"reflect"
	"sort"
	"strconv"
	"unicode/utf8"
)

// Vars holds named values: an agent's variables, or a command's arguments.
//
// The server's values arrive as nil, bool, int64, uint64 (only above the int64s), float64, string,
// []any and map[string]any. A whole number is always an integer, so read numbers with the methods.
// Each gives its zero value for a key that is absent or of another kind.
type Vars map[string]any

// Float gives any number.
func (v Vars) Float(key string) float64 { return toFloat(v[key]) }

func toFloat(value any) float64 {
	switch n := value.(type) {
	case int64:
		return float64(n)
	case uint64:
		return float64(n)
	case float64:
		return n
	}
	return 0
}

// Int gives an integer.
func (v Vars) Int(key string) int64 { return as[int64](v[key]) }

// ID gives an agent's or entity's id.
func (v Vars) ID(key string) uint64 { return toID(v[key]) }

func toID(value any) uint64 {
	if n, ok := value.(int64); ok && n >= 0 {
		return uint64(n)
	}
	return as[uint64](value)
}

// Text gives a string.
func (v Vars) Text(key string) string { return as[string](v[key]) }

// Bool gives a boolean.
func (v Vars) Bool(key string) bool { return as[bool](v[key]) }

const (
	deepestSent     = 32
	deepestReceived = 1000
)

// A kind is the field of Column in which such values travel.
type kind uint8

const (
	kindFloat   kind = columnNumbers
	kindInt     kind = columnIntegers
	kindBool    kind = columnBooleans
	kindEncoded kind = columnValues
)

// A cell is a checked copy of a value, which == compares by content.
type cell struct {
	kind    kind
	bits    uint64 // As on the wire.
	encoded string // A Value message.
}

var null = cell{kind: kindEncoded}

func floatCell(n float64) cell { return cell{kind: kindFloat, bits: math.Float64bits(n)} }
func intCell(n int64) cell     { return cell{kind: kindInt, bits: zigzag(n)} }
func boolCell(flag bool) cell  { return cell{kind: kindBool, bits: bit(flag)} }

func toCell(value any) (cell, error) {
	v := reflect.ValueOf(value)
	switch {
	case v.CanFloat():
		return floatCell(v.Float()), nil
	case v.CanInt():
		return intCell(v.Int()), nil
	case v.CanUint() && v.Uint() <= math.MaxInt64:
		return intCell(int64(v.Uint())), nil
	case v.Kind() == reflect.Bool:
		return boolCell(v.Bool()), nil
	}
	var w writer
	err := w.valueFields(v, deepestSent)
	return cell{kind: kindEncoded, encoded: string(w.data)}, err
}

func (w *writer) cell(field int, c cell) {
	start := w.begin(field)
	switch c.kind {
	case kindBool:
		w.uint(valueBoolean, c.bits)
	case kindInt:
		w.uint(valueInteger, c.bits)
	case kindFloat:
		w.double(valueNumber, math.Float64frombits(c.bits))
	default:
		w.data = append(w.data, c.encoded...)
	}
	w.end(start)
}

func checkText(texts ...string) error {
	for _, text := range texts {
		if !utf8.ValidString(text) {
			return fmt.Errorf("brainyard: %.40q is not valid UTF-8", text)
		}
	}
	return nil
}

func (w *writer) value(field int, v reflect.Value, depth int) error {
	start := w.begin(field)
	err := w.valueFields(v, depth)
	w.end(start)
	return err
}

func (w *writer) valueFields(v reflect.Value, depth int) error {
	v = concrete(v)
	switch shape := v.Kind(); {
	case shape == reflect.Invalid:
	case shape == reflect.Bool:
		w.uint(valueBoolean, bit(v.Bool()))
	case v.CanInt():
		w.uint(valueInteger, zigzag(v.Int()))
	case v.CanUint():
		w.uint(valueUnsignedInteger, v.Uint())
	case v.CanFloat():
		w.double(valueNumber, v.Float())
	case shape == reflect.String:
		w.text(valueText, v.String())
		return checkText(v.String())
	case shape != reflect.Slice && shape != reflect.Array && shape != reflect.Map:
		return fmt.Errorf("brainyard: cannot send a %s", v.Type())
	case depth == 0:
		return fmt.Errorf("brainyard: a value may be nested %d deep at most", deepestSent)
	case shape == reflect.Map:
		return w.mapValue(v, depth-1)
	default:
		return w.listValue(v, depth-1)
	}
	return nil
}

func concrete(v reflect.Value) reflect.Value {
	if v.Kind() == reflect.Interface {
		return v.Elem()
	}
	return v
}

func (w *writer) listValue(list reflect.Value, depth int) error {
	defer w.end(w.begin(valueList))
	for index := 0; index < list.Len(); index++ {
		if err := w.value(valueListItems, list.Index(index), depth); err != nil {
			return err
		}
	}
	return nil
}

// mapValue sorts the keys, so that equal maps give equal bytes. The server reads "12" as 12.
func (w *writer) mapValue(table reflect.Value, depth int) error {
	type entry struct {
		key   string
		value reflect.Value
	}
	entries := make([]entry, 0, table.Len())
	for each := table.MapRange(); each.Next(); {
		switch key := concrete(each.Key()); {
		case key.Kind() == reflect.String:
			entries = append(entries, entry{key.String(), each.Value()})
		case key.CanInt():
			entries = append(entries, entry{strconv.FormatInt(key.Int(), 10), each.Value()})
		case key.CanUint():
			entries = append(entries, entry{strconv.FormatUint(key.Uint(), 10), each.Value()})
		default:
			return fmt.Errorf("brainyard: the keys of a %s must be strings or integers", table.Type())
		}
	}
	sort.Slice(entries, func(a, b int) bool { return entries[a].key < entries[b].key })
	defer w.end(w.begin(valueMap))
	for _, one := range entries {
		if err := w.value(valueMapKeys, reflect.ValueOf(one.key), depth); err != nil {
			return err
		}
		if err := w.value(valueMapValues, one.value, depth); err != nil {
			return err
		}
	}
	return nil
}

func readValue(r reader, depth int) (value any) {
	if depth == 0 {
		r.fail()
	}
	for r.next() {
		switch r.field {
		case valueBoolean:
			value = r.number != 0
		case valueInteger:
			value = unzigzag(r.number)
		case valueUnsignedInteger:
			value = r.number
		case valueNumber:
			value = r.double()
		case valueText:
			value = r.text()
		case valueList:
			value = readValues(r.message(), valueListItems, depth-1)
		case valueMap:
			value = readMap(r.message(), depth-1)
		}
	}
	return value
}

func readValues(r reader, field, depth int) []any {
	values := []any{}
	for r.next() {
		if r.field == field {
			values = append(values, readValue(r.message(), depth))
		}
	}
	return values
}

func readMap(r reader, depth int) map[string]any {
	keys, values := readValues(r, valueMapKeys, depth), readValues(r, valueMapValues, depth)
	if len(keys) != len(values) {
		r.fail()
		return nil
	}
	table := make(map[string]any, len(keys))
	for index, key := range keys {
		text, ok := key.(string)
		if !ok {
			text = fmt.Sprint(key)
		}
		table[text] = values[index]
	}
	return table
}
