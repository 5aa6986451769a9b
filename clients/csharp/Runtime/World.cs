using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Threading.Tasks;

namespace Brainyard
{
    /// <summary>
    /// A game's side of one world of agents. One thread uses it at a time. Only <see cref="Step"/> and
    /// <see cref="Wait"/> wait for the network. A call with a name, value or time that the protocol cannot carry
    /// throws <see cref="ArgumentException"/>, and changes nothing.
    /// </summary>
    public sealed partial class World : IDisposable
    {
        const double LatestSeconds = 9e9;
        const int LongestNapMs = 20; // Timeouts are looked at this often while waiting.

        readonly Session session;
        readonly Notes notes;
        readonly int maxInFlight;

        /// <summary>Starts to connect, and waits for nothing.</summary>
        public World(string name, WorldOptions options = null)
        {
            options = options ?? new WorldOptions();
            session = new Session(name, options);
            notes = new Notes(options.MaxEvents);
            maxInFlight = options.MaxInFlight;
        }

        /// <summary>Whether the world is open on a server.</summary>
        public bool Connected => session.Connected;

        /// <summary>Why the world has failed for good, or null.</summary>
        public Notice Failure => session.Failure;

        /// <summary>Of the last tick sent; at first, of the world as it was opened.</summary>
        public ulong TickNumber => session.LastTick;

        /// <summary>Of the last tick sent; at first, of the world as it was opened.</summary>
        public double Time => session.LastTime;

        /// <summary>Ticks whose commands are still to come.</summary>
        public int InFlight => (int)(sent - delivered);

        /// <summary>Adds an agent, which ticks when (tick + id) mod <paramref name="every"/> is 0.</summary>
        public void Spawn(
            ulong agent, string tree, IReadOnlyDictionary<string, Value> vars = null, string group = null,
            int every = 1) => notes.Spawn(agent, SpawnField.Tree, tree, vars, group, every);

        /// <summary>Adds an agent that carries on from an exported brain.</summary>
        public void Import(
            ulong agent, string brain, IReadOnlyDictionary<string, Value> vars = null, string group = null,
            int every = 1) => notes.Spawn(agent, SpawnField.Brain, brain, vars, group, every);

        /// <summary>Removes an agent. From now on its commands are dropped, and its id is free.</summary>
        public void Despawn(ulong agent)
        {
            if (notes.Despawn(agent) && InFlight > 0) gone[agent] = sent;
        }

        /// <summary>Changes what is named. The group "" is none.</summary>
        public void Control(
            ulong agent, string tree = null, bool? enabled = null, bool? paused = null, string group = null,
            int? every = null, bool reset = false) =>
            notes.Merge(
                agent, new Notes.Control {
                    Tree = tree, Enabled = enabled, Paused = paused, Group = group, Every = every, Reset = reset
                });

        /// <summary>Sets a variable, unless that is the value that you last gave it.</summary>
        public void Set(ulong agent, string key, Value value) => notes.Agents.Set(agent, key, value, false);

        /// <summary>Sets a variable to the list [x, y], with no garbage.</summary>
        public void Set(ulong agent, string key, double x, double y) => notes.Agents.SetVector(agent, key, 2, x, y, 0);

        /// <summary>Sets a variable to the list [x, y, z], with no garbage.</summary>
        public void Set(ulong agent, string key, double x, double y, double z) =>
            notes.Agents.SetVector(agent, key, 3, x, y, z);

        /// <summary>Sets a variable regardless: for a key that the brain writes too.</summary>
        public void Overwrite(ulong agent, string key, Value value) => notes.Agents.Set(agent, key, value, true);

        /// <summary>Sets a variable that all agents read.</summary>
        public void SetShared(string key, Value value) => notes.Shared.Set(0, key, value, false);

        /// <summary>Sets a fact about a player or a thing.</summary>
        public void SetEntity(ulong id, string key, Value value) => notes.Entities.Set(id, key, value, false);

        /// <summary>Sets a fact to the list [x, y], with no garbage.</summary>
        public void SetEntity(ulong id, string key, double x, double y) =>
            notes.Entities.SetVector(id, key, 2, x, y, 0);

        /// <summary>Sets a fact to the list [x, y, z], with no garbage.</summary>
        public void SetEntity(ulong id, string key, double x, double y, double z) =>
            notes.Entities.SetVector(id, key, 3, x, y, z);

        /// <summary>Drops the facts about an entity.</summary>
        public void Forget(ulong id) => notes.Forget(id);

        /// <summary>Answers an awaited command. The values become its node's outputs.</summary>
        public void Result(ulong agent, ulong id, bool success, params Value[] values) =>
            notes.Result(agent, id, success, values ?? Array.Empty<Value>());

        /// <summary>Sends an event to every agent. False, and it is dropped, if MaxEvents are waiting.</summary>
        public bool Emit(string name, Value data = default(Value)) => notes.Emit(null, null, name, data);

