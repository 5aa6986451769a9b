package brainyard

// A Batch is commands of one action that stand together in a reply. Row n is a command for Agents[n].
//
// Its methods give an argument of every row, with the zero value where that is absent or of another kind.
// They allocate once for a reply at most. The slices last until the handler returns; do not change them.
type Batch struct {
	Action     string
	Agents     []uint64
	CommandIDs []uint64 // Nil unless the brains await Results.

	table *commandTable
	from  int
}

// Numbers gives an argument that is a number.
func (b Batch) Numbers(key string) []float64 { return b.Points(key, 0) }

// Points gives an argument that is a list of numbers, or a map of x, y and z, as width numbers for each row.
func (b Batch) Points(key string, width int) []float64 {
	if a := b.table.find(key); a != nil && a.numbers != nil && a.width == width {
		return rowsOf(b, a.numbers, width)
	}
	return converted(b, view{"numbers", key, width}, toFloat)
}

// IDs gives an argument that is an agent's or entity's id.
func (b Batch) IDs(key string) []uint64 {
	if a := b.table.find(key); a != nil && a.list == columnFixedIds {
		return rowsOf(b, a.wholes, 0)
	}
	return converted(b, view{"ids", key, 0}, toID)
}

// Texts gives an argument that is a string.
func (b Batch) Texts(key string) []string { return converted(b, view{"texts", key, 0}, as[string]) }

// Bools gives an argument that is a boolean.
func (b Batch) Bools(key string) []bool { return converted(b, view{"bools", key, 0}, as[bool]) }

// Values gives an argument of any kind, as Vars would hold it. It may allocate for each row.
func (b Batch) Values(key string) []any { return converted(b, view{"values", key, 0}, as[any]) }

// as gives the zero value for one of another type.
func as[T any](value any) T {
	typed, _ := value.(T)
	return typed
}

func coordinate(point any, axis int) any {
	if list, _ := point.([]any); axis < len(list) {
		return list[axis]
	}
	if named, _ := point.(map[string]any); axis < len(axes) {
		return named[axes[axis]]
	}
	return nil
}

func rowsOf[T any](b Batch, items []T, width int) []T {
	stride := orDefault(width, 1)
	end := (b.from + len(b.Agents)) * stride
	return items[b.from*stride : end : end]
}

// A view is an argument as one of Batch's methods gives it.
type view struct {
	kind, key string
	width     int
}

// converted converts the whole table's argument, once for all of its batches.
func converted[T any](b Batch, v view, convert func(any) T) []T {
	items, known := b.table.views[v].([]T)
	if !known {
		stride := orDefault(v.width, 1)
		items = make([]T, len(b.table.agents)*stride)
		if a := b.table.find(v.key); a != nil && !a.copyPlainly(items, v.width) {
			for at := range items {
				value := a.value(at / stride)
				if v.width > 0 {
					value = coordinate(value, at%stride)
				}
				items[at] = convert(value)
			}
		}
		if b.table.views == nil {
			b.table.views = map[view]any{}
		}
		b.table.views[v] = items
	}
	return rowsOf(b, items, v.width)
}

// copyPlainly does the conversions for which making each row's value would allocate. It says whether this is one.
func (a *argument) copyPlainly(into any, width int) bool {
	switch items := into.(type) {
	case []uint64:
		for at := 0; a.width == 0 && at < len(a.numbers); at++ {
			if n := a.numbers[at]; n > 0 && isWhole(n) {
				items[at] = uint64(n)
			}
		}
		return a.numbers != nil
	case []float64:
		for at := range items {
			if a.list == columnFixedIds && width == 0 {
				items[at] = float64(a.wholes[at])
			} else if width > 0 && at%width < a.width {
				items[at] = a.numbers[at/width*a.width+at%width]
			}
		}
		return a.list != columnValues
	}
	return false
}
