package brainyard

import (
	"errors"
	"sort"
)

// The calls in this file only take notes for the next Tick. One that gives an error has changed nothing.

// ErrTooManyEvents means that Options.MaxEvents events are waiting for a tick.
var ErrTooManyEvents = errors.New("brainyard: too many events wait for the next tick")

// Agent has what is optional about a new agent.
type Agent struct {
	Vars  Vars // These count as calls of Set.
	Group string
	Every uint32 // Above 1, it runs only in every so many ticks.
}

// Spawn adds an agent that runs a tree.
func (w *World) Spawn(agent uint64, tree string, with Agent) error {
	return w.spawn(agent, tree, with, func(c *changes) { c.name(spawnTree, tree) })
}

// Import adds an agent that carries on from a brain that Export gave.
func (w *World) Import(agent uint64, brain string, with Agent) error {
	return w.spawn(agent, brain, with, func(c *changes) { c.text(spawnBrain, brain) })
}

func (w *World) spawn(agent uint64, source string, with Agent, writeSource func(*changes)) error {
	group, every := with.Group, with.Every
	if err := checkText(source, group); err != nil {
		return err
	}
	vars := make([]slot, 0, len(with.Vars))
	for key, value := range with.Vars {
		checked, err := toCell(value)
		if err == nil {
			err = checkText(key)
		}
		if err != nil {
			return err
		}
		vars = append(vars, slot{key: key, value: checked})
	}
	sort.Slice(vars, func(a, b int) bool { return vars[a].key < vars[b].key })
	w.notes.spawn(agent, func(c *changes) {
		defer c.end(c.begin(changesSpawn))
		c.uint(spawnAgent, agent)
		writeSource(c)
		if group != "" {
			c.name(spawnGroup, group)
		}
		if every != 0 {
			c.uint(spawnEvery, uint64(every))
		}
	})
	for _, one := range vars {
		_ = w.notes.agents.set(agent, one.key, one.value, false) // Its key was checked above.
	}
	return nil
}

// Despawn removes an agent. None of its commands reaches a handler from now on, and its id is free.
func (w *World) Despawn(agent uint64) {
	if w.notes.agents.remove(agent) && w.ticksSent > w.ticksHandled {
		w.despawned[agent] = w.ticksSent
	}
}

// SetTree aborts what an agent is doing and gives it another tree. It keeps its variables.
func (w *World) SetTree(agent uint64, tree string) error {
	return w.controlName(agent, controlTree, tree)
}

// SetGroup moves an agent to a group, or with "" to none.
func (w *World) SetGroup(agent uint64, group string) error {
	return w.controlName(agent, controlGroup, group)
}

// SetEnabled starts an agent, or stops it and aborts what it is doing.
func (w *World) SetEnabled(agent uint64, enabled bool) {
	w.controlNumber(agent, controlEnabled, bit(enabled))
}

// SetPaused holds an agent where it is, or lets it go on. Its results and events wait for it.
func (w *World) SetPaused(agent uint64, paused bool) {
	w.controlNumber(agent, controlPaused, bit(paused))
}

// Reset aborts what an agent is doing, and starts its tree again.
func (w *World) Reset(agent uint64) { w.controlNumber(agent, controlReset, 1) }

// SetEvery has an agent run only in every so many ticks.
func (w *World) SetEvery(agent uint64, every uint32) error {
	if every == 0 {
		return errors.New("brainyard: every must be at least 1")
	}
	w.controlNumber(agent, controlEvery, uint64(every))
	return nil
}

func (w *World) controlName(agent uint64, field int, name string) error {
	err := checkText(name)
	if err == nil {
		w.control(agent, func(c *changes) { c.name(field, name) })
	}
	return err
}

func (w *World) controlNumber(agent uint64, field int, n uint64) {
	w.control(agent, func(c *changes) { c.uint(field, n) })
}

