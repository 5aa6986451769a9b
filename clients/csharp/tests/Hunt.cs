using System;
using System.Runtime.InteropServices;
using Brainyard;

// The driver's `hunt`. clients/scenarios/README.md describes it.
sealed class Hunt
{
    const int Players = 1000, ProcessCpuClock = 2;
    static readonly string[] Moods = { "brave", "calm", "afraid" };

    readonly ulong[] agents, players = new ulong[Players];
    readonly float[] hp, pos, places = new float[3 * Players];
    readonly byte[] mood;
    readonly long[] counts = new long[4];
    double sum;

    public Hunt(int count)
    {
        agents = new ulong[count];
        hp = new float[count];
        pos = new float[3 * count];
        mood = new byte[count];
    }

    public string Play(World world, int ticks)
    {
        On(world, 0, "flee", batch => Total(batch.Points("from", 3), 3 * batch.Count));
        On(world, 1, "attack", batch => Targets(batch) + Total(batch.Texts("skill"), batch.Count));
        On(world, 2, "chase", batch => Targets(batch) + Total(batch.Numbers("speed"), batch.Count));
        On(world, 3, "wander", batch => Total(batch.Points("around", 3), 3 * batch.Count));
        for (int j = 0; j < Players; ++j) players[j] = Guid(1000000 + j);
        for (int i = 0; i < agents.Length; ++i)
            world.Spawn(Guid(i + 1), "hunt", new Vars { ["target"] = players[i * 31 % Players] });
        var ofPlayers = new Columns { ["pos"] = Column.Points(3, places) };
        var ofAgents = new Columns {
            ["hp"] = Column.Numbers(hp), ["pos"] = Column.Points(3, pos), ["mood"] = Column.Texts(Moods, mood)
        };
        long spent = 0;
        for (int t = 1; t <= ticks; ++t)
        {
            int rows = Perceive(t);
            long began = CpuNanoseconds();
            world.SetEntities(players, ofPlayers);
            world.SetMany(agents, ofAgents, rows);
            world.Step(t);
            if (t > 1) spent += CpuNanoseconds() - began;
        }
        return $"{spent} {string.Join(" ", counts)} {(long)(4 * sum)}";
    }

    [DllImport("libc")]
    static extern int clock_gettime(int clock, [Out] long[] time);

    static long CpuNanoseconds()
    {
        var time = new long[2];
        clock_gettime(ProcessCpuClock, time);
        return time[0] * 1000000000 + time[1];
    }

    static ulong Guid(long n) => unchecked((ulong)n * 0x9E3779B97F4A7C15);

    static double Targets(Batch batch) => Total(batch.Ids("target"), batch.Count);

    static double Total(double[] numbers, int count)
    {
        double total = 0;
        for (int at = 0; at < count; ++at) total += numbers[at];
        return total;
    }

    static double Total(ulong[] ids, int count)
    {
        long total = 0;
        for (int at = 0; at < count; ++at) total += (long)(ids[at] & 0xFFFF);
        return total;
    }

    static double Total(string[] texts, int count)
    {
        long total = 0;
        for (int at = 0; at < count; ++at) total += texts[at].Length;
        return total;
    }

    void On(World world, int at, string action, Func<Batch, double> read) => world.OnMany(action, batch =>
    {
        counts[at] += batch.Count;
        sum += Total(batch.Agents, batch.Count) + read(batch);
    });

    int Perceive(long t)
    {
        for (int j = 0; j < Players; ++j)
        {
            places[3 * j] = j % 32 * 50;
            places[3 * j + 1] = j / 32 * 50 + t / 4f;
            places[3 * j + 2] = j % 4;
        }
        int rows = 0;
        for (long k = 0; k < agents.Length; ++k)
        {
            long i = k * 3571 % agents.Length, target = 3 * (i * 31 % Players);
            if (t > 1 && (i + t * t) % 5 == 0) continue;
            long root = (i * 7919 + (t + i) / 8 * 104729) % 1000003, h = root * root % 1000003;
            pos[3 * rows] = places[target] + h / 96 % 80 / 4f;
            pos[3 * rows + 1] = places[target + 1] + h / 7680 % 4 / 4f;
            pos[3 * rows + 2] = places[target + 2];
            hp[rows] = 5 + h % 96;
            mood[rows] = (byte)(h / 30720 % 3);
            agents[rows++] = Guid(i + 1);
        }
        return rows;
    }
}
