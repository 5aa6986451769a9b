package main

import (
	"context"
	"fmt"
	"syscall"

	"brainyard"
)

const players = 1000

var moods = []string{"brave", "calm", "afraid"}

func guid(n int) uint64 { return uint64(n) * 0x9E3779B97F4A7C15 }

func place(j, t int) (x, y, z float32) {
	return float32(j % 32 * 50), float32(j/32*50) + float32(t)/4, float32(j % 4)
}

// perception is the game's own arrays.
type perception struct {
	agents, players []uint64
	hp, pos, places []float32
	mood            []uint8
}

func (p *perception) fill(agents, t int) {
	*p = perception{p.agents[:0], p.players[:0], p.hp[:0], p.pos[:0], p.places[:0], p.mood[:0]}
	for j := 0; j < players; j++ {
		x, y, z := place(j, t)
		p.players, p.places = append(p.players, guid(1000000+j)), append(p.places, x, y, z)
	}
	for k := 0; k < agents; k++ {
		i := k * 3571 % agents
		if t > 1 && (i+t*t)%5 == 0 {
			continue
		}
		root := (i*7919 + (t+i)/8*104729) % 1000003
		h := root * root % 1000003
		x, y, z := place(i*31%players, t)
		p.agents, p.hp = append(p.agents, guid(i+1)), append(p.hp, float32(5+h%96))
		p.pos = append(p.pos, x+float32(h/96%80)/4, y+float32(h/7680%4)/4, z)
		p.mood = append(p.mood, uint8(h/30720%3))
	}
}

func cpuNanoseconds() int64 {
	var usage syscall.Rusage
	must(0, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return usage.Utime.Nano() + usage.Stime.Nano()
}

func hunt(agents, ticks int) (string, error) {
	var counts [4]int
	var sum float64
	addIDs := func(ids []uint64) {
		total := uint64(0)
		for _, id := range ids {
			total += id & 0xFFFF
		}
		sum += float64(total)
	}
	addNumbers := func(numbers []float64) {
		total := 0.0
		for _, n := range numbers {
			total += n
		}
		sum += total
	}
	on := func(at int, action string, read func(brainyard.Batch)) {
		world.OnMany(action, func(b brainyard.Batch) {
			counts[at] += len(b.Agents)
			addIDs(b.Agents)
			read(b)
		})
	}
	on(0, "flee", func(b brainyard.Batch) { addNumbers(b.Points("from", 3)) })
	on(1, "attack", func(b brainyard.Batch) {
		addIDs(b.IDs("target"))
		for _, skill := range b.Texts("skill") {
			sum += float64(len(skill))
		}
	})
	on(2, "chase", func(b brainyard.Batch) { addIDs(b.IDs("target")); addNumbers(b.Numbers("speed")) })
	on(3, "wander", func(b brainyard.Batch) { addNumbers(b.Points("around", 3)) })

	for i := 0; i < agents; i++ {
		target := brainyard.Vars{"target": guid(1000000 + i*31%players)}
		must(0, world.Spawn(guid(i+1), "hunt", brainyard.Agent{Vars: target}))
	}
	var p perception
	var spent int64
	for t := 1; t <= ticks; t++ {
		p.fill(agents, t)
		began := cpuNanoseconds()
		must(0, world.SetEntities(p.players, brainyard.Columns{"pos": brainyard.Points(3, p.places)}))
		must(0, world.SetMany(p.agents, brainyard.Columns{
			"hp": brainyard.Numbers(p.hp), "pos": brainyard.Points(3, p.pos), "mood": brainyard.Texts(moods, p.mood),
		}))
		if err := world.Step(context.Background(), float64(t)); err != nil {
			return "", err
		}
		if t > 1 {
			spent += cpuNanoseconds() - began
		}
	}
	return fmt.Sprint(spent, counts[0], counts[1], counts[2], counts[3], int64(4*sum)), nil
}
