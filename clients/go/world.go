// Package brainyard connects a game to a brainyard server, which runs its agents' brains.
//
// In each frame, tell a World what changed, call Tick, and call Poll. None of them waits for the network.
// The World reconnects and resends by itself. docs/clients.md describes the behaviour.
package brainyard

import (
	"context"
	"fmt"
	"log"
	"time"
)

const latestTime = 9e9

// Scripts can make up any number of actions.
const mostWarnings = 100

// handler has one of its fields at most.
type handler struct {
	one  func(Command)
	many func(Batch)
}

// A World is one world on a server. Only one goroutine at a time may use it.
type World struct {
	// Handlers run inside Poll, Wait and Step. They may make changes, but not call those three.
	OnCommand func(Command) // For the actions that On has no handler for.
	OnCancel  func(Cancel)
	OnNotice  func(Notice) // By default, all but "connected" go to the standard logger.

	handlers  map[string]handler
	unhandled map[string]bool // The actions that have been warned of.
	notes     notes
	session   session

	ticksSent, ticksHandled int64
	despawned               map[uint64]int64 // How many ticks had been sent when each id lost its holder.
}

// Open starts connecting, and returns at once. Its error is about the options.
func Open(name string, options Options) (*World, error) {
	options, err := options.complete()
	if err != nil {
		return nil, err
	}
	w := &World{
		OnNotice:  logNotice,
		handlers:  map[string]handler{},
		unhandled: map[string]bool{},
		notes:     newNotes(),
		session:   session{world: name, options: options, hasNews: make(chan struct{}, 1), pause: firstPause},
		despawned: map[uint64]int64{},
	}
	w.session.pump()
	return w, nil
}

func logNotice(notice Notice) {
	if notice.Code != "connected" {
		log.Print(&notice)
	}
}

// On sets the handler of an action.
func (w *World) On(action string, one func(Command)) { w.handlers[action] = handler{one: one} }

// OnMany sets a handler that takes the action's commands in batches, with no allocation for each.
func (w *World) OnMany(action string, many func(Batch)) { w.handlers[action] = handler{many: many} }

// Err is nil while the world can go on. Then it is ErrClosed, or the *Notice of its failure.
func (w *World) Err() error { return w.session.ended }

// Time is that of the last tick; for a resumed world, once it is open.
func (w *World) Time() float64 { return w.session.time }

// Tick sends the changes as the next tick, at a time in seconds. It gives false if the world is not open
// yet, has ended, or has MaxInFlight ticks out; the changes then wait. Its error is about the time.
func (w *World) Tick(time float64) (bool, error) {
	w.session.pump()
	if !(time >= w.Time() && time <= latestTime) {
		return false, fmt.Errorf("brainyard: time must be from %v to %v seconds, not %v", w.Time(), latestTime, time)
	}
	if !w.canTick() {
		return false, nil
	}
	w.ticksSent++
	w.session.tick(time, w.notes.take())
	return true, nil
}

func (w *World) canTick() bool {
	s := &w.session
	return s.hasEpoch && s.ended == nil && w.ticksSent-w.ticksHandled < int64(s.options.MaxInFlight)
}

// Poll runs the handlers for what has arrived. If one panics, the next call carries on after it.
func (w *World) Poll() { w.poll() }

// Step ticks as soon as it can, and then waits as Wait does.
func (w *World) Step(ctx context.Context, time float64) error {
	if err := w.pollUntil(ctx, w.canTick); err != nil {
		return err
	}
	sent, err := w.Tick(time)
	if err != nil {
		return err
	}
	if !sent {
		w.poll()
		return w.Err()
	}
	return w.Wait(ctx)
}

// Wait polls until the world is open and every tick and request has its answer. It gives the error of
// the context or of the world, if that ends first.
func (w *World) Wait(ctx context.Context) error {
	return w.pollUntil(ctx, func() bool {
		s := &w.session
		wasAnswered := s.hasEpoch && w.ticksSent == w.ticksHandled && len(s.requests) == 0
		return wasAnswered && (s.ended == nil || s.ended == ErrClosed)
	})
}

