package brainyard

import (
	"encoding/binary"
	"fmt"
	"sort"
)

// The most that one bulk call may hold. With more, its tick could pass a server's default frame_bytes, which is final.
const mostCallBytes = 48 << 20

// SetMany is Overwrite for each agent and column, at a fraction of the cost. The agents may be in any order.
func (w *World) SetMany(agents []uint64, columns Columns) error {
	return w.notes.agents.setMany(changesColumns, agents, columns)
}

// SetEntities is SetMany for entities.
func (w *World) SetEntities(entities []uint64, columns Columns) error {
	return w.notes.entities.setMany(changesEntities, entities, columns)
}

// EmitMany sends an event to each agent. Its data is a map of the agent's row, or nil with no columns.
func (w *World) EmitMany(name string, agents []uint64, columns Columns) error {
	b, err := newBlock(changesEventBlocks, agents, columns)
	if err == nil {
		err = checkText(name)
	}
	if err != nil || len(agents) == 0 {
		return err
	}
	if w.notes.events+len(agents) > w.session.options.MaxEvents {
		return ErrTooManyEvents
	}
	b.name = name
	w.notes.events += len(agents)
	w.notes.sendBlock(b)
	return nil
}

// ResultMany is Result for each row. The columns hold each row's first value, its second, and so on.
func (w *World) ResultMany(agents, ids []uint64, successes []bool, values ...Column) error {
	commands := Column{pack: func() (packed, error) { return packVarints(resultBlockIds, ids), nil }}
	b, err := newBlock(changesResultBlocks, agents, Columns{"ids": commands, "successes": Bools(successes)})
	for at := 0; err == nil && at < len(values); at++ {
		err = b.add(fmt.Sprint("value ", at+1), values[at])
	}
	if err == nil && len(agents) > 0 {
		w.notes.sendBlock(b)
	}
	return err
}

// A block is one bulk call that waits for the next tick. The first two columns of results are their ids and successes.
type block struct {
	field   int // Of Changes.
	name    string
	ids     packed
	columns []packed
	sets    string // Its keys, if it sets variables.
}

func newBlock(field int, ids []uint64, columns Columns) (*block, error) {
	if err := checkCallBytes(8 * len(ids)); err != nil {
		return nil, err
	}
	keys := make([]string, 0, len(columns))
	for key := range columns {
		keys = append(keys, key)
	}
	sort.Strings(keys)
	b := &block{field: field, ids: packIDs(ids)}
	if field == changesColumns || field == changesEntities {
		b.sets = fmt.Sprintf("%q", keys)
	}
	for _, key := range keys {
		if err := b.add(key, columns[key]); err != nil {
			return nil, err
		}
	}
	return b, nil
}

func (b *block) add(key string, column Column) error {
	p, err := column.packRows(key, b.rows())
	if err != nil {
		return err
	}
	b.columns = append(b.columns, p)
	bytes := len(b.ids.data)
	for _, one := range b.columns {
		bytes += len(one.data) + len(one.unset)
		for _, text := range one.texts {
			bytes += len(text)
		}
	}
	return checkCallBytes(bytes)
}

func checkCallBytes(bytes int) error {
	if bytes > mostCallBytes {
		return fmt.Errorf("brainyard: a bulk call may hold %d MiB; spread its rows over several ticks", mostCallBytes>>20)
	}
	return nil
}

func (b *block) rows() int { return len(b.ids.data) / 8 }

// keep asks about the last row first.
func (b *block) keep(wanted func(id uint64) bool) {
	rows := make([]int, b.rows())
	first := len(rows)
	for row := len(rows) - 1; row >= 0; row-- {
		if wanted(binary.LittleEndian.Uint64(b.ids.data[8*row:])) {
			first--
			rows[first] = row
		}
	}
	if first > 0 {
		b.ids.keep(rows[first:])
		for at := range b.columns {
			b.columns[at].keep(rows[first:])
		}
	}
}

func (b *block) write(c *changes) {
	if b.rows() > 0 {
		c.spliced(b.field, func() { b.writeFields(c) })
	}
}

func (b *block) writeFields(c *changes) {
	columns, field := b.columns, blockVars
	switch b.field {
	case changesEventBlocks:
		c.name(eventBlockName, b.name)
		c.array(eventBlockAgents, b.ids.data)
		field = eventBlockFields
	case changesResultBlocks:
		c.array(resultBlockAgents, b.ids.data)
		c.array(resultBlockIds, columns[0].data)
		c.array(resultBlockSuccesses, columns[1].data)
		columns, field = columns[2:], resultBlockValues
	default:
		c.array(blockFixedIds, b.ids.data)
	}
	for at := range columns {
		c.spliced(field, func() { c.column(&columns[at]) })
	}
}

// blocks has the bulk calls about agents, or about entities, in their order.
type blocks struct {
	all      []*block
	removed  map[uint64]int // How many blocks there were when each id was despawned or forgotten.
	load     int            // Rows and removals.
	mostRows int            // The most that have been left after dropping replaced rows.
}

func (bs *blocks) add(b *block) {
	bs.all = append(bs.all, b)
	bs.grow(b.rows())
}

func (bs *blocks) remove(id uint64) {
	if len(bs.all) > 0 {
		bs.removed[id] = len(bs.all)
		bs.grow(1)
	}
}

// grow keeps frames from piling up while no tick can go. A game whose ticks do go soon stops paying for that.
func (bs *blocks) grow(load int) {
	if bs.load += load; bs.load <= bs.mostRows*3/2+1024 {
		return
	}
	bs.dropRemoved()
	bs.dropReplaced()
	all := bs.all
	bs.all, bs.load = nil, 0
	for _, b := range all {
		if b.rows() > 0 {
			bs.all, bs.load = append(bs.all, b), bs.load+b.rows()
		}
	}
	if bs.load > bs.mostRows {
		bs.mostRows = bs.load
	}
}

func (bs *blocks) dropRemoved() {
	if len(bs.removed) == 0 {
		return
	}
	for at, b := range bs.all {
		b.keep(func(id uint64) bool { return bs.removed[id] <= at })
	}
	bs.removed = map[uint64]int{}
}

func (bs *blocks) dropReplaced() {
	later := map[string]map[uint64]bool{}
	for at := len(bs.all) - 1; at >= 0; at-- {
		if b := bs.all[at]; b.sets != "" {
			if later[b.sets] == nil {
				later[b.sets] = make(map[uint64]bool, b.rows())
			}
			seen := later[b.sets]
			b.keep(func(id uint64) bool {
				isNewest := !seen[id]
				seen[id] = true
				return isNewest
			})
		}
	}
}

// take writes the blocks that set variables. The others have their places among the results and events.
func (bs *blocks) take(c *changes) {
	bs.dropRemoved()
	for _, b := range bs.all {
		if b.sets != "" {
			b.write(c)
		}
	}
	bs.all, bs.load = nil, 0
}

// setMany forgets what Set gave these keys. So any such value that the tick has is newer, and goes after the blocks.
func (t *table) setMany(field int, ids []uint64, columns Columns) error {
	b, err := newBlock(field, ids, columns)
	if err != nil || len(ids) == 0 || len(columns) == 0 {
		return err
	}
	for key := range columns {
		if t.keys[key] == 0 {
			continue
		}
		for _, id := range ids {
			if h := t.holders[id]; h != nil && h.find(key) != nil {
				h.keepOnly(func(one slot) bool { return one.key != key })
			}
		}
	}
	t.blocks.add(b)
	return nil
}
