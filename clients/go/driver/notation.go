package main

import (
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"

	"brainyard"
)

type words []string

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (w *words) next() (word string) {
	word, *w = (*w)[0], (*w)[1:]
	return word
}

func (w *words) id() uint64     { return must(strconv.ParseUint(w.next(), 10, 64)) }
func (w *words) float() float64 { return must(strconv.ParseFloat(w.next(), 64)) }

func (w *words) value() any {
	word := w.next()
	switch rest := word[1:]; word[0] {
	case 't', 'f':
		return word == "t"
	case 'i':
		if n, err := strconv.ParseInt(rest, 10, 64); err == nil {
			return n
		}
		return must(strconv.ParseUint(rest, 10, 64))
	case 'd':
		return must(strconv.ParseFloat(rest, 64))
	case 's':
		return string(must(hex.DecodeString(rest)))
	case 'l':
		list := make([]any, must(strconv.Atoi(rest)))
		for at := range list {
			list[at] = w.value()
		}
		return list
	case 'm':
		table := brainyard.Vars{}
		for left := must(strconv.Atoi(rest)); left > 0; left-- {
			key := fmt.Sprint(w.value())
			table[key] = w.value()
		}
		return table
	}
	return nil
}

func listOf[T any](w *words) (list []T) {
	for _, item := range w.value().([]any) {
		list = append(list, item.(T))
	}
	return list
}

func numbersOf[T brainyard.Number](w *words) (list []T) {
	for _, item := range w.value().([]any) {
		switch n := item.(type) {
		case int64:
			list = append(list, T(n))
		case uint64:
			list = append(list, T(n))
		case float64:
			list = append(list, T(n))
		}
	}
	return list
}

func (w *words) ids() []uint64 { return numbersOf[uint64](w) }

func (w *words) column() brainyard.Column {
	switch kind := w.next(); kind {
	case "unset":
		unset := listOf[bool](w)
		return w.column().Unset(unset)
	case "numbers":
		return brainyard.Numbers(numbersOf[float64](w))
	case "floats":
		return brainyard.Numbers(numbersOf[float32](w))
	case "points":
		return brainyard.Points(int(w.id()), numbersOf[float32](w))
	case "point_maps":
		return brainyard.PointMaps(int(w.id()), numbersOf[float64](w))
	case "ids":
		return brainyard.IDs(w.ids())
	case "bools":
		return brainyard.Bools(listOf[bool](w))
	}
	return brainyard.Texts(listOf[string](w), numbersOf[int](w))
}

func (w *words) columns() brainyard.Columns {
	columns := brainyard.Columns{}
	for len(*w) > 0 {
		key := w.next()
		columns[key] = w.column()
	}
	return columns
}

func anys[T any](items []T) (list []any) {
	for _, item := range items {
		list = append(list, item)
	}
	return list
}

func show(value any) string {
	switch v := value.(type) {
	case bool:
		return strconv.FormatBool(v)[:1]
	case int64, uint64:
		return fmt.Sprintf("i%d", v)
	case float64:
		return fmt.Sprintf("d%v", v)
	case string:
		return fmt.Sprintf("s%x", v)
	case []any:
		parts := []string{fmt.Sprintf("l%d", len(v))}
		for _, item := range v {
			parts = append(parts, show(item))
		}
		return strings.Join(parts, " ")
	case brainyard.Vars:
		return show(map[string]any(v))
	case map[string]any:
		parts := []string{fmt.Sprintf("m%d", len(v))}
		for key, item := range v {
			parts = append(parts, show(key), show(item))
		}
		return strings.Join(parts, " ")
	}
	return "n"
}