func (w *World) control(agent uint64, writeField func(*changes)) {
	w.notes.agents.addItem(agent, func(c *changes) {
		defer c.end(c.begin(changesControl))
		c.uint(controlAgent, agent)
		writeField(c)
	})
}

// Set sets an agent's variable, unless that is the value last given. Nil clears it.
//
// A value is a boolean, number or string, or a slice, array or map of values. Maps have strings or
// integers as keys.
func (w *World) Set(agent uint64, key string, value any) error {
	return setAny(&w.notes.agents, agent, key, value, false)
}

// SetFloat is Set without the cost of an interface value.
func (w *World) SetFloat(agent uint64, key string, value float64) error {
	return w.notes.agents.set(agent, key, floatCell(value), false)
}

// SetInt is Set without the cost of an interface value.
func (w *World) SetInt(agent uint64, key string, value int64) error {
	return w.notes.agents.set(agent, key, intCell(value), false)
}

// SetBool is Set without the cost of an interface value.
func (w *World) SetBool(agent uint64, key string, value bool) error {
	return w.notes.agents.set(agent, key, boolCell(value), false)
}

// Overwrite is Set for a key that the brain writes too: it sends even a value that has not changed.
func (w *World) Overwrite(agent uint64, key string, value any) error {
	return setAny(&w.notes.agents, agent, key, value, true)
}

// SetEntity is Set for a fact about a player or thing, which all agents can read.
func (w *World) SetEntity(entity uint64, key string, value any) error {
	return setAny(&w.notes.entities, entity, key, value, false)
}

// Forget drops an entity.
func (w *World) Forget(entity uint64) { w.notes.entities.remove(entity) }

// SetShared is Set for a variable that all agents read.
func (w *World) SetShared(key string, value any) error {
	checked, err := toCell(value)
	if err == nil {
		_, err = w.notes.shared.set(key, checked, false)
	}
	return err
}

func setAny(t *table, id uint64, key string, value any, always bool) error {
	checked, err := toCell(value)
	if err != nil {
		return err
	}
	return t.set(id, key, checked, always)
}

// Result answers the awaited command id. The values become its node's outputs.
func (w *World) Result(agent, id uint64, success bool, values ...any) error {
	var result writer
	result.uint(resultAgent, agent)
	result.uint(resultId, id)
	result.uint(resultSuccess, bit(success))
	for _, value := range values {
		checked, err := toCell(value)
		if err != nil {
			return err
		}
		result.cell(resultValues, checked)
	}
	w.notes.sendTo(agent, func(c *changes) { c.bytes(changesResults, result.data) })
	return nil
}

// Emit sends an event to an agent. Its data may be nil.
func (w *World) Emit(agent uint64, name string, data any) error {
	return w.emit(name, data, &agent, nil)
}

// EmitGroup sends an event to a group's agents.
func (w *World) EmitGroup(group, name string, data any) error {
	if err := checkText(group); err != nil {
		return err
	}
	return w.emit(name, data, nil, &group)
}

// EmitAll sends an event to every agent.
func (w *World) EmitAll(name string, data any) error { return w.emit(name, data, nil, nil) }

func (w *World) emit(name string, data any, agent *uint64, group *string) error {
	if w.notes.events >= w.session.options.MaxEvents {
		return ErrTooManyEvents
	}
	checked, err := toCell(data)
	if err == nil {
		err = checkText(name)
	}
	if err != nil {
		return err
	}
	write := func(c *changes) {
		defer c.end(c.begin(changesEvents))
		if agent != nil {
			c.uint(eventAgent, *agent)
		} else if group != nil {
			c.name(eventGroup, *group)
		}
		c.name(eventName, name)
		if checked != null {
			c.cell(eventData, checked)
		}
	}
	if w.notes.events++; agent != nil {
		w.notes.sendTo(*agent, write)
	} else {
		w.notes.messages = append(w.notes.messages, message{write: write})
	}
	return nil
}
