using System;
using System.Collections.Generic;
using System.Text;

namespace Brainyard
{
    /// <summary>
    /// Names one of the game's arrays, which has a row for each id of a bulk call. That call copies what the array
    /// then holds, so one Column serves every frame.
    /// </summary>
    public sealed class Column
    {
        internal readonly Array Items;
        internal readonly int List; // The field of the wire's Column that takes the items.
        internal int? Width;
        internal bool Xyz;
        internal string[] Dictionary;
        internal bool[] UnsetRows;

        internal Column(int list, Array items)
        {
            if (items == null) throw new ArgumentNullException(null, "a column's array is null");
            List = list;
            Items = items;
        }

#pragma warning disable 1591 // The first of each name has the words.
        /// <summary>A number in each row.</summary>
        public static Column Numbers(double[] numbers) => new Column(ColumnField.Numbers, numbers);
        public static Column Numbers(float[] numbers) => new Column(ColumnField.Floats, numbers);
        public static Column Numbers(int[] numbers) => new Column(ColumnField.Numbers, numbers);

        /// <summary>A list of 2 or 3 numbers in each row, from coordinates laid out as x, y, z, x, y, z...</summary>
        public static Column Points(int width, double[] coordinates) => Numbers(coordinates).Widen(width, false);
        public static Column Points(int width, float[] coordinates) => Numbers(coordinates).Widen(width, false);

        /// <summary>As Points, with each row as the map {x, y} or {x, y, z}.</summary>
        public static Column PointMaps(int width, double[] coordinates) => Numbers(coordinates).Widen(width, true);
        public static Column PointMaps(int width, float[] coordinates) => Numbers(coordinates).Widen(width, true);

        /// <summary>The string <c>dictionary[indexes[row]]</c> in each row.</summary>
        public static Column Texts(string[] dictionary, int[] indexes) => Indexes(dictionary, indexes);
        public static Column Texts(string[] dictionary, byte[] indexes) => Indexes(dictionary, indexes);
#pragma warning restore 1591

        /// <summary>An unsigned 64-bit integer in each row.</summary>
        public static Column Ids(ulong[] ids) => new Column(ColumnField.FixedIds, ids);

        /// <summary>A boolean in each row.</summary>
        public static Column Bools(bool[] flags) => new Column(ColumnField.Booleans, flags);

        /// <summary>This column, with null in the rows whose flag is true.</summary>
        public Column Unset(bool[] flags)
        {
            var copy = (Column)MemberwiseClone();
            copy.UnsetRows = flags;
            return copy;
        }

        static Column Indexes(string[] dictionary, Array indexes) =>
            new Column(ColumnField.TextIndexes, indexes) { Dictionary = dictionary ?? Array.Empty<string>() };

        Column Widen(int width, bool xyz)
        {
            Width = width;
            Xyz = xyz;
            return this;
        }
    }

    /// <summary>Columns by key: <c>new Columns { ["hp"] = Column.Numbers(hp) }</c>.</summary>
    public sealed class Columns : Dictionary<string, Column>
    {
    }

    // A copy of a column as it goes on the wire. All rows have one size, so they are easy to drop.
    sealed class Packed
    {
        readonly List<string> texts = new List<string>();
        readonly Writer unset = new Writer();
        int list, width;
        bool xyz;

        public readonly Writer Data = new Writer();
        public string Key { get; private set; }

