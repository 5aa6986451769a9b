package brainyard

import (
	"encoding/binary"
	"math"
)

// A reply's commands are kept as tables, in whichever form the server sent them.

// Up to this, every whole number is exact as a float64.
const exactWholes = 1 << 53

var axes = [...]string{"x", "y", "z"}

// An argument is a column of a commandTable.
type argument struct {
	key     string
	list    int // The field of Column that its items came in.
	width   int
	xyz     bool
	numbers []float64
	wholes  []uint64 // Ids, booleans, or indexes into values.
	values  []any    // For each row, or the dictionary of texts.
}

// A commandTable has commands with one action and the same argument names, or else cancellations.
type commandTable struct {
	action      string
	cancels     bool
	agents, ids []uint64
	arguments   []argument
	views       map[view]any
}

// A run is rows of a table that are next in the reply's order.
type run struct {
	table    *commandTable
	from, to int
}

func isWhole(n float64) bool {
	return n == math.Trunc(n) && math.Abs(n) <= exactWholes && (n != 0 || !math.Signbit(n))
}

func fromNumber(n float64) any {
	if isWhole(n) {
		return int64(n)
	}
	return n
}

func (a *argument) value(row int) any {
	switch {
	case a.list == columnValues:
		return a.values[row]
	case a.list == columnTextIndexes:
		return a.values[a.wholes[row]]
	case a.list == columnBooleans:
		return a.wholes[row] != 0
	case a.list == columnFixedIds && a.wholes[row] > math.MaxInt64:
		return a.wholes[row]
	case a.list == columnFixedIds:
		return int64(a.wholes[row])
	case a.width == 0:
		return fromNumber(a.numbers[row])
	case a.xyz:
		point := make(map[string]any, a.width)
		for axis, name := range axes[:a.width] {
			point[name] = fromNumber(a.numbers[row*a.width+axis])
		}
		return point
	}
	list := make([]any, a.width)
	for at := range list {
		list[at] = fromNumber(a.numbers[row*a.width+at])
	}
	return list
}

func (t *commandTable) find(key string) *argument {
	for at := range t.arguments {
		if t.arguments[at].key == key {
			return &t.arguments[at]
		}
	}
	return nil
}

func (t *commandTable) id(row int) uint64 {
	if t.ids == nil {
		return 0
	}
	return t.ids[row]
}

func (t *commandTable) command(row int) Command {
	command := Command{Agent: t.agents[row], Action: t.action, ID: t.id(row)}
	if len(t.arguments) > 0 {
		command.Args = make(Vars, len(t.arguments))
	}
	for at := range t.arguments {
		command.Args[t.arguments[at].key] = t.arguments[at].value(row)
	}
	return command
}

func (r run) batch() Batch {
	b := Batch{Action: r.table.action, Agents: r.table.agents[r.from:r.to:r.to], table: r.table, from: r.from}
	if r.table.ids != nil {
		b.CommandIDs = rowsOf(b, r.table.ids, 0)
	}
	return b
}

// A columnReader reads the columns of one frame.
type columnReader struct {
	reader // For reporting damage.
	names  []string
	memory *replyMemory
}

// commandLists is the lists of a Commands message.
type commandLists struct {
	columnReader
	agents, actions, ids, counts, keys []uint64
	values                             []any
	tables                             []reader
	runs                               []uint64
}

func (c *columnReader) require(holds bool) bool {
	if !holds {
		c.fail()
	}
	return !*c.damaged
}

func (c *columnReader) name(index uint64) string {
	if !c.require(index < uint64(len(c.names))) {
		return ""
	}
	return c.names[index]
}

// appendTables reads the bulk form.
func (c *commandLists) appendTables(runs []run) []run {
	taken := make([]run, len(c.tables))
	for at, r := range c.tables {
		taken[at].table = c.readTable(r)
	}
	for pairs := c.runs; len(pairs) > 0 && c.require(len(pairs) > 1 && pairs[0] < uint64(len(taken))); pairs = pairs[2:] {
		last := &taken[pairs[0]]
		if c.require(pairs[1] <= uint64(len(last.table.agents)-last.to)) && pairs[1] > 0 {
			last.from, last.to = last.to, last.to+int(pairs[1])
			runs = append(runs, *last)
		}
	}
	return runs
}

