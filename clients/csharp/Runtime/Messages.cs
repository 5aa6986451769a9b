using System;
using System.Collections.Generic;

namespace Brainyard
{
    /// <summary>What a brain wants its agent to do.</summary>
    public struct Command
    {
        /// <summary>Who is to do it.</summary>
        public ulong Agent { get; internal set; }

        /// <summary>Such as "attack".</summary>
        public string Action { get; internal set; }

        /// <summary>They last until the handler returns. The values in them last for ever.</summary>
        public Arguments Args { get; internal set; }

        /// <summary>If not 0, the brain awaits <see cref="World.Result(ulong, ulong, bool, Value[])"/>.</summary>
        public ulong Id { get; internal set; }
    }

    /// <summary>A command's arguments. The next command reuses this object.</summary>
    public sealed class Arguments
    {
        internal readonly List<KeyValuePair<string, Value>> Pairs = new List<KeyValuePair<string, Value>>();

        internal Arguments()
        {
        }

        /// <summary>How many there are.</summary>
        public int Count => Pairs.Count;

        /// <summary>Null if there is none of that name.</summary>
        public Value this[string name]
        {
            get
            {
                foreach (var pair in Pairs)
                {
                    if (pair.Key == name) return pair.Value;
                }
                return Value.Null;
            }
        }

        /// <summary>A copy that lasts.</summary>
        public Vars ToVars()
        {
            var vars = new Vars();
            foreach (var pair in Pairs) vars[pair.Key] = pair.Value;
            return vars;
        }
    }

    /// <summary>A brain has withdrawn a command that it was awaiting.</summary>
    public struct Cancellation
    {
        /// <summary>Who was to do it.</summary>
        public ulong Agent { get; internal set; }

        /// <summary>The command's.</summary>
        public ulong Id { get; internal set; }
    }

    /// <summary>News of the connection, or an error.</summary>
    public sealed class Notice
    {
        internal Notice(string code, string message, ulong? agent = null)
        {
            Code = code;
            Message = message;
            Agent = agent;
        }

        /// <summary>Such as "disconnected" or "script_error".</summary>
        public string Code { get; }

        /// <summary>For people.</summary>
        public string Message { get; }

        /// <summary>If it is about one.</summary>
        public ulong? Agent { get; }

        /// <summary>For logs.</summary>
        public override string ToString() => Code + ": " + (Agent.HasValue ? "agent " + Agent + ": " : "") + Message;
    }

    /// <summary>A request was refused, or the world has failed or been closed.</summary>
    public sealed class WorldException : Exception
    {
        internal WorldException(Notice notice) : base(notice.ToString())
        {
            Notice = notice;
        }

        /// <summary>Why.</summary>
        public Notice Notice { get; }
    }

    /// <summary>A command that the game has not answered.</summary>
    public sealed class AwaitedCommand
    {
        /// <summary>For its result.</summary>
        public ulong Id { get; internal set; }

        /// <summary>Such as "move_to".</summary>
        public string Action { get; internal set; } = "";

        /// <summary>A map.</summary>
        public Value Args { get; internal set; } = Value.Map(new Vars());
    }

    /// <summary>An agent that the server has.</summary>
    public sealed class ListedAgent
    {
        /// <summary>Its id.</summary>
        public ulong Agent { get; internal set; }

        /// <summary>What it runs.</summary>
        public string Tree { get; internal set; } = "";

        /// <summary>What its brain waits for.</summary>
        public List<AwaitedCommand> Awaiting { get; } = new List<AwaitedCommand>();
    }
}
