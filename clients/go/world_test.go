package brainyard

// What the scenario suite cannot reach through its driver.

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand"
	"net"
	"reflect"
	"strings"
	"testing"
	"time"
)

// silentWorld is connected to a listener that never answers.
func silentWorld(t *testing.T) *World {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	world, err := Open("w", Options{Addresses: []string{listener.Addr().String()}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { world.Close(); listener.Close() })
	return world
}

func TestGoTypesBecomeValues(t *testing.T) {
	type entity uint64
	for _, pair := range [][2]any{
		{float32(1.5), 1.5},
		{entity(7), int64(7)},
		{entity(math.MaxUint64), uint64(math.MaxUint64)},
		{[2]float64{1.5, -2.5}, []any{1.5, -2.5}},
		{map[int][]string{-3: {"a"}}, map[string]any{"-3": []any{"a"}}},
		{[]any{nil, true}, []any{nil, true}},
		{nil, nil},
	} {
		checked, err := toCell(pair[0])
		var w writer
		w.cell(1, checked)
		got := readValues(reader{rest: w.data, damaged: new(bool)}, 1, deepestSent)
		if err != nil || !reflect.DeepEqual(got, pair[1:]) {
			t.Errorf("%#v became %#v, %v", pair[0], got, err)
		}
	}
}

func TestWhatCannotBeSentIsRefusedAndLeavesNoNote(t *testing.T) {
	world := silentWorld(t)
	cycle := []any{nil}
	cycle[0] = cycle
	for at, value := range []any{"\xff", struct{}{}, new(int), map[float64]int{1: 1}, Vars{"\xff": 1}, cycle} {
		for _, err := range []error{
			world.Set(1, "x", value), world.SetShared("x", value), world.Emit(1, "x", value),
			world.Result(1, 1, true, value), world.Spawn(1, "t", Agent{Vars: Vars{"a": 1, "x": value}}),
		} {
			if err == nil {
				t.Errorf("value %d was taken", at)
			}
		}
	}
	if world.SetInt(1, "\xff", 1) == nil || world.notes.take().size() != 0 {
		t.Error("something would be sent")
	}
}

func TestMemoryDoesNotGrowWithKeysAndAgentsThatComeAndGo(t *testing.T) {
	world := silentWorld(t)
	for n := uint64(2); n < 1000; n++ {
		_ = world.Set(1, fmt.Sprint("threat.", n), nil)
		world.notes.take()
	}
	for n := uint64(2); n < 1000; n++ {
		_ = world.Spawn(n, "t", Agent{})
		world.Despawn(n)
	}
	agents := world.notes.agents
	if len(agents.holders) != 1 || len(agents.holders[1].slots) > mostCleared || len(agents.touched) > 0 {
		t.Errorf("%d holders, %d slots", len(agents.holders), len(agents.holders[1].slots))
	}
}

func TestStepEndsWithItsContextAndRequestsWithClose(t *testing.T) {
	world := silentWorld(t)
	ctx, cancel := context.WithTimeout(context.Background(), time.Millisecond)
	defer cancel()
	if err := world.Step(ctx, 0); !errors.Is(err, context.DeadlineExceeded) {
		t.Error(err)
	}
	var answer error
	world.List(func(_ []AgentSummary, err error) { answer = err })
	world.Close()
	if !errors.Is(answer, ErrClosed) || !errors.Is(world.Step(context.Background(), 0), ErrClosed) {
		t.Error(answer)
	}
}

func TestABadBulkCallIsRefusedAndLeavesNoNote(t *testing.T) {
	world, one, many := silentWorld(t), []uint64{1}, make([]uint64, mostCallBytes/16+1)
	for _, bad := range []struct {
		ids    []uint64
		column Column
		words  string
	}{
		{one, Column{}, "zero Column"},
		{one, Numbers([]int64{1 << 53}), "not below 2^53"},
		{one, Texts([]string{"\xff"}, []int{0}), "not valid UTF-8"},
		{many, IDs(many), "48 MiB"},
		{make([]uint64, mostCallBytes/8+1), Column{}, "48 MiB"},
	} {
		for _, err := range []error{
			world.SetMany(bad.ids, Columns{"x": bad.column}), world.SetEntities(bad.ids, Columns{"x": bad.column}),
			world.EmitMany("hit", bad.ids, Columns{"x": bad.column}),
			world.ResultMany(bad.ids, bad.ids, make([]bool, len(bad.ids)), bad.column),
		} {
			if err == nil || !strings.Contains(err.Error(), bad.words) {
				t.Errorf("got %v, not %q", err, bad.words)
			}
		}
	}
	if world.notes.take().size() != 0 {
		t.Error("something would be sent")
	}
}

// commandsInBothForms is a reply with one command in the lists, and one in a table.
func commandsInBothForms() []byte {
	c := &changes{names: map[string]uint64{"go": 1}}
	start := c.begin(replyCommands)
	c.text(commandsNames, "")
	c.text(commandsNames, "go")
	for field := commandsAgents; field <= commandsArgumentKeys; field++ {
		c.bytes(field, []byte{1})
	}
	_ = c.value(commandsArgumentValues, reflect.ValueOf(Vars{"a": []float64{1.5}}), deepestSent)
	table := c.begin(commandsTables)
	c.uint(commandTableAction, 1)
	c.bytes(commandTableAgents, packIDs([]uint64{7}).data)
	for _, column := range []Column{PointMaps(2, []float32{1, 2}), Texts([]string{"a"}, []int{0}), IDs([]uint64{9})} {
		argument, _ := column.packRows("go", 1)
		c.spliced(commandTableArguments, func() { c.column(&argument) })
	}
	c.end(table)
	c.bytes(commandsRuns, []byte{0, 1})
	c.end(start)
	return c.data
}

func TestDamagedRepliesDoNotPanic(t *testing.T) {
	var whole reply
	if err := whole.read(commandsInBothForms()); err != nil || len(whole.runs) != 2 {
		t.Fatal(whole, err)
	}
	dice, refused := rand.New(rand.NewSource(1)), 0
	for round := 0; round < 20000; round++ {
		frame, damaged := commandsInBothForms(), reply{}
		frame[dice.Intn(len(frame))] = byte(dice.Intn(256))
		if damaged.read(frame) != nil {
			refused++
			continue
		}
		for _, one := range damaged.runs {
			one.table.command(one.to - 1)
			one.batch().Points("go", 3)
			one.batch().IDs("go")
		}
	}
	if refused == 0 {
		t.Error("no damage was noticed")
	}
}
