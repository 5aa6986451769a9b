using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using Brainyard;

// What the scenario suite cannot see through a driver. The arguments are the server and the checkout.
static class Checks
{
    static WorldOptions options;

    static void Main(string[] words)
    {
        var start = new ProcessStartInfo(words[0], "serve --state none --listen 127.0.0.1:0 --admin 127.0.0.1:0") {
            WorkingDirectory = Path.GetFullPath(words[1]),
            UseShellExecute = false,
            RedirectStandardOutput = true,
            RedirectStandardError = true,
        };
        using (Process server = Process.Start(start))
        {
            try
            {
                string address = server.StandardOutput.ReadLine().Split(' ', '=')[2];
                options = new WorldOptions { Addresses = { address }, BufferBytes = 100000 };
                ValuesCompareAndConvertExactly();
                BadCallsChangeNothing();
                PollCarriesOnAfterAHandlerThrows();
                AVectorIsSentWhenItChanges();
                Console.WriteLine(
                    $"csharp: 5 checks passed; a frame of 1,000 agents allocates {GarbageOfAFrame()} bytes");
            }
            finally
            {
                server.Kill();
            }
        }
    }

    static void Equal<T>(T actual, T expected)
    {
        if (!EqualityComparer<T>.Default.Equals(actual, expected)) throw new Exception($"got {actual}, not {expected}");
    }

    static void Throws<T>(Action call)
        where T : Exception
    {
        try
        {
            call();
        }
        catch (T)
        {
            return;
        }
        throw new Exception("no " + typeof(T).Name);
    }

    static void ValuesCompareAndConvertExactly()
    {
        Equal<Value>(3, 3.0);
        Equal(Value.List((byte)1, (sbyte)-2, (short)-3, (ushort)4, 5U, 0.5f), Value.List(1, -2, -3, 4, 5, 0.5));
        Equal(((Value)3).GetHashCode(), ((Value)3.0).GetHashCode());
        Equal<Value>(1UL << 63, 9223372036854775808.0);
        Equal<Value>(double.NaN, double.NaN);
        Equal((Value)((1L << 53) + 1) == 9007199254740992.0 || (Value)1 == true, false);
        Equal(((Value)(-1)).AsId(7) + ((Value)2.5).AsId(7), 14UL);
        Equal(
            Value
                .Map(new Vars { ["a"] = Value.List(1, "b") }) ["a"]
                [1]
                .AsText(),
            "b");
    }

    static void BadCallsChangeNothing()
    {
        Throws<ArgumentException>(() => new World("w", new WorldOptions { Addresses = { "nowhere" } }));
        using (var world = new World("bad", options))
        {
            Throws<ArgumentException>(() => world.Set(1, "x", "a\ud83d"));
            Throws<ArgumentException>(() => world.Set(1, null, 1));
            Throws<ArgumentException>(() => world.Spawn(1, "monster", new Vars { ["a"] = 1, ["\udc3a"] = 2 }));
            Throws<ArgumentException>(() => world.Tick(double.NaN));
            ulong[] one = { 1 }, many = new ulong[(3 << 20) + 1];
            Throws<ArgumentException>(() => world.SetMany(null, new Columns()));
            Throws<ArgumentException>(() => world.SetMany(one, new Columns { ["x"] = null }));
            Throws<ArgumentException>(() => world.SetMany(one, new Columns { ["x"] = Column.Ids(one) }, int.MaxValue));
            Throws<ArgumentException>(() => world.SetMany(many, new Columns { ["x"] = Column.Ids(one) }, 2));
            Throws<ArgumentException>(() => world.SetMany(many, new Columns { ["x"] = Column.Ids(many) }));
            Throws<ArgumentException>(() => world.EmitMany("hit", one, null, -1));
            Throws<ArgumentException>(() => world.ResultMany(one, one, null));
            world.Noticed += notice => Equal(notice.Code, "connected");
            world.Step(1);
            var listing = world.ListAsync();
            world.Wait(TimeSpan.FromMinutes(1));
            Equal(listing.Result.Length, 0);
        }
    }

    static void PollCarriesOnAfterAHandlerThrows()
    {
        using (var world = new World("throws", options))
        {
            string seen = "";
            world.On("attack", command =>
            {
                seen += command.Args["target"];
                if (command.Agent == 2) world.Poll();
            });
            for (ulong agent = 1; agent <= 3; ++agent)
                world.Spawn(agent, "monster", new Vars { ["hp"] = 100, ["dist"] = 1, ["target"] = agent + 5 });
            Throws<InvalidOperationException>(() => world.Step(1));
            world.Poll();
            Equal(seen, "678");
        }
    }

    static void AVectorIsSentWhenItChanges()
    {
        using (var world = new World("vectors", options))
        {
            Value heard = Value.Null, mine = Value.List(1, 2);
            world.On("flee", command => heard = command.Args["target"]);
            world.Spawn(1, "monster", new Vars { ["hp"] = 1, ["dist"] = 1, ["target"] = mine });
            foreach (Value place in new[] { Value.List(1, 3), Value.List(4, 3), Value.List(4, 3, 0.5) })
            {
                if (place.Items.Count == 2)
                    world.Set(1, "target", place[0].AsDouble(), place[1].AsDouble());
                else
                    world.Set(1, "target", place[0].AsDouble(), place[1].AsDouble(), place[2].AsDouble());
                world.Step(1);
                Equal(heard, place);
            }
            Equal(mine, Value.List(1, 2));
        }
    }

    static long GarbageOfAFrame()
    {
        const int Frames = 100;
        using (var world = new World("garbage", options))
        {
            long commands = 0, before = 0;
            world.Noticed += notice =>
            {};
            world.Commanded += command =>
            {
                commands += command.Args["target"].IsNull ? 0 : 1;
                if (command.Id != 0) world.Result(command.Agent, command.Id, true);
            };
            for (ulong agent = 0; agent < 1000; ++agent) world.Spawn(agent, "monster");
            for (int frame = 0; frame < 2 * Frames; ++frame)
            {
                if (frame == Frames) before = GC.GetAllocatedBytesForCurrentThread();
                for (int agent = 0; agent < 1000; ++agent)
                {
                    world.Set((ulong)agent, "dist", (agent + frame) % 20 * 0.7);
                    world.Set((ulong)agent, "hp", 100);
                    world.Set((ulong)agent, "target", agent + 1);
                    world.Set((ulong)agent, "pos", agent, frame, 0.5);
                }
                world.Step(frame);
            }
            long bytes = (GC.GetAllocatedBytesForCurrentThread() - before) / Frames;
            Equal(commands > 100 * Frames && before > 0, true);
            if (bytes >= 1000) throw new Exception($"a frame allocates {bytes} bytes");
            return bytes;
        }
    }
}
