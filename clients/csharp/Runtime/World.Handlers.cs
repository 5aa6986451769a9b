using System;
using System.Collections.Generic;
using System.Threading.Tasks;

namespace Brainyard
{
    public sealed partial class World
    {
        // Each is an Action<Command> or an Action<Batch>.
        readonly Dictionary<string, Delegate> handlers = new Dictionary<string, Delegate>();
        // The actions that have been warned of. Scripts can make up any number.
        readonly HashSet<string> unhandled = new HashSet<string>();
        const int MostWarnings = 100;
        bool polling, closed;

        long sent, delivered; // Counts of ticks.
        // How many ticks had been sent when the agent was despawned. Their commands are not for the id's next holder.
        readonly Dictionary<ulong, long> gone = new Dictionary<ulong, long>();
        readonly List<ulong> goneForGood = new List<ulong>();

        // How far the handlers have got with a tick's commands. It outlasts a poll if one of them throws.
        readonly Arguments arguments = new Arguments();
        readonly Batch batch = new Batch();
        Reply current;
        int nextRun;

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

        /// <summary>Sets a handler that takes the action's commands in batches, with no allocation.</summary>
        public void OnMany(string action, Action<Batch> handler) => handlers[action] = handler;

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
            while (nextRun < reply.Commands.Runs.Count && !closed) DeliverNext(reply.Commands.Runs[nextRun]);
            current = null;
            nextRun = 0;
            ++delivered;
            ForgetTheGone();
            if (!closed) QueueErrors(reply);
            DeliverNotices();
        }

        bool IsGone(CommandTable table, int row) => gone.Count > 0 && gone.ContainsKey(table.Agent(row));

        // Takes one command, or one batch, from the run.
        void DeliverNext(Run run)
        {
            CommandTable table = run.Table;
            int row = run.From++;
            bool isGone = IsGone(table, row);
            Delegate handler = null;
            if (table.Action != null && !isGone) handlers.TryGetValue(table.Action, out handler);
            var many = handler as Action<Batch>;
            if (many != null && gone.Count == 0) run.From = run.To;
            while (many != null && run.From < run.To && !IsGone(table, run.From)) ++run.From;
            if (run.From == run.To) ++nextRun;
            if (many != null)
            {
                batch.Start(table, row, run.From);
                many(batch);
            }
            else if (!isGone)
            {
                DeliverOne(table, row, (Action<Command>)handler ?? Commanded);
            }
        }

        void DeliverOne(CommandTable table, int row, Action<Command> handler)
        {
            ulong agent = table.Agent(row), id = table.Id(row);
            if (table.Action == null)
            {
                Cancelled?.Invoke(new Cancellation { Agent = agent, Id = id });
            }
            else if (handler != null)
            {
                arguments.Pairs.Clear();
                for (int at = 0; at < table.Arguments.Count; ++at)
                {
                    Argument column = table.Arguments[at];
                    arguments.Pairs.Add(new KeyValuePair<string, Value>(column.Key, column.At(row)));
                }
                handler(new Command { Agent = agent, Action = table.Action, Args = arguments, Id = id });
            }
            else if (id != 0 && unhandled.Count < MostWarnings && unhandled.Add(table.Action))
            {
                session.Notices.Enqueue(
                    new Notice("unhandled_command", "nothing handles the awaited command " + table.Action, agent));
            }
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

        Task<T> Request<T>(int op, Writer body, Func<Reply, T> read)
        {
            var answer = new TaskCompletionSource<T>();
            session.SendRequest(
                op, body, (reply, failure) =>
                          {
                              if (failure == null)
                                  answer.SetResult(read(reply));
                              else
                                  answer.SetException(new WorldException(failure));
                          });
            if (HasEnded) FailRequests();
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
            Finish(session.Requests.Find(request => request.Ref == reply.Ref), reply, refusal);
        }

        void FailRequests()
        {
            while (session.Requests.Count > 0) Finish(session.Requests[0], null, Ending);
        }

        void Finish(Session.Request request, Reply reply, Notice failure)
        {
            session.Requests.Remove(request);
            request.Then(reply, failure);
        }
    }
}
