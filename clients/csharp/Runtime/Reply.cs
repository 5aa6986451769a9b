using System.Collections.Generic;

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
        public bool HasBulkForms;
        public string Version, Address;
        public Notice Refusal;

        public readonly Commands Commands = new Commands();
        public readonly List<Notice> Errors = new List<Notice>();

        public readonly List<string> Brains = new List<string>();
        public readonly List<ListedAgent> Listed = new List<ListedAgent>();

        public void Clear()
        {
            more = HasBulkForms = false;
            Op = 0;
            Ref = Tick = Epoch = Durable = ErrorsLeftOut = 0;
            Time = 0;
            Version = Address = null;
            Commands.Clear();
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
            Commands.AddPart(body, cache);
            while (body.Next())
            {
                switch (body.Field)
                {
                    case CommandsField.Tick: Tick = body.Number(); break;
                    case CommandsField.Version: Version = body.Text(cache); break;
                    case CommandsField.Durable: Durable = body.Number(); break;
                    case CommandsField.ErrorsLeftOut: ErrorsLeftOut = body.Number(); break;
                    case CommandsField.Errors: Errors.Add(ReadError(body.Message())); break;
                }
            }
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
                if (body.Field == OpenedField.BulkForms) HasBulkForms = body.Number() != 0;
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
