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
	case "bench":
		return bench(int64(w.id()), int64(w.id()), int64(w.id()))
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

func bench(agents, first, last int64) (string, error) {
	var count, sum int64
	world.On("strike", func(c brainyard.Command) {
		count++
		sum += int64(c.Agent) + c.Args.Int("hp") + c.Args.Int("target")
	})
	for t := first; t <= last; t++ {
		for a := int64(1); a <= agents; a++ {
			if t == 1 {
				world.Spawn(uint64(a), "bench", brainyard.Agent{})
			}
			world.SetFloat(uint64(a), "dist", float64((7*a+13*t)%400)/8)
			world.SetInt(uint64(a), "hp", (a+t)/10%100)
			world.SetBool(uint64(a), "visible", (a+t)/20%2 == 0)
			world.SetInt(uint64(a), "target", 1000+a%50)
		}
		if err := world.Step(context.Background(), float64(t)); err != nil {
			return "", err
		}
	}
	return fmt.Sprint(count, sum), nil
}
