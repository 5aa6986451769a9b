using System.Collections.Generic;

namespace Brainyard
{
    // The `names` of one tick.
    sealed class Names
    {
        readonly Dictionary<string, ulong> indexes = new Dictionary<string, ulong>();

        public readonly Writer Fields = new Writer();

        public ulong IndexOf(string name)
        {
            ulong index;
            if (indexes.TryGetValue(name, out index)) return index;
            Fields.Text(ChangesField.Names, name);
            indexes.Add(name, index = (ulong)indexes.Count);
            return index;
        }

        public void Clear()
        {
            indexes.Clear();
            Fields.Length = 0;
        }
    }
}
