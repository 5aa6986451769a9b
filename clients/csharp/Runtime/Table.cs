using System.Collections.Generic;

namespace Brainyard
{
    // The values that the game last gave to its agents, or to its entities, and which of them are unsent.
    sealed class Table
    {
        const int MostCellsToSearch = 12;
        const long TwoTo53 = 1L << 53;
        const long OwnList = 1; // In a list's Bits: nobody else has it, so it may be changed.

        sealed class Row
        {
            public ulong Id;
            public readonly List<Cell> Cells = new List<Cell>();
            public Dictionary<string, Cell> ByKey;
        }

        sealed class Column
        {
            public string Key;
            public int Cells;
            public readonly List<Cell> Unsent = new List<Cell>();
        }

        sealed class Cell
        {
            public Row Row; // Null once it is erased.
            public string Key;
            public Column Column;
            public Value Value;
            public bool Known, Unsent, AmongNulls, NulledLately;
        }

        readonly Dictionary<ulong, Row> rows = new Dictionary<ulong, Row>();
        readonly Dictionary<string, Column> columns = new Dictionary<string, Column>();
        readonly List<Column> unsent = new List<Column>();
        readonly List<Cell> nulls = new List<Cell>();
        Row recent;
        int erasedUnsent;

        public Blocks Blocks { get; } = new Blocks();

        public void Set(ulong id, string key, Value value, bool always)
        {
            if (value.Kind >= ValueKind.Text) Writer.Check(value);
            Cell cell = CellOf(id, key);
            if (value.IsNull)
            {
                if (!cell.AmongNulls) nulls.Add(cell);
                cell.AmongNulls = cell.NulledLately = true;
            }
            if (cell.Known && !always && cell.Value.Equals(value)) return;
            cell.Value = value;
            MarkUnsent(cell);
        }

        public void SetVector(ulong id, string key, int size, double x, double y, double z)
        {
            Cell cell = CellOf(id, key);
            Value[] items = cell.Value.ItemArray;
            if (cell.Known && items.Length == size && items[0] == x && items[1] == y && (size == 2 || items[2] == z))
                return;
            if (items.Length != size || cell.Value.Bits != OwnList)
                cell.Value = new Value(ValueKind.List, OwnList, items = new Value[size]);
            items[0] = x;
            items[1] = y;
            if (size == 3) items[2] = z;
            MarkUnsent(cell);
        }

        // Forgets what Set gave these keys. So any such value that the tick has is newer, and goes after the blocks.
        public void SetMany(int field, ulong[] ids, Columns given, int? count)
        {
            Block block = Blocks.Start(field, ids, count, given);
            if (given == null || given.Count == 0) return;
            foreach (var pair in given)
            {
                if (!columns.ContainsKey(pair.Key)) continue;
                for (int at = 0; at < block.Rows; ++at)
                {
                    Row row;
                    Cell cell = rows.TryGetValue(ids[at], out row) ? Find(row, pair.Key) : null;
                    if (cell != null) Remove(cell);
                }
            }
            DropErased();
            Blocks.Add(block);
        }

        // Gives the id a row, and has the next value of each key sent. True if it had no row.
        public bool Renew(ulong id)
        {
            int before = rows.Count;
            foreach (Cell cell in RowOf(id).Cells) cell.Known = false;
            return rows.Count > before;
        }

        public void Erase(ulong id)
        {
            Row row;
            if (!rows.TryGetValue(id, out row)) return;
            rows.Remove(id);
            recent = null;
            foreach (Cell cell in row.Cells) Release(cell);
            DropErased();
        }

        public void EraseIfAllSent(ulong id)
        {
            Row row;
            if (rows.TryGetValue(id, out row) && !row.Cells.Exists(cell => cell.Unsent)) Erase(id);
        }

        // A column's numbers and its other values go in separate blocks, so that one null does not unpack the rest.
        public void WriteBlocks(Writer to, int field, Names names)
        {
            Blocks.Take(to, names);
            foreach (Column column in unsent)
            {
                WriteBlock(to, field, names, column, true);
                WriteBlock(to, field, names, column, false);
            }
            MarkAllSent();
        }

        // For a table of one id.
        public void WriteVars(Writer to, int field, Names names)
        {
            foreach (Column column in unsent)
            {
                int start = to.Begin(field);
                to.Number(VarField.Key, names.IndexOf(column.Key));
                to.Value(VarField.Value, column.Unsent[0].Value);
                to.End(start);
            }
            MarkAllSent();
        }

