using System;
using System.Collections.Generic;

namespace Brainyard
{
    /// <summary>
    /// Commands of one action that stand together in a reply. Row n is a command for <c>Agents[n]</c>. The methods
    /// give an argument of every row, with 0, "" or false where that is absent or of another kind. The next batch
    /// reuses this object and its arrays, which may be longer than <see cref="Count"/> rows.
    /// </summary>
    public sealed class Batch
    {
        readonly List<Array> arrays = new List<Array>();
        int lent; // So many of them, from the first, are in this batch's use.
        CommandTable table;
        int from;

        internal Batch()
        {
        }

        /// <summary>Such as "attack".</summary>
        public string Action => table.Action;

        /// <summary>How many commands it has.</summary>
        public int Count { get; private set; }

        /// <summary>Who is to do each.</summary>
        public ulong[] Agents { get; private set; }

        /// <summary>Null unless the brains await results.</summary>
        public ulong[] CommandIds { get; private set; }

        /// <summary>An argument that is a number.</summary>
        public double[] Numbers(string key) => Points(key, 0);

        /// <summary>A list of numbers, or a map of x, y and z, as <paramref name="width"/> numbers a row.</summary>
        public double[] Points(string key, int width)
        {
            Argument argument = Find(key);
            int stride = Math.Max(width, 1), items = Count * stride;
            double[] numbers = Lend<double>(items);
            if (argument?.List == ColumnField.Numbers && argument.Width == width)
                return Copy(argument.Data, stride * sizeof(double), numbers);
            if (argument?.List == ColumnField.Floats && argument.Width == width)
            {
                float[] singles = Copy(argument.Data, stride * sizeof(float), Lend<float>(items));
                for (int at = 0; at < items; ++at) numbers[at] = singles[at];
                return numbers;
            }
            for (int at = 0; at < items; ++at)
                numbers[at] = width == 0 ? At(argument, at).AsDouble() : Coordinate(argument, at / width, at % width);
            return numbers;
        }

        /// <summary>An argument that is an agent's or entity's id.</summary>
        public ulong[] Ids(string key)
        {
            Argument argument = Find(key);
            return argument?.List == ColumnField.FixedIds ? Copy(argument.Data, sizeof(ulong), Lend<ulong>(Count))
                                                          : Each(key, value => value.AsId());
        }

        /// <summary>An argument that is a string.</summary>
        public string[] Texts(string key) => Each(key, value => value.AsText(""));

        /// <summary>An argument that is a boolean.</summary>
        public bool[] Bools(string key) => Each(key, value => value.AsBool());

        /// <summary>An argument of any kind. Lists and maps are allocated for each row.</summary>
        public Value[] Values(string key) => Each(key, value => value);

        internal void Start(CommandTable rows, int first, int end)
        {
            lent = 0;
            table = rows;
            from = first;
            Count = end - first;
            Agents = Copy(table.Agents, sizeof(ulong), Lend<ulong>(Count));
            CommandIds = table.Ids.Count > 0 ? Lend<ulong>(Count) : null;
            if (CommandIds != null) table.Ids.CopyTo(from, CommandIds, 0, Count);
        }

        // Takes the first spare array of that type, or makes one.
        T[] Lend<T>(int length)
        {
            int at = lent;
            while (at < arrays.Count && !(arrays[at] is T[])) ++at;
            if (at == arrays.Count) arrays.Add(Array.Empty<T>());
            var items = (T[])arrays[at];
            if (items.Length < length) items = new T[Math.Max(length, 2 * items.Length)];
            for (; at > lent; --at) arrays[at] = arrays[at - 1];
            arrays[lent++] = items;
            return items;
        }

        Argument Find(string key)
        {
            for (int at = 0; at < table.Arguments.Count; ++at)
            {
                if (table.Arguments[at].Key == key) return table.Arguments[at];
            }
            return null;
        }

        Value At(Argument argument, int row) => argument == null ? Value.Null : argument.At(from + row);

        double Coordinate(Argument argument, int row, int axis)
        {
            if (argument != null && argument.HasNumbers)
                return axis < argument.Width ? argument.Number((from + row) * argument.Width + axis) : 0;
            Value point = At(argument, row);
            bool isNamed = point.Kind == ValueKind.Map && axis < Argument.Axes.Length;
            return (isNamed ? point[Argument.Axes[axis]] : point[axis]).AsDouble();
        }

        T[] Copy<T>(Writer data, int rowBytes, T[] into)
        {
            Buffer.BlockCopy(data.Bytes, from * rowBytes, into, 0, Count * rowBytes);
            return into;
        }

        T[] Each<T>(string key, Func<Value, T> convert)
        {
            Argument argument = Find(key);
            T[] items = Lend<T>(Count);
            for (int row = 0; row < Count; ++row) items[row] = convert(At(argument, row));
            return items;
        }
    }
}
