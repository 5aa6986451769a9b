using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;

namespace Brainyard
{
    /// <summary>What a <see cref="Value"/> holds.</summary>
    public enum ValueKind : byte
    {
        /// <summary>Nothing.</summary>
        Null,
        /// <summary>True or false.</summary>
        Bool,
        /// <summary>A <c>long</c>.</summary>
        Integer,
        /// <summary>An integer above <c>long.MaxValue</c>.</summary>
        Unsigned,
        /// <summary>A <c>double</c>.</summary>
        Double,
        /// <summary>A <c>string</c>.</summary>
        Text,
        /// <summary>Values in order.</summary>
        List,
        /// <summary>Values by keys, which are text or integers.</summary>
        Map,
    }

    /// <summary>
    /// The value of a variable, argument, result or event. It never changes. Numbers, booleans and strings convert
    /// to it with no allocation; 3 equals 3.0; and the default is null.
    /// </summary>
    public struct Value : IEquatable<Value>
    {
        const double TwoTo63 = 9223372036854775808.0;

        internal readonly long Bits;
        readonly object contents;

        internal Value(ValueKind kind, long bits, object contents = null)
        {
            Kind = kind;
            Bits = bits;
            this.contents = contents;
        }

        /// <summary>Clears a variable.</summary>
        public static Value Null => default(Value);

        /// <summary>What it holds.</summary>
        public ValueKind Kind { get; }

        /// <summary>Whether it holds nothing.</summary>
        public bool IsNull => Kind == ValueKind.Null;

        /// <summary>Whether it is an integer or a double.</summary>
        public bool IsNumber => Kind >= ValueKind.Integer && Kind <= ValueKind.Double;

        /// <summary>A list's items. Empty for any other value.</summary>
        public IReadOnlyList<Value> Items => ItemArray;

        /// <summary>A map's entries. Empty for any other value.</summary>
        public IReadOnlyList<KeyValuePair<Value, Value>> Entries => EntryArray;

        internal Value[] ItemArray => Kind == ValueKind.List ? (Value[])contents : Array.Empty<Value>();

        internal KeyValuePair<Value, Value>[] EntryArray =>
            Kind == ValueKind.Map ? (KeyValuePair<Value, Value>[])contents : Array.Empty<KeyValuePair<Value, Value>>();

        /// <summary>A list's item, from 0. Null if there is none.</summary>
        public Value this[int index] => index >= 0 && index < ItemArray.Length ? ItemArray[index] : Null;

        /// <summary>A map's entry. Null if there is none.</summary>
        public Value this[string key]
        {
            get
            {
                foreach (var entry in EntryArray)
                {
                    if (entry.Key.AsText() == key) return entry.Value;
                }
                return Null;
            }
        }

#pragma warning disable 1591 // Conversions and comparisons need no words.
        public static implicit operator Value(bool truth) => new Value(ValueKind.Bool, truth ? 1 : 0);
        public static implicit operator Value(ushort integer) => new Value(ValueKind.Integer, integer);
        public static implicit operator Value(int integer) => new Value(ValueKind.Integer, integer);
        public static implicit operator Value(uint integer) => new Value(ValueKind.Integer, integer);
        public static implicit operator Value(long integer) => new Value(ValueKind.Integer, integer);
        public static implicit operator Value(ulong integer) =>
            new Value(integer > long.MaxValue ? ValueKind.Unsigned : ValueKind.Integer, unchecked((long)integer));
        public static implicit operator Value(double number) =>
            new Value(ValueKind.Double, BitConverter.DoubleToInt64Bits(number));
        public static implicit operator Value(string text) => text == null ? Null : new Value(ValueKind.Text, 0, text);
        public static bool operator ==(Value a, Value b) => a.Equals(b);
        public static bool operator !=(Value a, Value b) => !a.Equals(b);
        public override bool Equals(object other) => other is Value && Equals((Value)other);
        public override int GetHashCode() => Kind == ValueKind.Text ? contents.GetHashCode()
                                             : IsNumber             ? AsInteger().GetHashCode()
                                                                    : (int)Kind;
#pragma warning restore 1591

        /// <summary>A list of copies of these.</summary>
        public static Value List(params Value[] items) => List((IEnumerable<Value>)items);

        /// <summary>A list of copies of these.</summary>
        public static Value List(IEnumerable<Value> items) => new Value(ValueKind.List, 0, items.ToArray());

        /// <summary>A map whose keys are text, such as a <see cref="Vars"/>.</summary>
        public static Value Map(IEnumerable<KeyValuePair<string, Value>> entries) =>
            Map(entries.Select(entry => new KeyValuePair<Value, Value>(entry.Key, entry.Value)));