        // Frees the cells that have been null since the sweep before. Nothing may be unsent.
        public void Sweep()
        {
            int kept = 0;
            for (int at = 0; at < nulls.Count; ++at)
            {
                Cell cell = nulls[at];
                bool isNull = cell.Row != null && cell.Value.IsNull;
                cell.AmongNulls = isNull && cell.NulledLately;
                cell.NulledLately = false;
                if (cell.AmongNulls) nulls[kept++] = cell;
                if (!cell.AmongNulls && isNull) Remove(cell);
            }
            nulls.RemoveRange(kept, nulls.Count - kept);
        }

        Row RowOf(ulong id)
        {
            if ((recent == null || recent.Id != id) && !rows.TryGetValue(id, out recent))
                rows.Add(id, recent = new Row { Id = id });
            return recent;
        }

        Cell CellOf(ulong id, string key)
        {
            Row row = RowOf(id);
            return Find(row, key) ?? AddCell(row, key);
        }

        static Cell Find(Row row, string key)
        {
            Cell found;
            if (row.ByKey != null) return row.ByKey.TryGetValue(key, out found) ? found : null;
            for (int at = 0; at < row.Cells.Count; ++at)
            {
                if (row.Cells[at].Key == key) return row.Cells[at];
            }
            return null;
        }

        Cell AddCell(Row row, string key)
        {
            Writer.Check(key, "a key");
            Column column;
            if (!columns.TryGetValue(key, out column)) columns.Add(key, column = new Column { Key = key });
            ++column.Cells;
            var added = new Cell { Row = row, Key = column.Key, Column = column };
            row.Cells.Add(added);
            row.ByKey?.Add(key, added);
            if (row.ByKey != null || row.Cells.Count <= MostCellsToSearch) return added;
            row.ByKey = new Dictionary<string, Cell>();
            foreach (Cell cell in row.Cells) row.ByKey.Add(cell.Key, cell);
            return added;
        }

        // Cells that come and go during an outage must not pile up.
        void DropErased()
        {
            if (erasedUnsent <= rows.Count + 1024) return;
            erasedUnsent = 0;
            foreach (Column column in unsent) column.Unsent.RemoveAll(cell => cell.Row == null);
            unsent.RemoveAll(column => column.Unsent.Count == 0);
            nulls.RemoveAll(cell => cell.Row == null);
        }

        void Remove(Cell cell)
        {
            cell.Row.Cells.Remove(cell);
            cell.Row.ByKey?.Remove(cell.Key);
            Release(cell);
        }

        void Release(Cell cell)
        {
            cell.Row = null;
            if (cell.Unsent) ++erasedUnsent;
            if (--cell.Column.Cells == 0) columns.Remove(cell.Key);
        }

        void MarkUnsent(Cell cell)
        {
            cell.Known = true;
            if (cell.Unsent) return;
            cell.Unsent = true;
            if (cell.Column.Unsent.Count == 0) unsent.Add(cell.Column);
            cell.Column.Unsent.Add(cell);
        }

        static bool Belongs(Cell cell, bool numbers)
        {
            ValueKind kind = cell.Value.Kind;
            long bits = cell.Value.Bits;
            return cell.Row != null
                   && numbers
                          == (kind == ValueKind.Double
                              || (kind == ValueKind.Integer && bits > -TwoTo53 && bits < TwoTo53));
        }

        static void WriteBlock(Writer to, int field, Names names, Column column, bool numbers)
        {
            int before = to.Length, block = to.Begin(field), ids = to.Begin(BlockField.Ids), count = 0;
            foreach (Cell cell in column.Unsent)
            {
                if (!Belongs(cell, numbers)) continue;
                to.Varint(cell.Row.Id);
                ++count;
            }
            if (count == 0)
            {
                to.Length = before;
                return;
            }
            to.End(ids);
            int vars = to.Begin(BlockField.Vars);
            to.Number(ColumnField.Key, names.IndexOf(column.Key));
            if (numbers) to.Head(ColumnField.Numbers, count * sizeof(double));
            foreach (Cell cell in column.Unsent)
            {
                if (!Belongs(cell, numbers)) continue;
                if (numbers)
                    to.Fixed64(cell.Value.AsDouble());
                else
                    to.Value(ColumnField.Values, cell.Value);
            }
            to.End(vars);
            to.End(block);
        }

        void MarkAllSent()
        {
            foreach (Column column in unsent)
            {
                foreach (Cell cell in column.Unsent) cell.Unsent = false;
                column.Unsent.Clear();
            }
            unsent.Clear();
            erasedUnsent = 0;
        }
    }
}
