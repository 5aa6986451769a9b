using System;
using Brains;
using Brainyard;

class Game : IHandlers
{
    static TypedWorld typed;

    public void OnMoveTo(MoveToCommand c) => Console.WriteLine($"{c.Agent} runs at {c.Target}");
    public void OnAttack(AttackCommand c) => Console.WriteLine($"{c.Agent} hits for {c.Damage}");
    public void OnFlee(FleeCommand c) { } // forget
    public void OnWander(WanderCommand c) { }
    public void Cancelled(ulong agent, ulong id) => Console.WriteLine($"{agent} stops");

    public void OnMirror(MirrorCommand c)
    {
        typed.SucceedMirror(c.Agent, c.Id, new MirrorResult
        {
            Pos = c.Pos, Path = c.Path, Calm = c.Mood == MirrorCommandMoodChoice.VeryCalm, Class = c.Class,
            U8840U91cf = c.U8840U91cf, Bag = c.Bag, Id = c.Id_, On = c.On, Spare = c.Spare
        });
        typed.EmitHit(c.Agent, new HitEvent { From = c.Id_, How = HitEventHowChoice.Soft });
    }

    static void Main()
    {
        using (var world = new World("forest"))
        {
            typed = new TypedWorld(world);
            typed.Handle(new Game());
            world.Spawn(7, "monster");
            typed.SetHp(7, 100);
            typed.SetTarget(7, 9);

            world.Spawn(8, "mirror");
            typed.SetPos(8, new Vec(1.5, 2));
            typed.SetPath(8, new[] { new Vec(1, 2, 3), new Vec(4, 5) });
            typed.SetMood(8, MoodChoice.VeryCalm);
            typed.SetClass(8, "狼");
            typed.SetU8840U91cf(8, new long[] { -1, 2 });
            typed.SetBag(8, Value.Map(new Vars { ["1"] = "key" }));
            typed.SetId(8, ulong.MaxValue);
            typed.OverwriteOn(8, true);
            typed.SetSpare(8, true);
            typed.ClearSpare(8);
            typed.SetSharedWorldNight(true);
            typed.SetEntityTeam(9, EntityTeamChoice.Red);
            typed.EmitWipeToAll();

            for (int frame = 0; frame < 4; ++frame)
            {
                typed.SetDist(7, 4 - frame);
                world.Step(frame / 10.0);
            }
        }
    }
}
