using System;
using System.Collections.Generic;

namespace Brainyard
{
    // The ticks that a server may need again, oldest first and with no gaps.
    sealed class KeptTicks
    {
        const int BytesBesideChanges = 64;

        struct Tick
        {
            public double Time;
            public long Start; // Counted from the first byte ever added.
            public int Size;
            public string Version;
        }

        readonly long mostBytes;
        readonly Queue<Notice> notices;
        readonly List<Tick> ticks = new List<Tick>();
        readonly PlainForms plainForms = new PlainForms();
        readonly Writer toRewrite = new Writer();
        byte[] ring = new byte[256]; // Their changes. Its length is a power of two.
        long added, answeredBytes;
        int dropped; // From the front of the list, which is shifted only now and then.
        ulong durable, droppedTooSoon;

        public KeptTicks(long mostBytes, Queue<Notice> notices)
        {
            this.mostBytes = mostBytes;
            this.notices = notices;
        }

        public ulong Last { get; private set; }
        public ulong Answered { get; private set; }
        public ulong BeforeFirst => Last - (ulong)(ticks.Count - dropped);

        public void StartAt(ulong tick) => Last = Answered = durable = tick;

        public void Add(double time, Writer changes)
        {
            long oldest = dropped < ticks.Count ? ticks[dropped].Start : added;
            if (added - oldest + changes.Length > ring.Length)
            {
                var held = new Writer();
                CopyOut(oldest, (int)(added - oldest), held);
                int length = ring.Length;
                while (length < held.Length + changes.Length) length = checked(length * 2);
                ring = new byte[length];
                CopyIn(oldest, held);
            }
            CopyIn(added, changes);
            ticks.Add(new Tick { Time = time, Start = added, Size = changes.Length });
            added += changes.Length;
            ++Last;
        }

        // The `tick` field of a Request.
        public void Write(Writer to, ulong number, bool hasBulkForms)
        {
            Tick tick = ticks[IndexOf(number)];
            int start = to.Begin(RequestField.Tick);
            to.Number(TickField.Tick, number);
            to.Double(TickField.Time, tick.Time);
            to.Number(TickField.Ack, Math.Min(Answered, number - 1));
            if (tick.Version != null) to.Text(TickField.Version, tick.Version);
            if (hasBulkForms)
            {
                to.Bool(TickField.Tables, true);
                to.Head(TickField.Changes, tick.Size);
                CopyOut(tick.Start, tick.Size, to);
            }
            else
            {
                toRewrite.Length = 0;
                CopyOut(tick.Start, tick.Size, toRewrite);
                int changes = to.Begin(TickField.Changes);
                plainForms.Write(to, toRewrite);
                to.End(changes);
            }
            to.End(start);
        }

        // False for a reply that had come before.
        public bool Acknowledge(Reply reply, ulong nextToWrite)
        {
            bool isNew = reply.Tick > Answered;
            if (isNew)
            {
                Tick tick = ticks[IndexOf(++Answered)];
                tick.Version = reply.Version;
                ticks[IndexOf(Answered)] = tick;
                answeredBytes += tick.Size + BytesBesideChanges;
            }
            durable = Math.Max(durable, reply.Durable);
            DropUpTo(Math.Min(Answered, nextToWrite - 1));
            if (droppedTooSoon == 0 || durable < droppedTooSoon) return isNew;
            droppedTooSoon = 0;
            notices.Enqueue(new Notice("resume_restored", "the server has stored every tick that was dropped"));
            return isNew;
        }

        void DropUpTo(ulong newest)
        {
            for (ulong oldest = BeforeFirst + 1; oldest <= newest && (oldest <= durable || answeredBytes > mostBytes);
                 ++oldest)
            {
                if (oldest > durable && droppedTooSoon == 0)
                    notices.Enqueue(new Notice("resume_lost", "the ticks kept for resending passed BufferBytes"));
                if (oldest > durable) droppedTooSoon = oldest;
                answeredBytes -= ticks[dropped++].Size + BytesBesideChanges;
            }
            if (dropped <= ticks.Count / 2) return;
            ticks.RemoveRange(0, dropped);
            dropped = 0;
        }

        int IndexOf(ulong number) => ticks.Count - 1 - (int)(Last - number);

        void CopyIn(long position, Writer from)
        {
            int at = (int)(position % ring.Length), first = Math.Min(from.Length, ring.Length - at);
            Buffer.BlockCopy(from.Bytes, 0, ring, at, first);
            Buffer.BlockCopy(from.Bytes, first, ring, 0, from.Length - first);
        }

        void CopyOut(long position, int count, Writer to)
        {
            int at = (int)(position % ring.Length), first = Math.Min(count, ring.Length - at);
            to.Append(ring, at, first);
            to.Append(ring, 0, count - first);
        }
    }
}
