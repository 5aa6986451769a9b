using System;
using System.Collections.Generic;

namespace Brainyard
{
    // What the game has said since the last tick. Every call checks all that it is given before it notes any.
    sealed class Notes
    {
        const int TicksBetweenSweeps = 256;

        // A spawn, result or event, already encoded in `fields`; or a block of results or events.
        struct Item
        {
            public int Field, Size;
            public ulong? Agent;
            public Block Block;
        }

        public struct Control
        {
            public string Tree, Group;
            public bool? Enabled, Paused;
            public int? Every;
            public bool Reset;
        }

        public readonly Table Agents = new Table(), Entities = new Table(), Shared = new Table();

        readonly int maxEvents;
        readonly Names names = new Names();
        readonly HashSet<ulong> despawned = new HashSet<ulong>(), forgotten = new HashSet<ulong>();
        readonly HashSet<ulong> newcomers = new HashSet<ulong>(); // Spawned in these notes, and not known before.
        readonly Dictionary<ulong, Control> controls = new Dictionary<ulong, Control>();
        readonly List<Item> items = new List<Item>();
        readonly Writer fields = new Writer(), body = new Writer(), changes = new Writer();
        readonly Dictionary<ulong, int> voidBefore =
            new Dictionary<ulong, int>(); // Its items before this index are void.
        int events, ticksSinceSweep;

        public Notes(int maxEvents)
        {
            this.maxEvents = maxEvents;
        }

        public void Spawn(
            ulong agent, int source, string text, IEnumerable<KeyValuePair<string, Value>> vars, string group,
            int every)
        {
            Writer.Check(text, source == SpawnField.Tree ? "a tree's name" : "a brain");
            if (source == SpawnField.Brain && text.Length == 0) throw new ArgumentException("a brain cannot be empty");
            Writer.Check(group ?? "", "a group's name");
            CheckEvery(every);
            vars = vars ?? Array.Empty<KeyValuePair<string, Value>>();
            foreach (var pair in vars)
            {
                Writer.Check(pair.Key, "a key");
                Writer.Check(pair.Value);
            }
            int before = fields.Length, start = fields.Begin(ChangesField.Spawn);
            fields.Number(SpawnField.Agent, agent);
            if (source == SpawnField.Tree)
                fields.Number(source, names.IndexOf(text));
            else
                fields.Text(source, text);
            if (!string.IsNullOrEmpty(group)) fields.Number(SpawnField.Group, names.IndexOf(group));
            if (every != 1) fields.Number(SpawnField.Every, (ulong)every);
            EndItem(ChangesField.Spawn, agent, before, start);
            if (Agents.Renew(agent)) newcomers.Add(agent);
            foreach (var pair in vars) Agents.Set(agent, pair.Key, pair.Value, false);
        }

        // False if the server has never heard of this agent.
        public bool Despawn(ulong agent)
        {
            Agents.Erase(agent);
            Agents.Blocks.Remove(agent);
            controls.Remove(agent);
            if (items.Count > 0) voidBefore[agent] = items.Count;
            if (voidBefore.Count > items.Count / 8) DropVoidItems();
            if (newcomers.Remove(agent)) return false;
            despawned.Add(agent);
            return true;
        }

        public void Merge(ulong agent, Control change)
        {
            Writer.Check(change.Tree ?? "", "a tree's name");
            Writer.Check(change.Group ?? "", "a group's name");
            CheckEvery(change.Every ?? 1);
            Control earlier;
            controls.TryGetValue(agent, out earlier);
            controls[agent] = new Control {
                Tree = change.Tree ?? earlier.Tree,
                Group = change.Group ?? earlier.Group,
                Enabled = change.Enabled ?? earlier.Enabled,
                Paused = change.Paused ?? earlier.Paused,
                Every = change.Every ?? earlier.Every,
                // Off and on again still aborts what was running.
                Reset = change.Reset || earlier.Reset || (earlier.Enabled == false && change.Enabled == true),
            };
        }

        public void Forget(ulong id)
        {
            Entities.Erase(id);
            Entities.Blocks.Remove(id);
            forgotten.Add(id);
        }

        public void Result(ulong agent, ulong id, bool success, Value[] values)
        {
            foreach (Value value in values) Writer.Check(value);
            int before = fields.Length, start = fields.Begin(ChangesField.Results);
            fields.Number(ResultField.Agent, agent);
            fields.Number(ResultField.Id, id);
            fields.Bool(ResultField.Success, success);
            foreach (Value value in values) fields.Value(ResultField.Values, value);
            EndItem(ChangesField.Results, agent, before, start);
        }

