using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Security.Authentication;
using System.Text;
using System.Threading;

namespace Brainyard
{
    // Keeps one world open on a server: connects again, follows `moved`, and resends what the server lacks.
    sealed class Session
    {
        const int ShortestPauseMs = 50, LongestPauseMs = 2000;
        const int LengthBytes = 4, MostBacklog = 4 << 20;
        const int LongestReply = 1 << 30; // Also tells a JSON or HTTP peer from a frame.

        public sealed class Request
        {
            public ulong Ref, AfterTick;
            public int Op; // Its field of Request.
            public Writer Body;
            public Action<Reply, Notice> Then; // Gets the reply, or else why there is none.
            public bool Sent;
        }

        readonly string world;
        readonly WorldOptions options;
        readonly KeptTicks kept;
        ulong? epoch;
        ulong lastRef;
        bool closed;
        bool hasBulkForms;

        // Finding a server.
        readonly Random jitter = new Random(Guid.NewGuid().GetHashCode());
        readonly Stopwatch clock = Stopwatch.StartNew();
        string address, movedTo;
        bool following, outageReported;
        // Whether an address from `moved` must have a certificate for its own host, not for the one that led to it.
        bool movedHasOwnName;
        int turn, pauseMs;
        long retryAtMs;

        // One connection.
        readonly Writer output = new Writer(), input = new Writer();
        readonly Reply reply = new Reply();
        Link link;
        int inputTaken, repliesOwed;
        ulong nextToWrite;

        public Session(string world, WorldOptions given)
        {
            options = given.Copy();
            Writer.Check(world, "a world's name");
            Writer.Check(options.Token ?? "", "the token");
            if (world.Length == 0 || Encoding.UTF8.GetByteCount(world) > 256)
                throw new ArgumentException("a world's name takes 1 to 256 bytes");
            if (options.MaxInFlight < 1) throw new ArgumentException("MaxInFlight must be at least 1");
            if (options.Timeout <= TimeSpan.Zero) throw new ArgumentException("Timeout must be above 0");
            string variable = Environment.GetEnvironmentVariable("BRAINYARD_ADDRESS") ?? "";
            options.Addresses =
                given.Addresses?.Count > 0
                    ? given.Addresses.ToList()
                    : variable.Split(new[] { ',', ' ' }, StringSplitOptions.RemoveEmptyEntries).ToList();
            if (options.Addresses.Count == 0) options.Addresses.Add("127.0.0.1:7400");
            foreach (string each in options.Addresses)
            {
                if (Link.Parse(each) == null)
                    throw new ArgumentException("the address '" + each + "' is not HOST:PORT");
            }
            this.world = world;
            kept = new KeptTicks(options.BufferBytes, Notices);
            Connect();
        }

        public Queue<Notice> Notices { get; } = new Queue<Notice>();
        public List<Request> Requests { get; } = new List<Request>(); // The world removes each as it finishes it.
        public Notice Failure { get; private set; }
        public bool Connected { get; private set; }
        public ulong LastTick => kept.Last;
        public double LastTime { get; private set; }

        // The request to delete the world, while it has no answer.
        public ulong DestroyRef { get; set; }

        public void SendTick(double time, Writer changes)
        {
            kept.Add(LastTime = time, changes);
            Flush();
        }

        public void SendRequest(int op, Writer body, Action<Reply, Notice> then)
        {
            Requests.Add(new Request { Ref = ++lastRef, AfterTick = kept.Last, Op = op, Body = body, Then = then });
            if (op == RequestField.Close && DestroyRef == 0) DestroyRef = lastRef;
            Flush();
        }

        // Each tick's commands, once and in order, and the answers to requests. Null if there is none now.
        public Reply Next()
        {
            if (link == null && !closed && clock.ElapsedMilliseconds >= retryAtMs) Connect();
            try
            {
                Reader frame;
                while (link != null && NextFrame(out frame))
                {
                    if (reply.Add(frame) && Accept()) return reply;
                }
                Flush();
                if (link != null && repliesOwed > 0 && link.SilentSeconds > options.Timeout.TotalSeconds)
                    Retry("no answer in time");
            }
            catch (AuthenticationException error)
            {
                if (following)
                {
                    movedHasOwnName = !movedHasOwnName;
                    Retry(error.Message);
                }
                else
                {
                    Fail(new Notice("tls", address + ": " + error.Message));
                }
            }
            catch (Exception error) when (error is IOException || error is InvalidDataException)
            {
                Retry(error.Message);
            }
            return null;
        }

        public void Wait(int milliseconds)
        {
            if (link != null)
                link.Wait(milliseconds);
            else
                Thread.Sleep((int)Math.Max(0, Math.Min(milliseconds, retryAtMs - clock.ElapsedMilliseconds)));
        }

        public void Close()
        {
            HangUp();
            closed = true;
        }

        void Connect()
        {
            following = movedTo != null;
            if (!following) turn %= options.Addresses.Count;
            address = movedTo ?? options.Addresses[turn++];
            movedTo = null;
            string host = Link.Parse(movedHasOwnName ? address : options.Addresses[turn - 1]).Host;
            link = new Link(Link.Parse(address), options.Tls, host);
            output.Append(Encoding.ASCII.GetBytes("BRNY"), 0, 4);
            int frame = BeginFrame(null), hello = output.Begin(RequestField.Hello);
            output.Text(HelloField.Token, options.Token ?? "");
            output.End(hello);
            SendFrame(frame);
        }

