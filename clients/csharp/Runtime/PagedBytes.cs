using System;
using System.Collections.Generic;

namespace Brainyard
{
    // A queue of bytes, in pages that are used again. Growing it moves nothing, and takes no more than it needs.
    sealed class PagedBytes
    {
        const int PageBytes = 1 << 16;

        readonly List<byte[]> pages = new List<byte[]>();
        readonly Stack<byte[]> spare = new Stack<byte[]>();
        long firstPage; // Places count from the first byte ever added.

        public long End { get; private set; }

        public void Add(Writer from)
        {
            for (int done = 0, count; done < from.Length; done += count, End += count)
            {
                int at = (int)(End % PageBytes);
                if (at == 0) pages.Add(spare.Count > 0 ? spare.Pop() : new byte[PageBytes]);
                count = Math.Min(from.Length - done, PageBytes - at);
                Buffer.BlockCopy(from.Bytes, done, pages[pages.Count - 1], at, count);
            }
        }

        public void CopyOut(long place, int size, Writer to)
        {
            for (int count; size > 0; size -= count, place += count)
            {
                int at = (int)(place % PageBytes);
                count = Math.Min(size, PageBytes - at);
                to.Append(pages[(int)(place / PageBytes - firstPage)], at, count);
            }
        }

        public void DropBefore(long place)
        {
            int count = (int)(place / PageBytes - firstPage);
            for (int at = 0; at < count; ++at) spare.Push(pages[at]);
            pages.RemoveRange(0, count);
            firstPage += count;
        }
    }
}
