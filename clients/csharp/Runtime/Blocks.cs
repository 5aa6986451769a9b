using System;
using System.Collections.Generic;

namespace Brainyard
{
    // One bulk call that waits for the next tick. The first two columns of results are their ids and successes.
    sealed class Block
    {
        // With more, one call's tick could pass a server's default frame_bytes, which is final.
        const int MostMiB = 48;

        readonly Writer ids = new Writer();
        readonly Pool<Packed> columns = new Pool<Packed>();
        int field; // Of Changes.
        bool mayBeLonger;
        long bytes;

        public string Name { get; set; }
        public int Rows => ids.Length / sizeof(ulong);
        public bool SetsVariables => field == ChangesField.Columns || field == ChangesField.Entities;

        public ulong Id(int row) => BitConverter.ToUInt64(ids.Bytes, row * sizeof(ulong));

        public void Start(int changesField, ulong[] given, int? count)
        {
            if (given == null) throw new ArgumentNullException(null, "the ids are null");
            if (count < 0 || count > given.Length)
                throw new ArgumentOutOfRangeException(nameof(count), $"must be from 0 to {given.Length}");
            bytes = 0;
            AddBytes((long)(count ?? given.Length) * sizeof(ulong));
            field = changesField;
            mayBeLonger = count.HasValue;
            columns.Clear();
            ids.Length = 0;
            ids.Append(given, 0, (int)bytes);
        }

        public void Add(string key, Column column)
        {
            Packed packed = columns.Add();
            packed.Fill(key, column, Rows, mayBeLonger);
            AddBytes(packed.CountBytes());
        }

        public string Keys()
        {
            string keys = "";
            for (int at = 0; at < columns.Count; ++at) keys += columns[at].Key.Length + " " + columns[at].Key;
            return keys;
        }

        // Drops all but these rows, which are in falling order.
        public void Keep(List<int> rows)
        {
            if (rows.Count == Rows) return;
            for (int at = 0; at < columns.Count; ++at) columns[at].Keep(rows, Rows);
            Packed.Keep(ids, rows, Rows);
        }

        public void Write(Writer to, Names names)
        {
            if (Rows == 0) return;
            int start = to.BeginLarge(field), first = 0, columnField = BlockField.Vars;
            if (field == ChangesField.EventBlocks)
            {
                to.Number(EventBlockField.Name, names.IndexOf(Name));
                to.Field(EventBlockField.Agents, ids);
                columnField = EventBlockField.Fields;
            }
            else if (field == ChangesField.ResultBlocks)
            {
                to.Field(ResultBlockField.Agents, ids);
                to.Field(ResultBlockField.Ids, columns[first++].Data);
                to.Field(ResultBlockField.Successes, columns[first++].Data);
                columnField = ResultBlockField.Values;
            }
            else
            {
                to.Field(BlockField.FixedIds, ids);
            }
            for (int at = first; at < columns.Count; ++at) columns[at].Write(to, columnField, names);
            to.EndLarge(start);
        }

        void AddBytes(long more)
        {
            if ((bytes += more) > MostMiB << 20)
                throw new ArgumentException($"a bulk call may hold {MostMiB} MiB; spread its rows over several ticks");
        }
    }

    // The bulk calls about agents, or about entities, in their order.
    sealed class Blocks
    {
        readonly List<Block> all = new List<Block>();
        readonly Queue<Block> spare = new Queue<Block>();
        // How many blocks there were when each id was despawned or forgotten.
        readonly Dictionary<ulong, int> removed = new Dictionary<ulong, int>();
        readonly List<int> kept = new List<int>();
        long load;     // Rows and removals.
        long mostRows; // The most that have been left after dropping replaced rows.

        // The block counts only once it is added.
        public Block Start(int field, ulong[] ids, int? count, Columns columns = null)
        {
            Block block = spare.Count > 0 ? spare.Dequeue() : new Block();
            block.Start(field, ids, count);
            if (columns == null) return block;
            foreach (var pair in columns) block.Add(pair.Key, pair.Value);
            return block;
        }

        // False if it has no rows, and so is not needed.
        public bool Add(Block block)
        {
            if (block.Rows == 0)
            {
                spare.Enqueue(block);
                return false;
            }
            all.Add(block);
            Grow(block.Rows);
            return true;
        }

        public void Remove(ulong id)
        {
            if (all.Count == 0) return;
            removed[id] = all.Count;
            Grow(1);
        }

        // Writes those that set variables. The others have their places among the results and events, and last
        // until the next Start.
        public void Take(Writer to, Names names)
        {
            DropRemoved();
            foreach (Block block in all)
            {
                if (block.SetsVariables) block.Write(to, names);
                spare.Enqueue(block);
            }
            all.Clear();
            load = 0;
        }

        // Keeps frames from piling up while no tick can go. A game whose ticks do go soon stops paying for that.
        void Grow(int more)
        {
            if ((load += more) <= mostRows * 3 / 2 + 1024) return;
            DropRemoved();
            DropReplaced();
            all.RemoveAll(block => block.Rows == 0);
            load = 0;
            foreach (Block block in all) load += block.Rows;
            mostRows = Math.Max(mostRows, load);
        }

        void DropRemoved()
        {
            for (int at = 0; removed.Count > 0 && at < all.Count; ++at)
            {
                kept.Clear();
                for (int row = all[at].Rows - 1, blocks; row >= 0; --row)
                {
                    if (!removed.TryGetValue(all[at].Id(row), out blocks) || blocks <= at) kept.Add(row);
                }
                all[at].Keep(kept);
            }
            removed.Clear();
        }

        void DropReplaced()
        {
            var later = new Dictionary<string, HashSet<ulong>>();
            for (int at = all.Count - 1; at >= 0; --at)
            {
                Block block = all[at];
                if (!block.SetsVariables) continue;
                HashSet<ulong> seen;
                if (!later.TryGetValue(block.Keys(), out seen)) later.Add(block.Keys(), seen = new HashSet<ulong>());
                kept.Clear();
                for (int row = block.Rows - 1; row >= 0; --row)
                {
                    if (seen.Add(block.Id(row))) kept.Add(row);
                }
                block.Keep(kept);
            }
        }
    }
}