        /// <summary>As <see cref="Emit"/>, to one agent.</summary>
        public bool EmitTo(ulong agent, string name, Value data = default(Value)) =>
            notes.Emit(agent, null, name, data);

        /// <summary>As <see cref="Emit"/>, to a group.</summary>
        public bool EmitToGroup(string group, string name, Value data = default(Value))
        {
            Writer.Check(group, "a group's name");
            return notes.Emit(null, group, name, data);
        }

        /// <summary>
        /// As <see cref="Overwrite"/> for each agent and column, at a fraction of the cost. The agents may be in any
        /// order. All arrays must have the same number of rows, unless a <paramref name="count"/> says how many of
        /// them are in use.
        /// </summary>
        public void SetMany(ulong[] agents, Columns columns, int? count = null) =>
            notes.Agents.SetMany(ChangesField.Columns, agents, columns, count);

        /// <summary>As <see cref="SetMany"/>, for entities.</summary>
        public void SetEntities(ulong[] ids, Columns columns, int? count = null) =>
            notes.Entities.SetMany(ChangesField.Entities, ids, columns, count);

        /// <summary>As <see cref="Result"/> for each row. The columns hold its first value, second and so on.</summary>
        public void ResultMany(
            ulong[] agents, ulong[] ids, bool[] successes, Column[] values = null, int? count = null) =>
            notes.ResultMany(agents, ids, successes, values ?? Array.Empty<Column>(), count);

        /// <summary>Sends each agent an event whose data is a map of its row. False if they pass MaxEvents.</summary>
        public bool EmitMany(string name, ulong[] agents, Columns columns = null, int? count = null) =>
            notes.EmitMany(name, agents, columns, count);

        /// <summary>
        /// Sends the changes as a tick at this game time, in seconds. False, and they stay, if it cannot go now.
        /// </summary>
        public bool Tick(double time)
        {
            if (!(Math.Abs(time) <= LatestSeconds))
                throw new ArgumentOutOfRangeException(nameof(time), "is out of range; it counts seconds");
            if (Micros(time) < Micros(Time))
                throw new ArgumentOutOfRangeException(nameof(time), "is before the world's, " + (Value)Time);
            if (!Connected || session.DestroyRef != 0 || InFlight >= maxInFlight) return false;
            ++sent;
            session.SendTick(time, notes.Take());
            return true;
        }

        /// <summary>
        /// Polls until the world is open and every tick and request has its answer. False if it failed first, or
        /// <paramref name="longest"/> passed.
        /// </summary>
        public bool Wait(TimeSpan longest)
        {
            long began = Stopwatch.GetTimestamp();
            while (true)
            {
                Poll();
                if (HasEnded) return Failure == null;
                if (Connected && InFlight == 0 && session.Requests.Count == 0) return true;
                double leftMs =
                    longest.TotalMilliseconds - (Stopwatch.GetTimestamp() - began) * 1000.0 / Stopwatch.Frequency;
                if (leftMs <= 0 && longest != System.Threading.Timeout.InfiniteTimeSpan) return false;
                session.Wait(leftMs > 0 && leftMs < LongestNapMs ? (int)Math.Ceiling(leftMs) : LongestNapMs);
            }
        }

        /// <summary>Waits until it can tick, ticks, and waits for every answer.</summary>
        /// <exception cref="WorldException">The world has failed or been closed.</exception>
        public void Step(double time)
        {
            RefuseInsideHandler();
            while (!Tick(time))
            {
                if (!Wait(TimeSpan.MaxValue) || closed) throw new WorldException(Ending);
            }
            if (!Wait(TimeSpan.MaxValue)) throw new WorldException(Ending);
        }

        /// <summary>Copies brains: null for an unknown agent. The task ends inside <see cref="Poll"/>.</summary>
        public Task<string[]> ExportAsync(params ulong[] agents)
        {
            var body = new Writer();
            foreach (ulong agent in agents) body.Number(ExportField.Agents, agent);
            return Request(RequestField.Export, body, reply => reply.Brains.ToArray());
        }

        /// <summary>Lists the agents that the server has. The task ends inside <see cref="Poll"/>.</summary>
        public Task<ListedAgent[]> ListAsync() =>
            Request(RequestField.List, new Writer(), reply => reply.Listed.ToArray());

        /// <summary>
        /// Deletes the world from the server and its store, then closes. The task ends inside <see cref="Poll"/>.
        /// </summary>
        public Task DestroyAsync() => Request(RequestField.Close, new Writer(), reply => true);

        /// <summary>Hangs up, and fails the requests that have no answer. The world stays on the server.</summary>
        public void Dispose()
        {
            Close();
            if (!polling) FailRequests();
        }

        static double Micros(double seconds) => Math.Round(seconds * 1e6, MidpointRounding.AwayFromZero);
    }
}
