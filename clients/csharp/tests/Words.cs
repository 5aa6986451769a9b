using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Text;
using Brainyard;

// The words of the scenario suite's driver protocol: see clients/scenarios/README.md.
sealed class Words
{
    readonly Queue<string> rest;

    public Words(string line)
    {
        rest = new Queue<string>(line.Split(' '));
    }

    public string Word() => rest.Dequeue();
    public string Optional() => rest.Peek() == "-" && Word() != null ? null : Word();
    public ulong Id() => ulong.Parse(Word());
    public double Number() => double.Parse(Word(), CultureInfo.InvariantCulture);
    public string[] Rest() => rest.ToArray();

    public Value Value()
    {
        string word = Word(), tail = word.Substring(1);
        switch (word[0])
        {
            case 'n': return Brainyard.Value.Null;
            case 'i': return tail[0] == '-' ? (Value) long.Parse(tail) : ulong.Parse(tail);
            case 'd':
                return double.Parse(
                    tail.Replace("inf", "Infinity").Replace("nan", "NaN"), CultureInfo.InvariantCulture);
            case 's':
                return Encoding.UTF8.GetString(Enumerable.Range(0, tail.Length / 2)
                                                   .Select(at => Convert.ToByte(tail.Substring(2 * at, 2), 16))
                                                   .ToArray());
            case 'l':
                return Brainyard.Value.List(Enumerable.Range(0, int.Parse(tail))
                                                .Select(
                                                    _ => Value()));
            case 'm':
                return Brainyard.Value.Map(Enumerable.Range(0, int.Parse(tail))
                                               .Select(
                                                   _ => new KeyValuePair<Value, Value>(Value(), Value())));
            default: return word == "t";
        }
    }

    public T[] List<T>(Func<Value, T> read) => Value().Items.Select(read).ToArray();
    public ulong[] Ids() => List(item => item.AsId());
    public bool[] Flags() => List(item => item.AsBool());

    public T[] UntilEnd<T>(Func<T> read)
    {
        var items = new List<T>();
        while (rest.Count > 0) items.Add(read());
        return items.ToArray();
    }

    public Column Column()
    {
        switch (Word())
        {
            case "numbers": return Brainyard.Column.Numbers(List(item => item.AsDouble()));
            case "floats": return Brainyard.Column.Numbers(List(item => item.AsFloat()));
            case "points": return Brainyard.Column.Points((int)Id(), List(item => item.AsFloat()));
            case "point_maps": return Brainyard.Column.PointMaps((int)Id(), List(item => item.AsDouble()));
            case "ids": return Brainyard.Column.Ids(Ids());
            case "bools": return Brainyard.Column.Bools(Flags());
            case "texts":
                return Brainyard.Column.Texts(List(item => item.AsText()), List(item => (int)item.AsInteger()));
            default:
                bool[] unset = Flags();
                return Column().Unset(unset);
        }
    }

    public Columns Columns()
    {
        var columns = new Columns();
        while (rest.Count > 0) columns.Add(Word(), Column());
        return columns;
    }

    public static string Of(Value value)
    {
        switch (value.Kind)
        {
            case ValueKind.Null: return "n";
            case ValueKind.Bool: return value.AsBool() ? "t" : "f";
            case ValueKind.Double: return "d" + value.AsDouble().ToString("G17", CultureInfo.InvariantCulture);
            case ValueKind.Text:
                return "s" + BitConverter.ToString(Encoding.UTF8.GetBytes(value.AsText())).Replace("-", "");
            case ValueKind.List:
                return "l" + value.Items.Count + string.Concat(value.Items.Select(item => " " + Of(item)));
            case ValueKind.Map:
                return "m" + value.Entries.Count
                       + string.Concat(value.Entries.Select(entry => " " + Of(entry.Key) + " " + Of(entry.Value)));
            default: return "i" + value;
        }
    }
}
