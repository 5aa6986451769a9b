package brainyard

// changes is a Changes message in the making.
type changes struct {
	splicer
	names map[string]uint64
	list  writer // The names, which go in last.
}

func (c *changes) name(field int, name string) {
	index, known := c.names[name]
	if !known {
		index = uint64(len(c.names))
		c.names[name] = index
		c.list.text(changesNames, name)
	}
	c.uint(field, index)
}

type column struct {
	key         string
	kind        kind
	ids, values writer
}

// columns has a column for each key and kind of value, in order of first use.
type columns struct {
	byKey map[string]*[kindEncoded + 1]*column
	all   []*column
}

func (cs *columns) add(id uint64, one *slot) {
	byKind := cs.byKey[one.key]
	if byKind == nil {
		byKind = new([kindEncoded + 1]*column)
		cs.byKey[one.key] = byKind
	}
	c := byKind[one.value.kind]
	if c == nil {
		c = &column{key: one.key, kind: one.value.kind}
		byKind[c.kind], cs.all = c, append(cs.all, c)
	}
	c.ids.varint(id)
	switch c.kind {
	case kindFloat:
		c.values.fixed(one.value.bits)
	case kindEncoded:
		c.values.text(int(kindEncoded), one.value.encoded)
	default:
		c.values.varint(one.value.bits)
	}
}

func (c *changes) block(field int, one *column) {
	block := c.begin(field)
	c.bytes(blockIds, one.ids.data)
	vars := c.begin(blockVars)
	c.name(columnKey, one.key)
	if one.kind == kindEncoded {
		c.data = append(c.data, one.values.data...)
	} else {
		c.bytes(int(one.kind), one.values.data)
	}
	c.end(vars)
	c.end(block)
}

func (c *changes) takeTable(t *table, removals, blocks int) {
	if len(t.removed) > 0 {
		c.varints(removals, t.removed)
		t.removed, t.leaving = nil, map[uint64]bool{}
	}
	t.blocks.take(c)
	changed := columns{byKey: map[string]*[kindEncoded + 1]*column{}}
	for _, h := range t.touched {
		for _, item := range h.items {
			item(c)
		}
		h.takeChanged(func(one *slot) { changed.add(h.id, one) })
		h.items, h.place, h.unborn = nil, 0, false
	}
	t.touched = t.touched[:0]
	for _, one := range changed.all {
		c.block(blocks, one)
	}
}

// A message is a result or an event, or a block of them.
type message struct {
	agent *holder // If it is for one.
	write func(*changes)
}

// notes has the changes that wait for the next tick, and the values that the server already has.
type notes struct {
	agents, entities table
	shared           holder
	messages         []message
	events           int
	encoded          []byte // Reused from tick to tick.
}

func newNotes() notes {
	return notes{agents: newTable(), entities: newTable(), shared: holder{keys: map[string]int{}}}
}

func (n *notes) sendTo(agent uint64, write func(*changes)) {
	n.messages = append(n.messages, message{n.agents.touch(n.agents.find(agent)), write})
}

func (n *notes) sendBlock(b *block) {
	n.messages = append(n.messages, message{write: b.write})
	n.agents.blocks.add(b)
}

func (n *notes) spawn(agent uint64, item func(*changes)) {
	isNew := n.agents.holders[agent] == nil
	h := n.agents.find(agent)
	h.unborn = h.unborn || isNew
	h.keepOnly(func(one slot) bool { return one.changed })
	n.agents.addItem(agent, item)
}

func (n *notes) take() pieces {
	c := &changes{splicer: splicer{writer: writer{n.encoded[:0]}}, names: map[string]uint64{}}
	c.takeTable(&n.agents, changesDespawn, changesColumns)
	c.takeTable(&n.entities, changesForget, changesEntities)
	n.shared.takeChanged(func(one *slot) {
		defer c.end(c.begin(changesShared))
		c.name(varKey, one.key)
		c.cell(varValue, one.value)
	})
	for _, one := range n.messages {
		if one.agent == nil || !one.agent.gone {
			one.write(c)
		}
	}
	n.messages, n.events, n.encoded = nil, 0, c.data
	return c.finish(c.list.data)
}
