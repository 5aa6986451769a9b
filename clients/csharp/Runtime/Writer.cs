using System;
using System.Text;

namespace Brainyard
{
    // Appends Protobuf fields to a buffer that is used again and again. proto/brainyard.proto has their numbers.
    sealed class Writer
    {
        const int DeepestValue = 32, LargeLengthBytes = 5;

        public byte[] Bytes = new byte[256];
        public int Length;

        public static void Check(string text, string what)
        {
            if (text == null) throw new ArgumentNullException(null, what + " is null");
            for (int at = 0; at < text.Length; ++at)
            {
                if (char.IsSurrogate(text[at]) && !char.IsSurrogatePair(text, at++))
                    throw new ArgumentException(what + " has half of a surrogate pair");
            }
        }

        public static void Check(Value value, int levelsLeft = DeepestValue)
        {
            if (value.Kind == ValueKind.Text) Check(value.AsText(), "a value's text");
            if (value.Kind < ValueKind.List) return;
            if (levelsLeft == 0) throw new ArgumentException("a value has more than 32 levels of lists and maps");
            foreach (var item in value.ItemArray) Check(item, levelsLeft - 1);
            foreach (var entry in value.EntryArray)
            {
                Check(entry.Key);
                Check(entry.Value, levelsLeft - 1);
            }
        }

        public void MakeRoom(int count)
        {
            if (Bytes.Length - Length < count) Array.Resize(ref Bytes, Math.Max(2 * Bytes.Length, Length + count));
        }

        // Takes an array of any primitive type, and counts in bytes.
        public void Append(Array bytes, int start, int count)
        {
            MakeRoom(count);
            Buffer.BlockCopy(bytes, start, Bytes, Length, count);
            Length += count;
        }

        public void Append(Writer other) => Append(other.Bytes, 0, other.Length);

        public void Varint(ulong number)
        {
            MakeRoom(10);
            for (; number >= 0x80; number >>= 7) Bytes[Length++] = (byte)(number & 0x7F | 0x80);
            Bytes[Length++] = (byte)number;
        }

        public static int SizeOfVarint(ulong number)
        {
            int size = 1;
            while ((number >>= 7) > 0) ++size;
            return size;
        }

        public void PaddedVarint(ulong number, int size)
        {
            MakeRoom(size);
            for (; size > 1; --size, number >>= 7) Bytes[Length++] = (byte)(number & 0x7F | 0x80);
            Bytes[Length++] = (byte)number;
        }

        public void Fixed64(double number) => FixedId(unchecked((ulong)BitConverter.DoubleToInt64Bits(number)));

        public void FixedId(ulong bits)
        {
            MakeRoom(8);
            for (int shift = 0; shift < 64; shift += 8) Bytes[Length++] = (byte)(bits >> shift & 0xFF);
        }

        public void Number(int field, ulong number)
        {
            Varint((ulong)field << 3);
            Varint(number);
        }

        public void Bool(int field, bool truth) => Number(field, truth ? 1UL : 0UL);

        public void Double(int field, double number)
        {
            Varint((ulong)field << 3 | 1);
            Fixed64(number);
        }

        // What comes before `size` bytes of a message, text or packed list.
        public void Head(int field, int size)
        {
            Varint((ulong)field << 3 | 2);
            Varint((ulong)size);
        }

        public void Field(int field, Writer content)
        {
            Head(field, content.Length);
            Append(content);
        }

        public void Text(int field, string text)
        {
            int size = Encoding.UTF8.GetByteCount(text);
            Head(field, size);
            MakeRoom(size);
            Length += Encoding.UTF8.GetBytes(text, 0, text.Length, Bytes, Length);
        }

        // A message is whatever is appended before End. One of over 127 bytes is then moved along.
        public int Begin(int field)
        {
            Head(field, 0);
            return Length;
        }

        public void End(int start)
        {
            int size = Length - start, extra = SizeOfVarint((ulong)size) - 1;
            MakeRoom(extra + 10);
            if (extra > 0) Buffer.BlockCopy(Bytes, start, Bytes, start + extra, size);
            Length = start - 1;
            Varint((ulong)size);
            Length += size;
        }

        // As Begin, for a message that may be large: its length is padded, so that nothing has to move.
        public int BeginLarge(int field)
        {
            Varint((ulong)field << 3 | 2);
            PaddedVarint(0, LargeLengthBytes);
            return Length;
        }

        public void EndLarge(int start)
        {
            int end = Length;
            Length = start - LargeLengthBytes;
            PaddedVarint((ulong)(end - start), LargeLengthBytes);
            Length = end;
        }

        // Takes the other's bytes, which leaves it empty.
        public void MoveFrom(Writer other)
        {
            if (Length > 0)
            {
                Append(other);
            }
            else
            {
                byte[] spare = Bytes;
                Bytes = other.Bytes;
                other.Bytes = spare;
                Length = other.Length;
            }
            other.Length = 0;
        }

        public void Value(int field, Value value)
        {
            int start = Begin(field);
            switch (value.Kind)
            {
                case ValueKind.Bool: Bool(ValueField.Boolean, value.AsBool()); break;
                case ValueKind.Integer:
                    Number(ValueField.Integer, unchecked((ulong)(value.Bits << 1 ^ value.Bits >> 63)));
                    break;
                case ValueKind.Unsigned: Number(ValueField.UnsignedInteger, value.AsId()); break;
                case ValueKind.Double: Double(ValueField.Number, value.AsDouble()); break;
                case ValueKind.Text: Text(ValueField.Text, value.AsText()); break;
                case ValueKind.List:
                    int list = Begin(ValueField.List);
                    foreach (var item in value.ItemArray) Value(ValueListField.Items, item);
                    End(list);
                    break;
                case ValueKind.Map:
                    int map = Begin(ValueField.Map);
                    foreach (var entry in value.EntryArray) Value(ValueMapField.Keys, entry.Key);
                    foreach (var entry in value.EntryArray) Value(ValueMapField.Values, entry.Value);
                    End(map);
                    break;
            }
            End(start);
        }
    }
}
