using System;
using System.Collections.Generic;
using System.IO;

namespace Brainyard
{
    // A column of a CommandTable.
    sealed class Argument
    {
        const double ExactWholes = 1L << 53;
        const long MinusZero = long.MinValue;

        public static readonly string[] Axes = { "x", "y", "z" };

        public readonly Writer Data = new Writer();             // Numbers, floats or ids.
        public readonly List<ulong> Wholes = new List<ulong>(); // Booleans, or indexes into Values.
        public readonly List<Value> Values = new List<Value>(); // For each row, or the dictionary of texts.
        public readonly List<ulong> Unset = new List<ulong>();  // Rows. Only the game's own columns have any.
        public string Key;
        public int List, Width; // List is the field of Column that its items came in.
        public bool Xyz;

        public bool HasNumbers => List == ColumnField.Numbers || List == ColumnField.Floats;

        public int Items
        {
            get
            {
                if (List == ColumnField.Values) return Values.Count;
                if (List == ColumnField.Booleans || List == ColumnField.TextIndexes) return Wholes.Count;
                return Data.Length / (List == ColumnField.Floats ? sizeof(float) : sizeof(double));
            }
        }

        public void Start(string key)
        {
            Key = key;
            List = ColumnField.Values;
            Data.Length = Width = 0;
            Xyz = false;
            Wholes.Clear();
            Values.Clear();
            Unset.Clear();
        }

        // Takes a Column message.
        public void Read(Reader body, List<string> names, TextCache cache)
        {
            Start(Commands.NameIn(names, 0));
            while (body.Next())
            {
                switch (body.Field)
                {
                    case ColumnField.Key: Key = Commands.NameIn(names, body.Number()); continue;
                    case ColumnField.Width: Width = (int)(body.Number() & int.MaxValue); continue;
                    case ColumnField.Xyz: Xyz = body.Number() != 0; continue;
                    case ColumnField.Unset: body.AppendTo(Unset); continue;
                    case ColumnField.Texts: Values.Add(body.Text(cache)); continue;
                    case ColumnField.Values: Values.Add(body.Value(cache)); break;
                    case ColumnField.Booleans:
                    case ColumnField.TextIndexes: body.AppendTo(Wholes); break;
                    case ColumnField.Numbers:
                    case ColumnField.Floats:
                    case ColumnField.FixedIds: body.AppendTo(Data); break;
                    default: continue;
                }
                List = body.Field;
            }
            Commands.Require((Width == 0 || HasNumbers) && (!Xyz || Width <= Axes.Length));
            if (List != ColumnField.TextIndexes) return;
            foreach (ulong index in Wholes) Commands.Require(index < (ulong)Values.Count);
        }

        public double Number(int item) => List == ColumnField.Floats
                                              ? BitConverter.ToSingle(Data.Bytes, item * sizeof(float))
                                              : BitConverter.ToDouble(Data.Bytes, item * sizeof(double));

        public Value At(int row)
        {
            if (List == ColumnField.Values) return Values[row];
            if (List == ColumnField.TextIndexes) return Values[(int)Wholes[row]];
            if (List == ColumnField.Booleans) return Wholes[row] != 0;
            if (List == ColumnField.FixedIds) return BitConverter.ToUInt64(Data.Bytes, row * sizeof(ulong));
            if (Width == 0) return ValueOf(Number(row));
            if (Xyz)
            {
                var entries = new KeyValuePair<Value, Value>[Width];
                for (int axis = 0; axis < Width; ++axis)
                    entries[axis] = new KeyValuePair<Value, Value>(Axes[axis], ValueOf(Number(row * Width + axis)));
                return new Value(ValueKind.Map, 0, entries);
            }
            var items = new Value[Width];
            for (int at = 0; at < Width; ++at) items[at] = ValueOf(Number(row * Width + at));
            return new Value(ValueKind.List, 0, items);
        }

        static Value ValueOf(double number)
        {
            bool isWhole = Math.Abs(number) <= ExactWholes && (long)number == number
                           && BitConverter.DoubleToInt64Bits(number) != MinusZero;
            return isWhole ? (Value)(long)number : number;
        }
    }

    // Commands with one action and the same argument names. With no action, cancellations.
    sealed class CommandTable
    {
        public readonly Writer Agents = new Writer();
        public readonly List<ulong> Ids = new List<ulong>(); // Empty if they are not awaited.
        public readonly Pool<Argument> Arguments = new Pool<Argument>();
        public string Action;
        public int RowsInRuns;

        public int Rows => Agents.Length / sizeof(ulong);

        public ulong Agent(int row) => BitConverter.ToUInt64(Agents.Bytes, row * sizeof(ulong));

        public ulong Id(int row) => Ids.Count > 0 ? Ids[row] : 0;

        public void Start(string action)
        {
            Action = action;
            Agents.Length = RowsInRuns = 0;
            Ids.Clear();
            Arguments.Clear();
        }
    }

    // Rows of a table that are next in the reply's order.
    sealed class Run
    {
        public CommandTable Table;
        public int From, To;
    }

    // A reply's commands, kept as tables in whichever form the server sent them.
    sealed class Commands
    {
        readonly Pool<CommandTable> tables = new Pool<CommandTable>();

