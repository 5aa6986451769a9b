using System;
using System.Collections.Generic;
using System.IO;
using System.Text;

namespace Brainyard
{
    // Reads one Protobuf message. Bytes that are none throw InvalidDataException.
    struct Reader
    {
        const int VarintType = 0, Fixed64Type = 1, BytesType = 2, Fixed32Type = 5;
        const int DeepestValue = 256; // Only keeps the stack safe: the server's own limit is far lower.

        readonly byte[] bytes;
        readonly int end;
        int at;
        int wireType;
        bool taken;

        public Reader(byte[] bytes, int start, int count)
        {
            this = default(Reader);
            this.bytes = bytes;
            at = start;
            end = start + count;
            taken = true;
        }

        public int Field { get; private set; }

        // Passes over the field before, if nobody took its value.
        public bool Next()
        {
            if (!taken) Skip();
            if (at == end) return false;
            ulong tag = Varint();
            Field = (int)(tag >> 3 & int.MaxValue);
            wireType = (int)(tag & 7);
            taken = false;
            return true;
        }

        public ulong Number()
        {
            Take(VarintType);
            return Varint();
        }

        public double Double()
        {
            Take(Fixed64Type);
            return BitConverter.ToDouble(bytes, Advance(sizeof(double)));
        }

        public Reader Message()
        {
            Take(BytesType);
            int start = Advance(Varint());
            return new Reader(bytes, start, at - start);
        }

        public string Text(TextCache cache = null)
        {
            var text = Message();
            int count = text.end - text.at;
            return cache == null ? Encoding.UTF8.GetString(bytes, text.at, count) : cache.Get(bytes, text.at, count);
        }

        public void AppendTo(List<ulong> column)
        {
            if (wireType == VarintType)
                column.Add(Number());
            else
                for (var packed = Message(); packed.at < packed.end;) column.Add(packed.Varint());
        }

        // For a packed list of fixed-width items.
        public void AppendTo(Writer data)
        {
            var packed = Message();
            data.Append(bytes, packed.at, packed.end - packed.at);
        }

        // For a field that is a message, text or packed list.
        public void CopyTo(Writer to)
        {
            var content = Message();
            to.Head(Field, content.end - content.at);
            to.Append(bytes, content.at, content.end - content.at);
        }

        // A copy, from which this field can be taken as well.
        public Reader Peek() => this;

        public Value Value(TextCache cache = null, int depth = 0)
        {
            if (depth > DeepestValue) throw new InvalidDataException("a value in the reply is nested too deeply");
            for (var kind = Message(); kind.Next();)
            {
                switch (kind.Field)
                {
                    case ValueField.Boolean: return kind.Number() != 0;
                    case ValueField.Integer:
                        ulong folded = kind.Number();
                        return (long)(folded >> 1) ^ -(long)(folded & 1);
                    case ValueField.UnsignedInteger: return kind.Number();
                    case ValueField.Number: return kind.Double();
                    case ValueField.Text: return kind.Text(cache);
                    case ValueField.List:
                        return new Value(ValueKind.List, 0, kind.Message().Values(ValueListField.Items, cache, depth));
                    case ValueField.Map: return kind.Map(cache, depth);
                }
            }
            return default(Value);
        }

        public Value Map(TextCache cache = null, int depth = 0)
        {
            var map = Message();
            Value[] keys = map.Values(ValueMapField.Keys, cache, depth), values = map.Values(ValueMapField.Values, cache, depth);
            if (keys.Length != values.Length) throw new InvalidDataException("a map in the reply has unequal lists");
            var entries = new KeyValuePair<Value, Value>[keys.Length];
            for (int index = 0; index < keys.Length; ++index)
                entries[index] = new KeyValuePair<Value, Value>(keys[index], values[index]);
            return new Value(ValueKind.Map, 0, entries);
        }

        Value[] Values(int field, TextCache cache, int depth)
        {
            int count = 0;
            for (var items = this; items.Next();) count += items.Field == field ? 1 : 0;
            var values = new Value[count];
            count = 0;
            for (var items = this; items.Next();)
            {
                if (items.Field == field) values[count++] = items.Value(cache, depth + 1);
            }
            return values;
        }

        void Take(int wanted)
        {
            if (wireType != wanted) throw new InvalidDataException("a field of the reply has the wrong wire type");
            taken = true;
        }

        void Skip()
        {
            if (wireType == VarintType)
                Varint();
            else if (wireType == Fixed64Type || wireType == Fixed32Type)
                Advance(wireType == Fixed64Type ? 8UL : 4UL);
            else
                Message();
        }

        int Advance(ulong count)
        {
            if (count > (ulong)(end - at)) throw new InvalidDataException("the reply is cut short");
            at += (int)count;
            return at - (int)count;
        }

        ulong Varint()
        {
            ulong number = 0;
            for (int shift = 0; shift < 64 && at < end; shift += 7)
            {
                byte next = bytes[at++];
                number |= (ulong)(next & 0x7F) << shift;
                if (next < 0x80) return number;
            }
            throw new InvalidDataException("the reply is not valid Protobuf");
        }
    }

    // Gives the same string for the same short bytes, so that the names in each reply make no garbage.
    sealed class TextCache
    {
        const int LongestText = 64, Buckets = 256, Ways = 4;

        readonly KeyValuePair<byte[], string>[] slots = new KeyValuePair<byte[], string>[Buckets * Ways];

        public string Get(byte[] bytes, int start, int count)
        {
            if (count > LongestText) return Encoding.UTF8.GetString(bytes, start, count);
            int hash = 0;
            for (int at = 0; at < count; ++at) hash = (hash * 31 + bytes[start + at]) % Buckets;
            int first = hash * Ways;
            for (int slot = first; slot < first + Ways; ++slot)
            {
                byte[] known = slots[slot].Key;
                if (known == null || known.Length != count) continue;
                int same = 0;
                while (same < count && known[same] == bytes[start + same]) ++same;
                if (same == count) return slots[slot].Value;
            }
            var copy = new byte[count];
            Buffer.BlockCopy(bytes, start, copy, 0, count);
            Array.Copy(slots, first, slots, first + 1, Ways - 1);
            slots[first] = new KeyValuePair<byte[], string>(copy, Encoding.UTF8.GetString(copy));
            return slots[first].Value;
        }
    }
}
