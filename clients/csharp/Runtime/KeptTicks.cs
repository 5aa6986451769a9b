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
            public long Start;
            public int Size;
            public string Version;
        }

        readonly long mostBytes;
        readonly Queue<Notice> notices;
        readonly List<Tick> ticks = new List<Tick>();
        readonly PagedBytes bytes = new PagedBytes(); // Their changes.
        readonly PlainForms plainForms = new PlainForms();
        readonly Writer toRewrite = new Writer();
        long answeredBytes;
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
            ticks.Add(new Tick { Time = time, Start = bytes.End, Size = changes.Length });
            bytes.Add(changes);
            ++Last;
        }

        // The `tick` field of a Request.
        public void Write(Writer to, ulong number, bool hasBulkForms)
        {
            Tick tick = ticks[IndexOf(number)];
            int start = to.BeginLarge(RequestField.Tick);
            to.Number(TickField.Tick, number);
            to.Double(TickField.Time, tick.Time);
            to.Number(TickField.Ack, Math.Min(Answered, number - 1));
            if (tick.Version != null) to.Text(TickField.Version, tick.Version);
            if (hasBulkForms)
            {
                to.Bool(TickField.Tables, true);
                to.Head(TickField.Changes, tick.Size);
                bytes.CopyOut(tick.Start, tick.Size, to);
            }
            else
            {
                toRewrite.Length = 0;
                bytes.CopyOut(tick.Start, tick.Size, toRewrite);
                int changes = to.Begin(TickField.Changes);
                plainForms.Write(to, toRewrite);
                to.End(changes);
            }
            to.EndLarge(start);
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
            bytes.DropBefore(dropped < ticks.Count ? ticks[dropped].Start : bytes.End);
            if (dropped <= ticks.Count / 2) return;
            ticks.RemoveRange(0, dropped);
            dropped = 0;
        }

        int IndexOf(ulong number) => ticks.Count - 1 - (int)(Last - number);
    }
}
