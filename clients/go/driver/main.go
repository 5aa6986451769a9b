// Drives the Go client for the scenario suite. clients/scenarios/README.md has the protocol.
package main

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"brainyard"
)

var world *brainyard.World

func main() {
	lines := bufio.NewScanner(os.Stdin)
	lines.Buffer(nil, 1<<30)
	for lines.Scan() {
		request := words(strings.Split(lines.Text(), " "))
		if answer, err := obey(request.next(), &request); err != nil {
			fmt.Println("refused", err)
		} else {
			fmt.Println(strings.TrimSpace("ok " + answer))
		}
	}
}

func obey(verb string, w *words) (answer string, err error) {
	switch verb {
	case "open":
		err = open(w.next(), readOptions(*w))
	case "spawn":
		agent, tree, group, every := w.id(), w.next(), strings.TrimPrefix(w.next(), "-"), uint32(w.id())
		err = world.Spawn(agent, tree, brainyard.Agent{Vars: w.value().(brainyard.Vars), Group: group, Every: every})
	case "import":
		err = world.Import(w.id(), w.value().(string), brainyard.Agent{})
	case "despawn":
		world.Despawn(w.id())
	case "forget":
		world.Forget(w.id())
	case "control":
		err = control(w.id(), w.next(), w.value())
	case "set":
		err = world.Set(w.id(), w.next(), w.value())
	case "overwrite":
		err = world.Overwrite(w.id(), w.next(), w.value())
	case "shared":
		err = world.SetShared(w.next(), w.value())
	case "entity":
		err = world.SetEntity(w.id(), w.next(), w.value())
	case "result":
		err = world.Result(w.id(), w.id(), w.value().(bool), w.value().([]any)...)
	case "emit":
		if err = emit(w.next(), w.next(), w.next(), w.value()); errors.Is(err, brainyard.ErrTooManyEvents) {
			return "f", nil
		}
		answer = "t"
	case "tick":
		sent, err := world.Tick(w.float())
		return show(sent), err
	case "ignore":
		world.OnCommand = nil
	case "poll":
		world.Poll()
	case "step":
		err = world.Step(context.Background(), w.float())
	case "export":
		export(w)
	case "list":
		world.List(printListed)
	case "destroy":
		world.Destroy(func(err error) { printAnswer("destroyed", err) })
	case "failure":
		if world.Err() == nil || errors.Is(world.Err(), brainyard.ErrClosed) {
			return "-", nil
		}
		answer = world.Err().(*brainyard.Notice).Code
	case "close":
		err = world.Close()
	case "set_many":
		err = world.SetMany(w.ids(), w.columns())
	case "set_entities":
		err = world.SetEntities(w.ids(), w.columns())
	case "emit_many":
		if err = world.EmitMany(w.next(), w.ids(), w.columns()); errors.Is(err, brainyard.ErrTooManyEvents) {
			return "f", nil
		}
		answer = "t"
	case "result_many":
		agents, ids, successes, values := w.ids(), w.ids(), listOf[bool](w), []brainyard.Column{}
		for len(*w) > 0 {
			values = append(values, w.column())
		}
		err = world.ResultMany(agents, ids, successes, values...)
	case "on_many":
		action, asked := w.next(), *w
		world.OnMany(action, func(b brainyard.Batch) { printBatch(b, asked) })
	case "hunt":
		return hunt(int(w.id()), int(w.id()))
	default:
		panic("unknown request " + verb)
	}
	return answer, err
}

