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
