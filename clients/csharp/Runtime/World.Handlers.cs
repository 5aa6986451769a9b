using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;

namespace Brainyard
{
    public sealed partial class World
    {
        readonly Dictionary<string, Action<Command>> handlers = new Dictionary<string, Action<Command>>();
        // Each gets the reply, or else why there is none.
        readonly Dictionary<ulong, Action<Reply, Notice>> requests = new Dictionary<ulong, Action<Reply, Notice>>();
        // The actions that have been warned of. Scripts can make up any number.
        readonly HashSet<string> unhandled = new HashSet<string>();
        const int MostWarnings = 100;
        ulong lastRef;
        bool polling, closed;

        long sent, delivered; // Counts of ticks.
        // How many ticks had been sent when the agent was despawned. Their commands are not for the id's next holder.
        readonly Dictionary<ulong, long> gone = new Dictionary<ulong, long>();
        readonly List<ulong> goneForGood = new List<ulong>();

        // How far the handlers have got with a tick's commands. It outlasts a poll if one of them throws.
        readonly Arguments arguments = new Arguments();
        Reply current;
        int nextCommand, nextArgument;

        /// <summary>Gets the commands that have no handler of their own.</summary>
        public event Action<Command> Commanded;

        /// <summary>A brain has withdrawn an awaited command.</summary>
        public event Action<Cancellation> Cancelled;

        /// <summary>With no handler, all but "connected" go to standard error, or to Unity's console.</summary>
        public event Action<Notice> Noticed;

        bool HasEnded => closed || Failure != null;

        Notice Ending => Failure ?? new Notice("closed", "the world has been closed");

        /// <summary>Sets the handler of one action's commands. Null removes it.</summary>
        public void On(string action, Action<Command> handler) => handlers[action] = handler;

        /// <summary>
        /// Runs the handlers for what has arrived. They may not call this, <see cref="Wait"/> or <see cref="Step"/>.
        /// An exception from one passes to the caller, and the next poll carries on after that command.
        /// </summary>
        public void Poll()
        {
            RefuseInsideHandler();
            polling = true;
            try
            {
                for (long last = sent; !closed;)
                {
                    DeliverNotices();
                    if (current != null) DeliverCommands();
                    Reply reply = closed || delivered > last ? null : session.Next();
                    if (reply == null) break;
                    if (reply.Op == ReplyField.Commands)
                        current = reply;
                    else
                        DeliverAnswer(reply);
                }
                DeliverNotices();
                if (HasEnded) FailRequests();
            }
            finally
            {
                polling = false;
            }
        }

        void RefuseInsideHandler()
        {
            if (polling) throw new InvalidOperationException("a handler may not call Poll, Wait or Step");
        }

        void Close()
        {
            closed = true;
            session.Close();
            session.Notices.Clear();
        }

        void DeliverNotices()
        {
            while (session.Notices.Count > 0)
            {
                Notice notice = session.Notices.Dequeue();
                if (Noticed != null)
                    Noticed(notice);
                else if (notice.Code != "connected")
                    Warn("brainyard: " + notice);
            }
        }

#if UNITY_5_3_OR_NEWER
        static void Warn(string text) => UnityEngine.Debug.LogWarning(text);
#else
        static void Warn(string text) => Console.Error.WriteLine(text);
#endif

        void DeliverCommands()
        {
            Reply reply = current;
            while (nextCommand < reply.Agents.Count && !closed)
            {
                int at = nextCommand++, first = nextArgument;
                nextArgument += (int)reply.ArgumentCounts[at];
                ulong agent = reply.Agents[at];
                if (gone.Count > 0 && gone.ContainsKey(agent)) continue;
                string action = reply.Actions[at];
                if (action == null)
                {
                    Cancelled?.Invoke(new Cancellation { Agent = agent, Id = reply.Ids[at] });
                    continue;
                }
                arguments.Clear();
                for (int index = first; index < nextArgument; ++index)
                    arguments.Add(reply.ArgumentKeys[index], reply.ArgumentValues[index]);
                Action<Command> own;
                handlers.TryGetValue(action, out own);
                Action<Command> handler = own ?? Commanded;
                if (handler != null)
                    handler(new Command { Agent = agent, Action = action, Args = arguments, Id = reply.Ids[at] });
                else if (reply.Ids[at] != 0 && unhandled.Count < MostWarnings && unhandled.Add(action))
                    session.Notices.Enqueue(
                        new Notice("unhandled_command", "nothing handles the awaited command " + action, agent));
            }
            current = null;
            nextCommand = nextArgument = 0;
            ++delivered;
            ForgetTheGone();
            if (!closed) QueueErrors(reply);
            DeliverNotices();
        }

        void ForgetTheGone()
        {
            foreach (var pair in gone)
            {
                if (pair.Value <= delivered) goneForGood.Add(pair.Key);
            }
            foreach (ulong agent in goneForGood) gone.Remove(agent);
            goneForGood.Clear();
        }

        void QueueErrors(Reply reply)
        {
            foreach (Notice error in reply.Errors)
            {
                // Values given to an agent that has left would otherwise be remembered for ever.
                if (error.Code == "unknown_agent" && error.Agent.HasValue)
                    notes.Agents.EraseIfAllSent(error.Agent.Value);
                session.Notices.Enqueue(error);
            }
            if (reply.ErrorsLeftOut > 0)
                session.Notices.Enqueue(
                    new Notice("errors_left_out", reply.ErrorsLeftOut + " more errors in this tick"));
        }

        Task<T> Request<T>(Writer op, Func<Reply, T> read)
        {
            var answer = new TaskCompletionSource<T>();
            requests.Add(
                ++lastRef, (reply, failure) =>
                           {
                               if (failure == null)
                                   answer.SetResult(read(reply));
                               else
                                   answer.SetException(new WorldException(failure));
                           });
            if (HasEnded)
                FailRequests();
            else
                session.SendRequest(lastRef, op);
            return answer.Task;
        }

        void DeliverAnswer(Reply reply)
        {
            Notice refusal = reply.Op == ReplyField.Error ? reply.Refusal : null;
            if (reply.Ref == session.DestroyRef)
            {
                session.DestroyRef = 0;
                if (refusal == null) Close();
            }
            Finish(reply.Ref, reply, refusal);
        }

        void FailRequests()
        {
            while (requests.Count > 0) Finish(requests.Keys.Min(), null, Ending);
        }

        void Finish(ulong reference, Reply reply, Notice failure)
        {
            Action<Reply, Notice> then = requests[reference];
            requests.Remove(reference);
            then(reply, failure);
        }
    }
}
