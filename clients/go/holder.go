package brainyard

const (
	longestSearch = 16 // A holder with more keys gets an index.
	mostCleared   = 64 // Cleared keys remembered for one holder. Keys that come and go must not pile up.
)

type slot struct {
	key     string
	value   cell
	changed bool
}

// A holder is an agent, an entity, or the world's shared variables.
type holder struct {
	id    uint64
	slots []slot
	index map[string]int
	keys  map[string]int   // Its table's.
	items []func(*changes) // Its spawns and controls.

	place  int  // In its table's touched, from 1; 0 if it is not there.
	unborn bool // Spawned since the last tick, so the server has never heard of it.
	gone   bool
}

func (h *holder) find(key string) *slot {
	if h.index != nil {
		if at, ok := h.index[key]; ok {
			return &h.slots[at]
		}
		return nil
	}
	for at := range h.slots {
		if h.slots[at].key == key {
			return &h.slots[at]
		}
	}
	return nil
}

// set says whether there is something to send.
func (h *holder) set(key string, value cell, always bool) (bool, error) {
	if known := h.find(key); known != nil {
		if known.value == value && !always {
			return false, nil
		}
		known.value, known.changed = value, true
		return true, nil
	}
	if err := checkText(key); err != nil {
		return false, err
	}
	h.add(slot{key, value, true})
	return true, nil
}

func (h *holder) add(one slot) {
	h.slots = append(h.slots, one)
	h.keys[one.key]++
	if h.index != nil {
		h.index[one.key] = len(h.slots) - 1
	} else if len(h.slots) > longestSearch {
		h.index = map[string]int{}
		for at := range h.slots {
			h.index[h.slots[at].key] = at
		}
	}
}

func (h *holder) keepOnly(wanted func(slot) bool) {
	slots := h.slots
	h.slots, h.index = nil, nil
	for _, one := range slots {
		if h.keys[one.key]--; h.keys[one.key] == 0 {
			delete(h.keys, one.key)
		}
		if wanted(one) {
			h.add(one)
		}
	}
}

func (h *holder) takeChanged(take func(*slot)) {
	cleared := 0
	for at := range h.slots {
		one := &h.slots[at]
		if one.changed {
			take(one)
			one.changed = false
		}
		if one.value == null {
			cleared++
		}
	}
	if cleared > mostCleared {
		h.keepOnly(func(one slot) bool { return one.value != null })
	}
}

// A table is the agents, or the entities.
type table struct {
	holders map[uint64]*holder
	last    *holder // Games set several keys of one agent in a row.
	touched []*holder
	removed []uint64
	leaving map[uint64]bool // The same ids as removed.
	keys    map[string]int  // How many holders have a slot for each.
	blocks  blocks
}

func newTable() table {
	return table{
		holders: map[uint64]*holder{},
		leaving: map[uint64]bool{},
		keys:    map[string]int{},
		blocks:  blocks{removed: map[uint64]int{}},
	}
}

func (t *table) find(id uint64) *holder {
	if t.last == nil || t.last.id != id {
		if t.last = t.holders[id]; t.last == nil {
			t.last = &holder{id: id, keys: t.keys}
			t.holders[id] = t.last
		}
	}
	return t.last
}

func (t *table) touch(h *holder) *holder {
	if h.place == 0 {
		t.touched = append(t.touched, h)
		h.place = len(t.touched)
	}
	return h
}

func (t *table) set(id uint64, key string, value cell, always bool) error {
	h := t.find(id)
	changed, err := h.set(key, value, always)
	if changed {
		t.touch(h)
	}
	return err
}

func (t *table) addItem(id uint64, item func(*changes)) {
	h := t.touch(t.find(id))
	h.items = append(h.items, item)
}

// remove says whether the server has to be told.
func (t *table) remove(id uint64) bool {
	h := t.find(id)
	if h.place != 0 {
		moved := t.touched[len(t.touched)-1]
		t.touched[h.place-1], moved.place = moved, h.place
		t.touched = t.touched[:len(t.touched)-1]
	}
	t.drop(h)
	t.blocks.remove(id)
	if !h.unborn && !t.leaving[id] {
		t.removed, t.leaving[id] = append(t.removed, id), true
	}
	return !h.unborn
}

// dropIdle is for an id that the server does not know, so that stray calls leave nothing behind.
func (t *table) dropIdle(id uint64) {
	if h := t.holders[id]; h != nil && h.place == 0 {
		t.drop(h)
	}
}

func (t *table) drop(h *holder) {
	h.keepOnly(func(slot) bool { return false })
	h.gone, t.last = true, nil
	delete(t.holders, h.id)
}