        // Of the part being read.
        readonly List<string> names = new List<string>();
        readonly List<ulong> agents = new List<ulong>(), actions = new List<ulong>(), ids = new List<ulong>(),
                             counts = new List<ulong>(), keys = new List<ulong>(), pairs = new List<ulong>();
        readonly List<Value> values = new List<Value>();
        readonly List<Reader> unreadTables = new List<Reader>();
        readonly Dictionary<ulong, CommandTable> latest = new Dictionary<ulong, CommandTable>(); // For each action.

        public readonly Pool<Run> Runs = new Pool<Run>();

        public void Clear()
        {
            tables.Clear();
            Runs.Clear();
        }

        // Takes the commands of a Commands message, and passes over its other fields.
        public void AddPart(Reader body, TextCache cache)
        {
            ClearPart();
            while (body.Next())
            {
                switch (body.Field)
                {
                    case CommandsField.Names: names.Add(body.Text(cache)); break;
                    case CommandsField.Agents: body.AppendTo(agents); break;
                    case CommandsField.Actions: body.AppendTo(actions); break;
                    case CommandsField.Ids: body.AppendTo(ids); break;
                    case CommandsField.ArgumentCounts: body.AppendTo(counts); break;
                    case CommandsField.ArgumentKeys: body.AppendTo(keys); break;
                    case CommandsField.ArgumentValues: values.Add(body.Value(cache)); break;
                    case CommandsField.Tables: unreadTables.Add(body.Message()); break;
                    case CommandsField.Runs: body.AppendTo(pairs); break;
                }
            }
            AddListed();
            int first = tables.Count;
            foreach (Reader table in unreadTables) ReadTable(table, cache);
            for (int at = 0; at < pairs.Count; at += 2)
            {
                Require(at + 1 < pairs.Count && pairs[at] < (ulong)unreadTables.Count);
                AddRun(tables[first + (int)pairs[at]], pairs[at + 1]);
            }
        }

        public static string NameIn(List<string> names, ulong index)
        {
            Require(index < (ulong)names.Count);
            return names[(int)index];
        }

        public static void Require(bool holds)
        {
            if (!holds) throw new InvalidDataException("the reply's columns do not fit together");
        }

        void ClearPart()
        {
            names.Clear();
            agents.Clear();
            actions.Clear();
            ids.Clear();
            counts.Clear();
            keys.Clear();
            pairs.Clear();
            values.Clear();
            unreadTables.Clear();
            latest.Clear();
        }

        string Name(ulong index) => NameIn(names, index);

        string Action(ulong index) => index == 0 ? null : Name(index);

        void AddRun(CommandTable table, ulong rows)
        {
            Require(rows <= (ulong)(table.Rows - table.RowsInRuns));
            if (rows == 0) return;
            if (Runs.Count == 0 || Runs[Runs.Count - 1].Table != table)
            {
                Run run = Runs.Add();
                run.Table = table;
                run.From = table.RowsInRuns;
            }
            Runs[Runs.Count - 1].To = table.RowsInRuns += (int)rows;
        }

        void ReadTable(Reader body, TextCache cache)
        {
            CommandTable table = tables.Add();
            table.Start(null);
            while (body.Next())
            {
                if (body.Field == CommandTableField.Action) table.Action = Action(body.Number());
                if (body.Field == CommandTableField.Agents) body.AppendTo(table.Agents);
                if (body.Field == CommandTableField.Ids) body.AppendTo(table.Ids);
                if (body.Field == CommandTableField.Arguments)
                    table.Arguments.Add().Read(body.Message(), names, cache);
            }
            Require(table.Ids.Count == 0 || table.Ids.Count == table.Rows);
            for (int at = 0; at < table.Arguments.Count; ++at)
                Require(table.Arguments[at].Items == (long)table.Rows * Math.Max(table.Arguments[at].Width, 1));
        }

        // Sorts the commands of a server without the bulk form into tables.
        void AddListed()
        {
            int size = agents.Count, next = 0;
            Require(actions.Count == size && keys.Count == values.Count);
            Require((ids.Count == 0 || ids.Count == size) && (counts.Count == 0 || counts.Count == size));
            for (int at = 0; at < size; ++at)
            {
                ulong id = ids.Count > 0 ? ids[at] : 0, count = counts.Count > 0 ? counts[at] : 0;
                Require(count <= (ulong)(keys.Count - next));
                CommandTable table = TableFor(actions[at], id != 0, next, (int)count);
                table.Agents.FixedId(agents[at]);
                if (id != 0) table.Ids.Add(id);
                for (int place = 0; place < (int)count; ++place) table.Arguments[place].Values.Add(values[next++]);
                AddRun(table, 1);
            }
            Require(next == keys.Count);
        }

        CommandTable TableFor(ulong action, bool isAwaited, int firstKey, int count)
        {
            CommandTable table;
            bool fits = latest.TryGetValue(action, out table) && table.Ids.Count > 0 == isAwaited
                        && table.Arguments.Count == count;
            for (int at = 0; fits && at < count; ++at) fits = table.Arguments[at].Key == Name(keys[firstKey + at]);
            if (fits) return table;
            latest[action] = table = tables.Add();
            table.Start(Action(action));
            for (int at = 0; at < count; ++at) table.Arguments.Add().Start(Name(keys[firstKey + at]));
            return table;
        }
    }
}