        public bool Emit(ulong? agent, string group, string name, Value data)
        {
            Writer.Check(name, "an event's name");
            Writer.Check(data);
            if (events >= maxEvents) DropVoidItems();
            if (events >= maxEvents) return false;
            ++events;
            int before = fields.Length, start = fields.Begin(ChangesField.Events);
            if (agent.HasValue) fields.Number(EventField.Agent, agent.Value);
            if (group != null) fields.Number(EventField.Group, names.IndexOf(group));
            fields.Number(EventField.Name, names.IndexOf(name));
            if (!data.IsNull) fields.Value(EventField.Data, data);
            EndItem(ChangesField.Events, agent, before, start);
            return true;
        }

        public void ResultMany(ulong[] agents, ulong[] ids, bool[] successes, Column[] values, int? count)
        {
            Block block = Agents.Blocks.Start(ChangesField.ResultBlocks, agents, count);
            block.Add("ids", new Column(ColumnField.UnsignedIntegers, ids));
            block.Add("successes", Column.Bools(successes));
            for (int at = 0; at < values.Length; ++at) block.Add("value " + (at + 1), values[at]);
            if (Agents.Blocks.Add(block)) items.Add(new Item { Block = block });
        }

        public bool EmitMany(string name, ulong[] agents, Columns columns, int? count)
        {
            Writer.Check(name, "an event's name");
            Block block = Agents.Blocks.Start(ChangesField.EventBlocks, agents, count, columns);
            if (block.Rows > maxEvents - events) DropVoidItems();
            if (block.Rows > maxEvents - events) return false;
            events += block.Rows;
            block.Name = name;
            if (Agents.Blocks.Add(block)) items.Add(new Item { Block = block });
            return true;
        }

        // A Changes message, which lasts until the next call. The notes are then empty.
        public Writer Take()
        {
            DropVoidItems();
            body.Length = 0;
            TakeIds(despawned, ChangesField.Despawn);
            TakeIds(forgotten, ChangesField.Forget);
            foreach (var pair in controls) WriteControl(pair.Key, pair.Value);
            Shared.WriteVars(body, ChangesField.Shared, names);
            Entities.WriteBlocks(body, ChangesField.Entities, names);
            Agents.WriteBlocks(body, ChangesField.Columns, names);
            WriteItems();
            changes.Length = 0;
            changes.Append(names.Fields);
            changes.Append(body);

            names.Clear();
            items.Clear();
            controls.Clear();
            newcomers.Clear();
            fields.Length = events = 0;
            if (++ticksSinceSweep < TicksBetweenSweeps) return changes;
            ticksSinceSweep = 0;
            Agents.Sweep();
            Entities.Sweep();
            Shared.Sweep();
            return changes;
        }

        static void CheckEvery(int every)
        {
            if (every < 1) throw new ArgumentOutOfRangeException(nameof(every), "must be at least 1");
        }

        void EndItem(int field, ulong? agent, int before, int start)
        {
            fields.End(start);
            items.Add(new Item { Field = field, Agent = agent, Size = fields.Length - before });
        }

        void DropVoidItems()
        {
            if (voidBefore.Count == 0) return;
            int kept = 0, from = 0;
            fields.Length = 0;
            for (int index = 0; index < items.Count; ++index)
            {
                Item item = items[index];
                int mark;
                if (!item.Agent.HasValue || !voidBefore.TryGetValue(item.Agent.Value, out mark) || index >= mark)
                {
                    fields.Append(fields.Bytes, from, item.Size);
                    items[kept++] = item;
                }
                else if (item.Field == ChangesField.Events)
                {
                    --events;
                }
                from += item.Size;
            }
            items.RemoveRange(kept, items.Count - kept);
            voidBefore.Clear();
        }

        void WriteItems()
        {
            int written = 0, end = 0;
            foreach (Item item in items)
            {
                end += item.Size;
                if (item.Block == null) continue;
                body.Append(fields.Bytes, written, end - written);
                written = end;
                item.Block.Write(body, names);
            }
            body.Append(fields.Bytes, written, end - written);
        }

        void TakeIds(HashSet<ulong> ids, int field)
        {
            if (ids.Count == 0) return;
            int start = body.Begin(field);
            foreach (ulong id in ids) body.Varint(id);
            body.End(start);
            ids.Clear();
        }

        void WriteControl(ulong agent, Control change)
        {
            int start = body.Begin(ChangesField.Control);
            body.Number(ControlField.Agent, agent);
            if (change.Enabled.HasValue) body.Bool(ControlField.Enabled, change.Enabled.Value);
            if (change.Tree != null) body.Number(ControlField.Tree, names.IndexOf(change.Tree));
            if (change.Reset) body.Bool(ControlField.Reset, true);
            if (change.Group != null) body.Number(ControlField.Group, names.IndexOf(change.Group));
            if (change.Paused.HasValue) body.Bool(ControlField.Paused, change.Paused.Value);
            if (change.Every.HasValue) body.Number(ControlField.Every, (ulong)change.Every.Value);
            body.End(start);
        }
    }
}
