package brainyard

// withoutBulkForms rewrites a Changes message of ours in the fields that every server knows. Ticks are kept in
// the bulk forms, since the server that gets one again may not be the one that got it first.
func withoutBulkForms(changes []byte) []byte {
	p := plainWriter{columnReader: columnReader{reader: reader{rest: changes, damaged: new(bool)}, memory: new(replyMemory)}}
	for r := p.reader; r.next(); {
		switch r.field {
		case changesColumns, changesEntities:
			p.block(r)
		case changesEventBlocks:
			p.events(fieldsOf(r))
		case changesResultBlocks:
			p.results(fieldsOf(r))
		case changesNames:
			p.names = append(p.names, r.text())
			fallthrough
		default:
			p.out.bytes(r.field, r.content)
		}
	}
	return p.out.data
}

type plainWriter struct {
	columnReader
	out writer
}

func (f fields) ids(field int) []uint64 {
	return new(replyMemory).appendIDs(nil, f.last(field).content)
}
func (f fields) numbers(field int) []uint64 { return f.last(field).appendNumbers(nil) }

// cells gives a Column's key, and its value in each row.
func (p *plainWriter) cells(column reader, rows int) (string, []cell) {
	items, cells := p.readArgument(column.message()), make([]cell, rows)
	for row := range cells {
		cells[row], _ = toCell(items.value(row)) // It was checked when the game gave it.
	}
	for _, unset := range fieldsOf(column)[columnUnset] {
		for _, row := range unset.appendNumbers(nil) {
			cells[row] = null
		}
	}
	return items.key, cells
}

func (p *plainWriter) block(r reader) {
	block, out := fieldsOf(r), &p.out
	if block[blockFixedIds] == nil {
		out.bytes(r.field, r.content)
		return
	}
	defer out.end(out.begin(r.field))
	ids := block.ids(blockFixedIds)
	out.varints(blockIds, ids)
	for _, column := range block[blockVars] {
		has := fieldsOf(column)
		if len(has[columnFixedIds])+len(has[columnTextIndexes])+len(has[columnUnset])+len(has[columnXyz]) == 0 {
			out.bytes(blockVars, column.content)
			continue
		}
		_, cells := p.cells(column, len(ids))
		start := out.begin(blockVars)
		out.uint(columnKey, has.last(columnKey).number)
		for _, one := range cells {
			out.cell(columnValues, one)
		}
		out.end(start)
	}
}

func (p *plainWriter) events(block fields) {
	agents, out := block.ids(eventBlockAgents), &p.out
	maps := make([]writer, len(agents))
	for _, column := range block[eventBlockFields] {
		name, cells := p.cells(column, len(agents))
		key, _ := toCell(name)
		for row, one := range cells {
			if one != null {
				maps[row].cell(valueMapKeys, key)
				maps[row].cell(valueMapValues, one)
			}
		}
	}
	for row, agent := range agents {
		event := out.begin(changesEvents)
		out.uint(eventAgent, agent)
		out.uint(eventName, block.last(eventBlockName).number)
		if block[eventBlockFields] != nil {
			data := out.begin(eventData)
			out.bytes(valueMap, maps[row].data)
			out.end(data)
		}
		out.end(event)
	}
}

func (p *plainWriter) results(block fields) {
	agents, out := block.ids(resultBlockAgents), &p.out
	ids, successes := block.numbers(resultBlockIds), block.numbers(resultBlockSuccesses)
	values := make([][]cell, len(block[resultBlockValues]))
	for at, column := range block[resultBlockValues] {
		_, values[at] = p.cells(column, len(agents))
	}
	for row, agent := range agents {
		result := out.begin(changesResults)
		out.uint(resultAgent, agent)
		out.uint(resultId, ids[row])
		out.uint(resultSuccess, successes[row])
		for _, cells := range values {
			out.cell(resultValues, cells[row])
		}
		out.end(result)
	}
}