        // With `mayBeLonger`, the game's arrays are in use only up to `rows`.
        public void Fill(string key, Column column, int rows, bool mayBeLonger)
        {
            Writer.Check(Key = key, "a key");
            if (column == null) throw Refusal("is null");
            width = column.Width ?? 0;
            if (column.Width.HasValue && width != 2 && width != 3) throw Refusal($"has a width of {width}, not 2 or 3");
            int items = rows * Math.Max(width, 1);
            CheckLength(column.Items, "items", rows, items, mayBeLonger);
            list = column.List;
            xyz = column.Xyz;
            Data.Length = unset.Length = 0;
            texts.Clear();
            if (column.UnsetRows != null)
            {
                CheckLength(column.UnsetRows, "unset flags", rows, rows, mayBeLonger);
                unset.Append(column.UnsetRows, 0, rows);
            }
            if (list == ColumnField.TextIndexes)
                FillTexts(column, rows);
            else if (list == ColumnField.UnsignedIntegers)
                FillVarints((ulong[])column.Items, rows);
            else if (column.Items is int[])
                for (int row = 0; row < rows; ++row) Data.Fixed64(((int[])column.Items)[row]);
            else if (items > 0)
                Data.Append(column.Items, 0, items * ItemBytes());
        }

        public long CountBytes()
        {
            long bytes = Data.Length + unset.Length;
            foreach (string text in texts) bytes += Encoding.UTF8.GetByteCount(text);
            return bytes;
        }

        // Drops all but these of its rows, which are in falling order.
        public void Keep(List<int> rows, int before)
        {
            Keep(Data, rows, before);
            Keep(unset, rows, before);
        }

        public static void Keep(Writer data, List<int> rows, int before)
        {
            int size = data.Length / before;
            data.Length = 0;
            for (int at = rows.Count - 1; size > 0 && at >= 0; --at) data.Append(data.Bytes, rows[at] * size, size);
        }

        public void Write(Writer to, int field, Names names)
        {
            int start = to.BeginLarge(field);
            to.Number(ColumnField.Key, names.IndexOf(Key));
            to.Number(ColumnField.Width, (ulong)width);
            if (xyz) to.Bool(ColumnField.Xyz, true);
            foreach (string text in texts) to.Text(ColumnField.Texts, text);
            if (unset.Length > 0) WriteUnset(to);
            to.Field(list, Data);
            to.EndLarge(start);
        }

        void WriteUnset(Writer to)
        {
            int start = to.Begin(ColumnField.Unset);
            for (int row = 0; row < unset.Length; ++row)
            {
                if (unset.Bytes[row] != 0) to.Varint((ulong)row);
            }
            to.End(start);
        }

        int ItemBytes() =>
            list == ColumnField.Booleans ? 1 : list == ColumnField.Floats ? sizeof(float) : sizeof(double);

        ArgumentException Refusal(string why) => new ArgumentException($"the column '{Key}' {why}");

        void CheckLength(Array array, string what, int rows, int wanted, bool mayBeLonger)
        {
            if (array.Length < wanted || (array.Length > wanted && !mayBeLonger))
                throw Refusal($"has {array.Length} {what}, but {rows} ids need {wanted}");
        }

        void FillTexts(Column column, int rows)
        {
            foreach (string text in column.Dictionary)
            {
                Writer.Check(text, "a column's text");
                texts.Add(text);
            }
            var bytes = column.Items as byte[];
            var integers = column.Items as int[];
            int count = texts.Count, size = Writer.SizeOfVarint((ulong)Math.Max(count - 1, 0));
            if (bytes != null && size == 1 && AreAllBelow(bytes, rows, count))
            {
                Data.Append(bytes, 0, rows);
                return;
            }
            for (int row = 0; row < rows; ++row)
            {
                int index = bytes != null ? bytes[row] : integers[row];
                if (index < 0 || index >= count) throw Refusal($"has the index {index}, but {count} texts");
                Data.PaddedVarint((ulong)index, size);
            }
        }

        static bool AreAllBelow(byte[] indexes, int rows, int limit)
        {
            for (int row = 0; row < rows; ++row)
            {
                if (indexes[row] >= limit) return false;
            }
            return true;
        }

        void FillVarints(ulong[] wholes, int rows)
        {
            ulong all = 0;
            for (int row = 0; row < rows; ++row) all |= wholes[row];
            for (int row = 0, size = Writer.SizeOfVarint(all); row < rows; ++row) Data.PaddedVarint(wholes[row], size);
        }
    }
}
