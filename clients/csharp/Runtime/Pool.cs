using System.Collections.Generic;

namespace Brainyard
{
    // A list whose objects outlast Clear, so that filling it again makes no garbage.
    sealed class Pool<T>
        where T : new()
    {
        readonly List<T> items = new List<T>();

        public int Count { get; private set; }

        public T this[int index] => items[index];

        // The object is as its last user left it.
        public T Add()
        {
            if (Count == items.Count) items.Add(new T());
            return items[Count++];
        }

        public void Clear() => Count = 0;
    }
}
