package main

import (
	"brainyard"
	"context"
	"fmt"
	"game/brains"
	"math"
)

type game struct{ typed brains.TypedWorld }

func (game) OnMoveTo(c brains.MoveToCommand) { fmt.Println(c.Agent, "runs at", c.Target) }
func (game) OnAttack(c brains.AttackCommand) { fmt.Println(c.Agent, "hits for", c.Damage) }
func (game) OnFlee(brains.FleeCommand)       {} // forget
func (game) OnWander(brains.WanderCommand)   {}
func (game) Cancelled(agent, _ uint64)       { fmt.Println(agent, "stops") }

func (g game) OnMirror(c brains.MirrorCommand) {
	must(g.typed.SucceedMirror(c.Agent, c.Id, brains.MirrorResult{
		Pos: c.Pos, Path: c.Path, Calm: c.Mood == brains.MirrorCommandMoodChoiceVeryCalm, Class: c.Class,
		U8840U91cf: c.U8840U91cf, Bag: c.Bag, Id: c.Id_, On: c.On, Spare: c.Spare,
	}))
	must(g.typed.EmitHit(c.Agent, brains.HitEvent{From: c.Id_, How: brains.HitEventHowChoiceSoft}))
}

func must(errors ...error) {
	for _, err := range errors {
		if err != nil {
			panic(err)
		}
	}
}

func main() {
	world, err := brainyard.Open("forest", brainyard.Options{})
	must(err)
	typed := brains.TypedWorld{World: world}
	typed.Handle(game{typed})
	must(
		world.Spawn(7, "monster", brainyard.Agent{}),
		typed.SetHp(7, 100),
		typed.SetTarget(7, 9),

		world.Spawn(8, "mirror", brainyard.Agent{}),
		typed.SetPos(8, brains.Vec{1.5, 2}),
		typed.SetPath(8, []brains.Vec{{1, 2, 3}, {4, 5}}),
		typed.SetMood(8, brains.MoodChoiceVeryCalm),
		typed.SetClass(8, "狼"),
		typed.SetU8840U91cf(8, []int64{-1, 2}),
		typed.SetBag(8, map[string]any{"1": "key"}),
		typed.SetId(8, math.MaxUint64),
		typed.OverwriteOn(8, true),
		typed.SetSpare(8, true),
		typed.ClearSpare(8),
		typed.SetSharedWorldNight(true),
		typed.SetEntityTeam(9, brains.EntityTeamChoiceRed),
		typed.EmitWipeToAll(),
	)
	for frame := 0.0; frame < 4; frame++ {
		must(typed.SetDist(7, 4-frame), world.Step(context.Background(), frame/10))
	}
}
