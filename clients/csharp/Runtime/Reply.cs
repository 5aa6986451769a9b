using System.Collections.Generic;
using System.IO;

namespace Brainyard
{
    // One reply, joined from its parts. The next one reuses its memory.
    sealed class Reply
    {
        readonly TextCache cache = new TextCache();
        bool more;

        public int Op;
        public ulong Ref, Tick, Epoch, Durable, ErrorsLeftOut;
        public double Time;
        public string Version, Address;
        public Notice Refusal;

        // The commands, as columns of one length, then their arguments. A cancellation's action is null.
        public readonly List<ulong> Agents = new List<ulong>(), Ids = new List<ulong>(),
                                    ArgumentCounts = new List<ulong>();
        public readonly List<string> Actions = new List<string>(), ArgumentKeys = new List<string>();
        public readonly List<Value> ArgumentValues = new List<Value>();
        public readonly List<Notice> Errors = new List<Notice>();

        public readonly List<string> Brains = new List<string>();
        public readonly List<ListedAgent> Listed = new List<ListedAgent>();

        // Of the part being read.
        readonly List<string> names = new List<string>();
        readonly List<ulong> actionNames = new List<ulong>(), keyNames = new List<ulong>();

        public void Clear()
        {
            more = false;
            Op = 0;
            Ref = Tick = Epoch = Durable = ErrorsLeftOut = 0;
            Time = 0;
            Version = Address = null;
            Agents.Clear();
            Ids.Clear();
            ArgumentCounts.Clear();
            Actions.Clear();
            ArgumentKeys.Clear();
            ArgumentValues.Clear();
            Errors.Clear();
            Brains.Clear();
            Listed.Clear();
        }

        // True once the reply is whole.
        public bool Add(Reader frame)
        {
            if (!more) Clear();
            more = false;
            while (frame.Next())
            {
                if (frame.Field == ReplyField.Ref) Ref = frame.Value().AsId();
                if (frame.Field == ReplyField.More) more = frame.Number() != 0;
                if (frame.Field < ReplyField.Welcome || frame.Field > ReplyField.Error) continue;
                Op = frame.Field;
                if (Op == ReplyField.Commands) ReadCommands(frame.Message());
                if (Op == ReplyField.Opened) ReadOpened(frame.Message());
                if (Op == ReplyField.Error) ReadRefusal(frame.Message());
                if (Op == ReplyField.Exported) ReadBrains(frame.Message());
                if (Op == ReplyField.Agents) ReadAgents(frame.Message());
            }
            return !more;
        }

        void ReadCommands(Reader body)
        {
            names.Clear();
            actionNames.Clear();
            keyNames.Clear();
            int firstCommand = Agents.Count;
            while (body.Next())
            {
                switch (body.Field)
                {
                    case CommandsField.Tick: Tick = body.Number(); break;
                    case CommandsField.Version: Version = body.Text(cache); break;
                    case CommandsField.Durable: Durable = body.Number(); break;
                    case CommandsField.ErrorsLeftOut: ErrorsLeftOut = body.Number(); break;
                    case CommandsField.Names: names.Add(body.Text(cache)); break;
                    case CommandsField.Agents: body.AppendTo(Agents); break;
                    case CommandsField.Actions: body.AppendTo(actionNames); break;
                    case CommandsField.Ids: body.AppendTo(Ids); break;
                    case CommandsField.ArgumentCounts: body.AppendTo(ArgumentCounts); break;
                    case CommandsField.ArgumentKeys: body.AppendTo(keyNames); break;
                    case CommandsField.ArgumentValues: ArgumentValues.Add(body.Value(cache)); break;
                    case CommandsField.Errors: Errors.Add(ReadError(body.Message())); break;
                }
            }
            foreach (ulong name in actionNames) Actions.Add(name == 0 ? null : Name(name));
            foreach (ulong name in keyNames) ArgumentKeys.Add(Name(name));
            FillOut(Ids, firstCommand);
            FillOut(ArgumentCounts, firstCommand);
            ulong unclaimed = (ulong)keyNames.Count;
            for (int at = firstCommand; at < Agents.Count; ++at)
            {
                Require(ArgumentCounts[at] <= unclaimed);
                unclaimed -= ArgumentCounts[at];
            }
            Require(unclaimed == 0 && Actions.Count == Agents.Count && ArgumentValues.Count == ArgumentKeys.Count);
        }

        // A column of zeros is left out.
        void FillOut(List<ulong> column, int firstCommand)
        {
            Require(column.Count == firstCommand || column.Count == Agents.Count);
            while (column.Count < Agents.Count) column.Add(0);
        }

        string Name(ulong index)
        {
            Require(index < (ulong)names.Count);
            return names[(int)index];
        }

        static void Require(bool holds)
        {
            if (!holds) throw new InvalidDataException("the reply's columns do not fit together");
        }

        static Notice ReadError(Reader body)
        {
            string code = "", message = "";
            ulong? agent = null;
            while (body.Next())
            {
                if (body.Field == TickErrorField.Code) code = body.Text();
                if (body.Field == TickErrorField.Message) message = body.Text();
                if (body.Field == TickErrorField.Agent) agent = body.Number();
            }
            return new Notice(code, message, agent);
        }

        void ReadOpened(Reader body)
        {
            while (body.Next())
            {
                if (body.Field == OpenedField.Tick) Tick = body.Number();
                if (body.Field == OpenedField.Time) Time = body.Double();
                if (body.Field == OpenedField.Epoch) Epoch = body.Number();
            }
        }

        void ReadRefusal(Reader body)
        {
            string code = "", message = "";
            while (body.Next())
            {
                if (body.Field == ErrorField.Code) code = body.Text();
                if (body.Field == ErrorField.Message) message = body.Text();
                if (body.Field == ErrorField.Address) Address = body.Text();
            }
            Refusal = new Notice(code, message);
        }

        void ReadBrains(Reader body)
        {
            while (body.Next())
            {
                if (body.Field != ExportedField.Brains) continue;
                string brain = body.Text();
                Brains.Add(brain.Length == 0 ? null : brain);
            }
        }

        void ReadAgents(Reader body)
        {
            while (body.Next())
            {
                if (body.Field != AgentsField.Agents) continue;
                var listed = new ListedAgent();
                for (var agent = body.Message(); agent.Next();)
                {
                    if (agent.Field == AgentField.Agent) listed.Agent = agent.Number();
                    if (agent.Field == AgentField.Tree) listed.Tree = agent.Text(cache);
                    if (agent.Field == AgentField.Awaiting) listed.Awaiting.Add(ReadAwaited(agent.Message()));
                }
                Listed.Add(listed);
            }
        }

        AwaitedCommand ReadAwaited(Reader body)
        {
            var awaited = new AwaitedCommand();
            while (body.Next())
            {
                if (body.Field == AwaitedField.Id) awaited.Id = body.Number();
                if (body.Field == AwaitedField.Action) awaited.Action = body.Text(cache);
                if (body.Field == AwaitedField.Args) awaited.Args = body.Map(cache);
            }
            return awaited;
        }
    }
}
