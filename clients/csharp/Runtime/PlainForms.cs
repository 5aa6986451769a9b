using System;
using System.Collections.Generic;

namespace Brainyard
{
    // Rewrites a tick for a server without the bulk forms. Ticks are kept in those forms, since the server that
    // gets one again may not be the one that got it first.
    sealed class PlainForms
    {
        readonly TextCache cache = new TextCache();
        readonly List<string> names = new List<string>();

        // Of the block being read.
        readonly Writer agents = new Writer();
        readonly List<ulong> ids = new List<ulong>(), successes = new List<ulong>();
        readonly Pool<Argument> columns = new Pool<Argument>();

        int Rows => agents.Length / sizeof(ulong);

        // Takes a Changes message of ours, and appends its fields.
        public void Write(Writer to, Writer changes)
        {
            names.Clear();
            for (var body = new Reader(changes.Bytes, 0, changes.Length); body.Next();)
            {
                agents.Length = 0;
                columns.Clear();
                if (body.Field == ChangesField.Names) names.Add(body.Peek().Text(cache));
                if (body.Field == ChangesField.Columns || body.Field == ChangesField.Entities)
                    WriteBlock(to, body.Field, body.Message());
                else if (body.Field == ChangesField.EventBlocks)
                    WriteEvents(to, body.Message());
                else if (body.Field == ChangesField.ResultBlocks)
                    WriteResults(to, body.Message());
                else
                    body.CopyTo(to);
            }
        }

        static bool HasBulkField(Reader column)
        {
            while (column.Next())
            {
                if (column.Field == ColumnField.FixedIds || column.Field == ColumnField.TextIndexes
                    || column.Field == ColumnField.Unset || column.Field == ColumnField.Xyz)
                    return true;
            }
            return false;
        }

        ulong Agent(int row) => BitConverter.ToUInt64(agents.Bytes, row * sizeof(ulong));

        Argument AddColumn(Reader body)
        {
            Argument column = columns.Add();
            column.Read(body, names, cache);
            return column;
        }

        static Value At(Argument column, int row) =>
            column.Unset.BinarySearch((ulong)row) >= 0 ? Value.Null : column.At(row);

        void WriteBlock(Writer to, int field, Reader block)
        {
            int start = to.Begin(field);
            while (block.Next())
            {
                if (block.Field == BlockField.FixedIds)
                {
                    block.AppendTo(agents);
                    int list = to.Begin(BlockField.Ids);
                    for (int row = 0; row < Rows; ++row) to.Varint(Agent(row));
                    to.End(list);
                }
                else if (Rows > 0 && HasBulkField(block.Peek().Message()))
                {
                    Argument column = AddColumn(block.Message());
                    int vars = to.Begin(BlockField.Vars);
                    to.Number(ColumnField.Key, (ulong)names.IndexOf(column.Key));
                    for (int row = 0; row < Rows; ++row) to.Value(ColumnField.Values, At(column, row));
                    to.End(vars);
                }
                else
                {
                    block.CopyTo(to);
                }
            }
            to.End(start);
        }

        void WriteEvents(Writer to, Reader block)
        {
            ulong name = 0;
            while (block.Next())
            {
                if (block.Field == EventBlockField.Name) name = block.Number();
                if (block.Field == EventBlockField.Agents) block.AppendTo(agents);
                if (block.Field == EventBlockField.Fields) AddColumn(block.Message());
            }
            for (int row = 0; row < Rows; ++row)
            {
                int start = to.Begin(ChangesField.Events);
                to.Number(EventField.Agent, Agent(row));
                to.Number(EventField.Name, name);
                if (columns.Count > 0) WriteData(to, row);
                to.End(start);
            }
        }

        void WriteData(Writer to, int row)
        {
            int data = to.Begin(EventField.Data), map = to.Begin(ValueField.Map);
            for (int at = 0; at < columns.Count; ++at)
            {
                Value value = At(columns[at], row);
                if (value.IsNull) continue;
                to.Value(ValueMapField.Keys, columns[at].Key);
                to.Value(ValueMapField.Values, value);
            }
            to.End(map);
            to.End(data);
        }

        void WriteResults(Writer to, Reader block)
        {
            ids.Clear();
            successes.Clear();
            while (block.Next())
            {
                if (block.Field == ResultBlockField.Agents) block.AppendTo(agents);
                if (block.Field == ResultBlockField.Ids) block.AppendTo(ids);
                if (block.Field == ResultBlockField.Successes) block.AppendTo(successes);
                if (block.Field == ResultBlockField.Values) AddColumn(block.Message());
            }
            for (int row = 0; row < Rows; ++row)
            {
                int start = to.Begin(ChangesField.Results);
                to.Number(ResultField.Agent, Agent(row));
                to.Number(ResultField.Id, ids[row]);
                to.Number(ResultField.Success, successes[row]);
                for (int at = 0; at < columns.Count; ++at) to.Value(ResultField.Values, At(columns[at], row));
                to.End(start);
            }
        }
    }
}