func (c *commandLists) readTable(r reader) *commandTable {
	t := &commandTable{cancels: true}
	for r.next() {
		switch r.field {
		case commandTableAction:
			t.action, t.cancels = c.name(r.number), r.number == 0
		case commandTableAgents:
			t.agents = c.memory.appendIDs(t.agents, r.content)
		case commandTableIds:
			t.ids = r.appendNumbers(t.ids)
		case commandTableArguments:
			t.arguments = append(t.arguments, c.readArgument(r.message()))
		}
	}
	rows := len(t.agents)
	c.require(t.ids == nil || len(t.ids) == rows)
	for _, a := range t.arguments {
		items := len(a.numbers) + len(a.wholes)
		if a.list == columnValues {
			items = len(a.values)
		}
		c.require(rows == 0 || items == rows*orDefault(a.width, 1) && (a.width == 0 || a.numbers != nil))
	}
	return t
}

func (c *columnReader) readArgument(r reader) (a argument) {
	a.key = c.name(0)
	for r.next() {
		switch r.field {
		case columnKey:
			a.key = c.name(r.number)
		case columnWidth:
			a.width = int(uint32(r.number))
		case columnXyz:
			a.xyz = r.number != 0
		case columnTexts:
			a.values = append(a.values, r.text())
		case columnValues:
			a.list, a.values = r.field, append(a.values, readValue(r.message(), deepestReceived))
		case columnBooleans, columnTextIndexes:
			a.list, a.wholes = r.field, r.appendNumbers(a.wholes)
		case columnFixedIds:
			a.list, a.wholes = r.field, c.memory.appendIDs(a.wholes, r.content)
		case columnFloats, columnNumbers:
			a.list, a.numbers = r.field, c.memory.appendFloats(a.numbers, r.content, r.field == columnFloats)
		}
	}
	isText := a.list == columnTextIndexes
	for at := 0; isText && at < len(a.wholes); at++ {
		c.require(a.wholes[at] < uint64(len(a.values)))
	}
	c.require((!a.xyz || a.width <= len(axes)) && (a.numbers == nil || a.list == columnFloats || a.list == columnNumbers))
	c.require(a.wholes == nil || a.numbers == nil)
	return a
}

func (m *replyMemory) appendIDs(ids []uint64, data []byte) []uint64 {
	ids, added := m.ids.extend(ids, len(data)/8)
	for at := range added {
		added[at] = binary.LittleEndian.Uint64(data[8*at:])
	}
	return ids
}

func (m *replyMemory) appendFloats(numbers []float64, data []byte, areSingle bool) []float64 {
	if areSingle {
		numbers, added := m.numbers.extend(numbers, len(data)/4)
		for at := range added {
			added[at] = float64(math.Float32frombits(binary.LittleEndian.Uint32(data[4*at:])))
		}
		return numbers
	}
	numbers, added := m.numbers.extend(numbers, len(data)/8)
	for at := range added {
		added[at] = math.Float64frombits(binary.LittleEndian.Uint64(data[8*at:]))
	}
	return numbers
}

// appendListed sorts the commands of a server without the bulk form into tables.
func (c *commandLists) appendListed(runs []run) []run {
	size := len(c.agents)
	c.require(len(c.actions) == size && len(c.keys) == len(c.values))
	if c.ids == nil {
		c.ids = make([]uint64, size)
	}
	if c.counts == nil {
		c.counts = make([]uint64, size)
	}
	latest := map[uint64]*commandTable{} // For each action.
	for at, agent := range c.agents {
		if !c.require(len(c.ids) == size && len(c.counts) == size && c.counts[at] <= uint64(len(c.keys))) {
			break
		}
		action, id, keys := c.actions[at], c.ids[at], c.keys[:c.counts[at]]
		t := latest[action]
		if t == nil || (t.ids != nil) != (id != 0) || !c.hasKeys(t, keys) {
			t = &commandTable{action: c.name(action), cancels: action == 0}
			for _, key := range keys {
				t.arguments = append(t.arguments, argument{key: c.name(key), list: columnValues})
			}
			latest[action] = t
		}
		if t.agents = append(t.agents, agent); id != 0 {
			t.ids = append(t.ids, id)
		}
		for place := range keys {
			t.arguments[place].values = append(t.arguments[place].values, c.values[place])
		}
		c.keys, c.values = c.keys[len(keys):], c.values[len(keys):]
		if len(runs) == 0 || runs[len(runs)-1].table != t {
			runs = append(runs, run{table: t, from: len(t.agents) - 1})
		}
		runs[len(runs)-1].to = len(t.agents)
	}
	return runs
}

func (c *commandLists) hasKeys(t *commandTable, keys []uint64) bool {
	same := len(keys) == len(t.arguments)
	for at := 0; same && at < len(keys); at++ {
		same = c.name(keys[at]) == t.arguments[at].key
	}
	return same
}