// Export asks for the agents' brains, for Import. An unknown agent's is empty. Poll calls done.
func (w *World) Export(agents []uint64, done func(brains []string, err error)) {
	var body writer
	body.varints(exportAgents, agents)
	w.session.ask(requestExport, body.data, func(p *reply, err error) { done(orDefault(p, &reply{}).brains, err) })
}

// List asks for the agents and their awaited commands. Poll calls done.
func (w *World) List(done func([]AgentSummary, error)) {
	w.session.ask(requestList, nil, func(p *reply, err error) { done(orDefault(p, &reply{}).agents, err) })
}

// Destroy deletes the world from the server and its store, and then closes. Poll calls done.
func (w *World) Destroy(done func(error)) {
	w.session.ask(requestClose, nil, func(_ *reply, err error) { done(err) })
}

// Close hangs up at once, and leaves the world on the server. Requests still get their answers, which
// are ErrClosed if none had come; no other handler runs again.
func (w *World) Close() error {
	w.session.end(ErrClosed)
	inbox := w.session.inbox
	w.session.inbox = nil
	for _, one := range inbox {
		if one.answer != nil {
			one.answer()
		}
	}
	return nil
}

func (w *World) pollUntil(ctx context.Context, condition func() bool) error {
	for {
		due := w.poll()
		if condition() {
			return nil
		}
		if w.Err() != nil {
			return w.Err()
		}
		timer := time.NewTimer(time.Until(due))
		select {
		case <-w.session.hasNews:
		case <-timer.C:
		case <-ctx.Done():
		}
		timer.Stop()
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
}

func (w *World) poll() (due time.Time) {
	due = w.session.pump()
	for inbox := &w.session.inbox; len(*inbox) > 0; {
		switch ticked := (*inbox)[0].ticked; {
		case ticked == nil:
			if one := shift(inbox); one.answer != nil {
				one.answer()
			} else {
				w.notice(*one.notice)
			}
		case len(ticked.runs) > 0:
			w.obeyNext(&ticked.runs)
		case len(ticked.notices) > 0:
			w.notice(shift(&ticked.notices))
		default:
			shift(inbox)
			w.endReply(ticked)
		}
	}
	return due
}

func (w *World) isGone(agent uint64) bool { return w.despawned[agent] > w.ticksHandled }

// obeyNext takes one command, or one batch, from the first run.
func (w *World) obeyNext(runs *[]run) {
	rest := &(*runs)[0]
	t, row := rest.table, rest.from
	handler, end := w.handlers[t.action], row+1
	isBatch := handler.many != nil && !t.cancels && !w.isGone(t.agents[row])
	if isBatch && len(w.despawned) == 0 {
		end = rest.to
	}
	for isBatch && end < rest.to && !w.isGone(t.agents[end]) {
		end++
	}
	if rest.from = end; end == rest.to {
		shift(runs)
	}
	switch {
	case isBatch:
		handler.many(run{t, row, end}.batch())
	case w.isGone(t.agents[row]):
	case t.cancels:
		if w.OnCancel != nil {
			w.OnCancel(Cancel{t.agents[row], t.id(row)})
		}
	case handler.one != nil:
		handler.one(t.command(row))
	case w.OnCommand != nil:
		w.OnCommand(t.command(row))
	case t.id(row) != 0 && len(w.unhandled) < mostWarnings && !w.unhandled[t.action]:
		w.unhandled[t.action] = true
		w.notice(Notice{"unhandled_command", "nothing handles the awaited command " + t.action, t.agents[row], true})
	}
}

func (w *World) notice(notice Notice) {
	if notice.Code == "unknown_agent" && notice.HasAgent {
		w.notes.agents.dropIdle(notice.Agent)
	}
	if w.OnNotice != nil {
		w.OnNotice(notice)
	}
}

func (w *World) endReply(ticked *reply) {
	w.ticksHandled++
	ticked.memory.release()
	for agent, sent := range w.despawned {
		if sent <= w.ticksHandled {
			delete(w.despawned, agent)
		}
	}
	if ticked.errorsLeftOut > 0 {
		w.notice(Notice{Code: "errors_left_out", Message: fmt.Sprintf("%d more errors", ticked.errorsLeftOut)})
	}
}