func readOptions(settings []string) (o brainyard.Options) {
	counts := map[string]*int{
		"max_in_flight": &o.MaxInFlight, "buffer_bytes": &o.BufferBytes, "max_events": &o.MaxEvents,
	}
	for _, setting := range settings {
		switch name, value, _ := strings.Cut(setting, "="); name {
		case "addresses":
			o.Addresses = strings.Split(value, ",")
		case "resume":
			o.Resume = true
		case "seed":
			o.Seed = must(strconv.ParseUint(value, 10, 64))
		case "token":
			o.Token = value
		case "ca":
			o.TLS = &tls.Config{RootCAs: x509.NewCertPool()}
			o.TLS.RootCAs.AppendCertsFromPEM(must(os.ReadFile(value)))
		case "timeout":
			o.Timeout = must(time.ParseDuration(value + "s"))
		default:
			*counts[name] = must(strconv.Atoi(value))
		}
	}
	return o
}

func open(name string, options brainyard.Options) (err error) {
	if world != nil {
		world.Close()
	}
	if world, err = brainyard.Open(name, options); err != nil {
		return err
	}
	world.OnCommand = func(c brainyard.Command) { fmt.Println("command", c.Agent, c.Action, c.ID, show(c.Args)) }
	world.OnCancel = func(c brainyard.Cancel) { fmt.Println("cancel", c.Agent, c.ID) }
	world.OnNotice = func(n brainyard.Notice) {
		agent := "-"
		if n.HasAgent {
			agent = fmt.Sprint(n.Agent)
		}
		fmt.Println("notice", n.Code, agent, strings.ReplaceAll(n.Message, "\n", " "))
	}
	world.On("vanish", func(c brainyard.Command) {
		fmt.Println("handled", c.Agent, c.Action, c.ID, show(c.Args))
		world.Despawn(c.Agent)
	})
	return nil
}

func control(agent uint64, field string, value any) error {
	switch field {
	case "tree":
		return world.SetTree(agent, value.(string))
	case "group":
		return world.SetGroup(agent, value.(string))
	case "every":
		return world.SetEvery(agent, uint32(value.(int64)))
	case "enabled":
		world.SetEnabled(agent, value.(bool))
	case "paused":
		world.SetPaused(agent, value.(bool))
	case "reset":
		world.Reset(agent)
	}
	return nil
}

func emit(agent, group, name string, data any) error {
	if agent != "-" {
		return world.Emit(must(strconv.ParseUint(agent, 10, 64)), name, data)
	}
	if group != "-" {
		return world.EmitGroup(group, name, data)
	}
	return world.EmitAll(name, data)
}

func printAnswer(line string, err error) {
	if err != nil {
		line = "failed " + err.(*brainyard.Notice).Code
	}
	fmt.Println(line)
}

func export(w *words) {
	var agents []uint64
	for len(*w) > 0 {
		agents = append(agents, w.id())
	}
	world.Export(agents, func(brains []string, err error) {
		list := make([]any, len(brains))
		for at, brain := range brains {
			if brain != "" {
				list[at] = brain
			}
		}
		printAnswer("exported "+show(list), err)
	})
}

func printListed(agents []brainyard.AgentSummary, err error) {
	var rows []any
	for _, one := range agents {
		var awaiting []any
		for _, c := range one.Awaiting {
			awaiting = append(awaiting, []any{c.ID, c.Action, c.Args})
		}
		rows = append(rows, []any{one.Agent, one.Tree, awaiting})
	}
	printAnswer("listed "+show(rows), err)
}

func printBatch(b brainyard.Batch, asked words) {
	parts := []any{anys(b.Agents), anys(b.CommandIDs)}
	for len(asked) > 0 {
		switch kind, key := asked.next(), asked.next(); kind {
		case "numbers":
			parts = append(parts, anys(b.Numbers(key)))
		case "points2", "points3":
			parts = append(parts, anys(b.Points(key, int(kind[6]-'0'))))
		case "ids":
			parts = append(parts, anys(b.IDs(key)))
		case "bools":
			parts = append(parts, anys(b.Bools(key)))
		case "texts":
			parts = append(parts, anys(b.Texts(key)))
		case "values":
			parts = append(parts, b.Values(key))
		}
	}
	fmt.Println("batch", b.Action, show(parts))
}