        // Only after the welcome: a stalled server must not find an `open` on a connection that was given up.
        void SendOpen()
        {
            int frame = BeginFrame(world), open = output.Begin(RequestField.Open);
            output.Number(OpenField.Seed, options.Seed);
            output.Bool(OpenField.Fresh, !options.Resume && !epoch.HasValue);
            if (epoch.HasValue) output.Number(OpenField.Epoch, epoch.Value);
            output.Number(OpenField.MinTick, kept.BeforeFirst);
            output.End(open);
            SendFrame(frame);
        }

        void HangUp()
        {
            link?.Close();
            link = null;
            Connected = false;
            input.Length = inputTaken = repliesOwed = 0;
            foreach (Request request in Requests) request.Sent = false;
        }

        void Retry(string cause)
        {
            bool isSignpost = movedTo != null && !Connected;
            HangUp();
            reply.Clear();
            retryAtMs = clock.ElapsedMilliseconds;
            if (isSignpost) return;
            if (!outageReported) Notices.Enqueue(new Notice("disconnected", address + ": " + cause));
            outageReported = true;
            if (movedTo != null) return;
            // At random, so that the games of a server that has failed do not all come back at once.
            pauseMs = Math.Min(Math.Max(2 * pauseMs, ShortestPauseMs), LongestPauseMs);
            retryAtMs += Math.Max(ShortestPauseMs, jitter.Next(pauseMs / 2, pauseMs));
        }

        void Fail(Notice cause)
        {
            Close();
            Notices.Enqueue(Failure = cause);
        }

        int BeginFrame(string about)
        {
            output.MakeRoom(LengthBytes);
            int start = output.Length += LengthBytes;
            if (about != null) output.Text(RequestField.World, about);
            return start;
        }

        void SendFrame(int start)
        {
            for (int at = 0; at < LengthBytes; ++at)
                output.Bytes[start - 1 - at] = (byte)((output.Length - start) >> 8 * at & 0xFF);
            if (repliesOwed++ == 0) link.RestartTimer();
            link.Send(output);
        }

        void Flush()
        {
            while (Connected && link.Backlog < MostBacklog)
            {
                int unsent = 0;
                while (unsent < Requests.Count && Requests[unsent].Sent) ++unsent;
                bool requestIsDue = unsent < Requests.Count && Requests[unsent].AfterTick < nextToWrite;
                if (!requestIsDue && nextToWrite > kept.Last) return;
                int frame = BeginFrame(world);
                if (requestIsDue)
                {
                    Requests[unsent].Sent = true;
                    output.Value(RequestField.Ref, Requests[unsent].Ref);
                    output.Field(Requests[unsent].Op, Requests[unsent].Body);
                }
                else
                {
                    kept.Write(output, nextToWrite++, hasBulkForms);
                }
                SendFrame(frame);
            }
        }

        bool NextFrame(out Reader frame)
        {
            frame = default(Reader);
            do
            {
                int held = input.Length - inputTaken;
                long length = 0;
                for (int at = 0; at < LengthBytes && at < held; ++at)
                    length = length << 8 | input.Bytes[inputTaken + at];
                if (length > LongestReply) throw new InvalidDataException("the answer is not in brainyard's protocol");
                if (held >= LengthBytes + length)
                {
                    frame = new Reader(input.Bytes, inputTaken + LengthBytes, (int)length);
                    inputTaken += LengthBytes + (int)length;
                    return true;
                }
                if (inputTaken > 0) Buffer.BlockCopy(input.Bytes, inputTaken, input.Bytes, 0, held);
                input.Length = held;
                inputTaken = 0;
            } while (link.Receive(input));
            return false;
        }

        // Tells whether the reply is for the game.
        bool Accept()
        {
            if (repliesOwed > 0) --repliesOwed;
            if (reply.Op == ReplyField.Error) return AcceptRefusal();
            if (reply.Op == ReplyField.Welcome && !Connected) SendOpen();
            if (reply.Op == ReplyField.Opened && !Connected) AcceptOpened();
            if (reply.Op != ReplyField.Commands) return IsAnswer();
            if (!Connected || reply.Tick > kept.Answered + 1 || reply.Tick >= nextToWrite)
                throw new InvalidDataException("the server answered a tick out of turn");
            pauseMs = 0;
            return kept.Acknowledge(reply, nextToWrite);
        }

        void AcceptOpened()
        {
            hasBulkForms = reply.HasBulkForms;
            if (reply.Tick < kept.BeforeFirst)
                throw new InvalidDataException("the server opened the world before min_tick");
            if (!epoch.HasValue)
            {
                kept.StartAt(reply.Tick);
                LastTime = reply.Time;
            }
            epoch = reply.Epoch;
            nextToWrite = Math.Min(reply.Tick, kept.Answered) + 1;
            Connected = true;
            outageReported = false;
            Notices.Enqueue(new Notice("connected", address));
        }

        bool AcceptRefusal()
        {
            string code = reply.Refusal.Code;
            // Only the answer to an `open` can tell whether another game has the world.
            if (code == "moved" || code == "draining" || code == "unavailable" || code == "unknown_world"
                || code == (Connected ? "not_owner" : "limit"))
            {
                if (code == "moved" && (Connected || !following) && Link.Parse(reply.Address) != null)
                    movedTo = reply.Address;
                Retry(reply.Refusal.ToString());
                return false;
            }
            if (code == "state_lost" && DestroyRef != 0)
            {
                // The reply to the deleting was lost, and the world is gone: all is as it should be.
                reply.Clear();
                reply.Ref = DestroyRef;
            }
            if (IsAnswer()) return true;
            Fail(reply.Refusal);
            return false;
        }

        bool IsAnswer() => reply.Ref != 0 && Requests.Exists(request => request.Ref == reply.Ref);
    }
}