        /// <summary>A map whose keys are text or integers.</summary>
        public static Value Map(IEnumerable<KeyValuePair<Value, Value>> entries)
        {
            var copy = entries.ToArray();
            foreach (var entry in copy)
            {
                var kind = entry.Key.Kind;
                if (kind != ValueKind.Text && kind != ValueKind.Integer && kind != ValueKind.Unsigned)
                    throw new ArgumentException("a map's key must be text or an integer, not " + entry.Key);
            }
            return new Value(ValueKind.Map, 0, copy);
        }

        /// <summary>The boolean, or <paramref name="otherwise"/> if it is none.</summary>
        public bool AsBool(bool otherwise = false) => Kind == ValueKind.Bool ? Bits != 0 : otherwise;

        /// <summary>The number, or <paramref name="otherwise"/> if it is none.</summary>
        public double AsDouble(double otherwise = 0)
        {
            if (Kind == ValueKind.Double) return BitConverter.Int64BitsToDouble(Bits);
            if (Kind == ValueKind.Integer) return Bits;
            return Kind == ValueKind.Unsigned ? unchecked((ulong)Bits) : otherwise;
        }

        /// <summary>The number, or <paramref name="otherwise"/> if it is none.</summary>
        public float AsFloat(float otherwise = 0) => (float)AsDouble(otherwise);

        /// <summary>The whole number, or <paramref name="otherwise"/> if it is none or does not fit.</summary>
        public long AsInteger(long otherwise = 0)
        {
            if (Kind == ValueKind.Integer) return Bits;
            double number = AsDouble(double.NaN);
            return Math.Floor(number) == number && number >= -TwoTo63 && number < TwoTo63 ? (long)number : otherwise;
        }

        /// <summary>The whole number from 0 up, or <paramref name="otherwise"/>.</summary>
        public ulong AsId(ulong otherwise = 0)
        {
            if (Kind == ValueKind.Unsigned || (Kind == ValueKind.Integer && Bits >= 0)) return unchecked((ulong)Bits);
            double number = AsDouble(double.NaN);
            return Math.Floor(number) == number && number >= 0 && number < 2 * TwoTo63 ? (ulong)number : otherwise;
        }

        /// <summary>The text, or <paramref name="otherwise"/> if it is none.</summary>
        public string AsText(string otherwise = null) => Kind == ValueKind.Text ? (string)contents : otherwise;

        /// <summary>By content. NaN equals NaN, and the order of a map's entries counts.</summary>
        public bool Equals(Value other)
        {
            if (Kind != other.Kind) return Kind == ValueKind.Double ? IsSameNumber(other) : other.IsSameNumber(this);
            if (Kind < ValueKind.Text)
                return Bits == other.Bits || (Kind == ValueKind.Double && AsDouble().Equals(other.AsDouble()));
            if (Kind == ValueKind.Text) return AsText() == other.AsText();
            if (ItemArray.Length != other.ItemArray.Length || EntryArray.Length != other.EntryArray.Length)
                return false;
            for (int at = 0; at < ItemArray.Length; ++at)
            {
                if (ItemArray[at] != other.ItemArray[at]) return false;
            }
            for (int at = 0; at < EntryArray.Length; ++at)
            {
                var theirs = other.EntryArray[at];
                if (EntryArray[at].Key != theirs.Key || EntryArray[at].Value != theirs.Value) return false;
            }
            return true;
        }

        bool IsSameNumber(Value integer)
        {
            if (Kind != ValueKind.Double) return false;
            if (integer.Kind == ValueKind.Unsigned) return AsId() == integer.AsId();
            return integer.Kind == ValueKind.Integer && AsInteger(~integer.Bits) == integer.Bits;
        }

        /// <summary>For logs.</summary>
        public override string ToString()
        {
            switch (Kind)
            {
                case ValueKind.Null: return "null";
                case ValueKind.Bool: return AsBool() ? "true" : "false";
                case ValueKind.Integer: return Bits.ToString(CultureInfo.InvariantCulture);
                case ValueKind.Unsigned: return AsId().ToString(CultureInfo.InvariantCulture);
                case ValueKind.Double: return AsDouble().ToString("R", CultureInfo.InvariantCulture);
                case ValueKind.Text: return AsText();
                case ValueKind.List: return "[" + string.Join(", ", ItemArray) + "]";
                default:
                    return "{" + string.Join(", ", EntryArray.Select(entry => entry.Key + ": " + entry.Value)) + "}";
            }
        }
    }

    /// <summary>Values by name: <c>new Vars { ["hp"] = 100 }</c>.</summary>
    public sealed class Vars : Dictionary<string, Value>
    {
    }
}
