using System;

namespace Brainyard
{
    /// <summary>
    /// Commands of one action that stand together in a reply. Row n is a command for <c>Agents[n]</c>. The methods
    /// give an argument of every row, with 0, "" or false where that is absent or of another kind. The next batch
    /// reuses this object and its arrays, which may be longer than <see cref="Count"/> rows.
    /// </summary>
    public sealed class Batch
    {
        // Arrays to lend to one handler.
        sealed class Arrays<T>
        {
            sealed class Holder
            {
                public T[] Items = Array.Empty<T>();
            }

            readonly Pool<Holder> holders = new Pool<Holder>();

            public T[] Take(int length)
            {
                Holder holder = holders.Add();
                if (holder.Items.Length < length) holder.Items = new T[Math.Max(length, 2 * holder.Items.Length)];
                return holder.Items;
            }

            public void Clear() => holders.Clear();
        }

        readonly Arrays<double> doubles = new Arrays<double>();
        readonly Arrays<float> floats = new Arrays<float>();
        readonly Arrays<ulong> ids = new Arrays<ulong>();
        readonly Arrays<string> texts = new Arrays<string>();
        readonly Arrays<bool> bools = new Arrays<bool>();
        readonly Arrays<Value> values = new Arrays<Value>();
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
            double[] numbers = doubles.Take(items);
            if (argument?.List == ColumnField.Numbers && argument.Width == width)
                return Copy(argument.Data, stride * sizeof(double), numbers);
            if (argument?.List == ColumnField.Floats && argument.Width == width)
            {
                float[] singles = Copy(argument.Data, stride * sizeof(float), floats.Take(items));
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
            return argument?.List == ColumnField.FixedIds ? Copy(argument.Data, sizeof(ulong), ids.Take(Count))
                                                          : Each(key, ids, value => value.AsId());
        }

        /// <summary>An argument that is a string.</summary>
        public string[] Texts(string key) => Each(key, texts, value => value.AsText(""));

        /// <summary>An argument that is a boolean.</summary>
        public bool[] Bools(string key) => Each(key, bools, value => value.AsBool());

        /// <summary>An argument of any kind. Lists and maps are allocated for each row.</summary>
        public Value[] Values(string key) => Each(key, values, value => value);

        internal void Start(CommandTable rows, int first, int end)
        {
            doubles.Clear();
            floats.Clear();
            ids.Clear();
            texts.Clear();
            bools.Clear();
            values.Clear();
            table = rows;
            from = first;
            Count = end - first;
            Agents = Copy(table.Agents, sizeof(ulong), ids.Take(Count));
            CommandIds = table.Ids.Count > 0 ? ids.Take(Count) : null;
            if (CommandIds != null) table.Ids.CopyTo(from, CommandIds, 0, Count);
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

        T[] Each<T>(string key, Arrays<T> arrays, Func<Value, T> convert)
        {
            Argument argument = Find(key);
            T[] items = arrays.Take(Count);
            for (int row = 0; row < Count; ++row) items[row] = convert(At(argument, row));
            return items;
        }
    }
}
