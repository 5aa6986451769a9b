using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Security.Cryptography.X509Certificates;
using System.Text;
using System.Threading.Tasks;
using Brainyard;

// Plays the scenario suite's requests on a World.
static class Driver
{
    static readonly TextWriter Output = new StreamWriter(Console.OpenStandardOutput(), new UTF8Encoding(false));
    static World world;

    static void Main()
    {
        var input = new StreamReader(Console.OpenStandardInput(), Encoding.UTF8);
        for (string line; (line = input.ReadLine()) != null; Output.Flush())
        {
            try
            {
                Output.WriteLine("ok" + Obey(new Words(line)));
            }
            catch (Exception error)
            {
                Output.WriteLine("refused " + error.Message.Replace('\n', ' '));
            }
        }
        world?.Dispose();
    }

    // Gives what follows "ok".
    static string Obey(Words words)
    {
        switch (words.Word())
        {
            case "open": Open(words.Word(), words.Rest()); break;
            case "spawn":
                ulong agent = words.Id();
                string tree = words.Word(), group = words.Optional();
                int every = (int)words.Id();
                world.Spawn(
                    agent, tree, words.Value().Entries.ToDictionary(entry => entry.Key.AsText(), entry => entry.Value),
                    group, every);
                break;
            case "import": world.Import(words.Id(), words.Value().AsText()); break;
            case "despawn": world.Despawn(words.Id()); break;
            case "forget": world.Forget(words.Id()); break;
            case "control": Control(words.Id(), words.Word(), words.Value()); break;
            case "set": world.Set(words.Id(), words.Word(), words.Value()); break;
            case "overwrite": world.Overwrite(words.Id(), words.Word(), words.Value()); break;
            case "shared": world.SetShared(words.Word(), words.Value()); break;
            case "entity": world.SetEntity(words.Id(), words.Word(), words.Value()); break;
            case "result":
                world.Result(words.Id(), words.Id(), words.Word() == "t", words.Value().Items.ToArray());
                break;
            case "emit": return " " + Words.Of(Emit(words.Optional(), words.Optional(), words.Word(), words.Value()));
            case "tick": return " " + Words.Of(world.Tick(words.Number()));
            case "ignore": world.Commanded -= PrintCommand; break;
            case "poll": world.Poll(); break;
            case "step": world.Step(words.Number()); break;
            case "export":
                var brains = world.ExportAsync(words.Rest().Select(ulong.Parse).ToArray());
                Print(brains, () => "exported " + Words.Of(Value.List(brains.Result.Select(brain => (Value)brain))));
                break;
            case "list":
                var agents = world.ListAsync();
                Print(agents, () => "listed " + Words.Of(Value.List(agents.Result.Select(Describe))));
                break;
            case "destroy": Print(world.DestroyAsync(), () => "destroyed"); break;
            case "failure": return " " + (world.Failure?.Code ?? "-");
            case "close": world.Dispose(); break;
            case "set_many": world.SetMany(words.Ids(), words.Columns()); break;
            case "set_entities": world.SetEntities(words.Ids(), words.Columns()); break;
            case "emit_many": return " " + Words.Of(world.EmitMany(words.Word(), words.Ids(), words.Columns()));
            case "result_many":
                world.ResultMany(words.Ids(), words.Ids(), words.Flags(), words.UntilEnd(words.Column));
                break;
            case "on_many": OnMany(words.Word(), words.UntilEnd(() => new[] { words.Word(), words.Word() })); break;
            case "hunt": return " " + new Hunt((int)words.Id()).Play(world, (int)words.Id());
            default: throw new ArgumentException("there is no such request");
        }
        return "";
    }

    static void Open(string name, string[] settings)
    {
        var options = new WorldOptions();
        foreach (string[] setting in settings.Select(word => word.Split(new[] { '=' }, 2)))
        {
            string text = setting[1];
            switch (setting[0])
            {
                case "addresses": options.Addresses.AddRange(text.Split(',')); break;
                case "resume": options.Resume = text == "1"; break;
                case "seed": options.Seed = ulong.Parse(text); break;
                case "token": options.Token = text; break;
                case "ca":
                    options.Tls = new TlsOptions();
                    if (text != "system") options.Tls.Authorities.Add(new X509Certificate2(text));
                    break;
                case "identity": options.Tls.ClientCertificate = new X509Certificate2(text + ".pfx", ""); break;
                case "timeout":
                    options.Timeout = TimeSpan.FromSeconds(double.Parse(text, CultureInfo.InvariantCulture));
                    break;
                case "max_in_flight": options.MaxInFlight = int.Parse(text); break;
                case "buffer_bytes": options.BufferBytes = long.Parse(text); break;
                case "max_events": options.MaxEvents = int.Parse(text); break;
            }
        }
        world?.Dispose();
        world = new World(name, options);
        world.Commanded += PrintCommand;
        world.On("vanish", command =>
        {
            Print("handled", command);
            world.Despawn(command.Agent);
        });
        world.Cancelled += cancel => Output.WriteLine($"cancel {cancel.Agent} {cancel.Id}");
        world.Noticed += notice => Output.WriteLine(
            $"notice {notice.Code} {notice.Agent?.ToString() ?? "-"} {notice.Message.Replace('\n', ' ')}");
    }

    static void PrintCommand(Command command) => Print("command", command);

    static void Print(string kind, Command command) => Output.WriteLine(
        $"{kind} {command.Agent} {command.Action} {command.Id} {Words.Of(Value.Map(command.Args.ToVars()))}");

    static void Print(Task request, Func<string> line) => request.ContinueWith(
        done => Output.WriteLine(
            done.IsFaulted ? "failed " + ((WorldException)done.Exception.InnerException).Notice.Code : line()),
        TaskContinuationOptions.ExecuteSynchronously);

    static Value Describe(ListedAgent listed) => Value.List(
        listed.Agent, listed.Tree,
        Value.List(listed.Awaiting.Select(each => Value.List(each.Id, each.Action, each.Args))));

    static void Control(ulong agent, string field, Value value)
    {
        if (field == "tree") world.Control(agent, tree: value.AsText());
        if (field == "group") world.Control(agent, group: value.AsText());
        if (field == "enabled") world.Control(agent, enabled: value.AsBool());
        if (field == "paused") world.Control(agent, paused: value.AsBool());
        if (field == "reset") world.Control(agent, reset: value.AsBool());
        if (field == "every") world.Control(agent, every: (int)value.AsInteger());
    }

    static bool Emit(string agent, string group, string name, Value data)
    {
        if (agent != null) return world.EmitTo(ulong.Parse(agent), name, data);
        return group != null ? world.EmitToGroup(group, name, data) : world.Emit(name, data);
    }

    static void OnMany(string action, string[][] asked) => world.OnMany(action, batch =>
    {
        var agentsAndIds = new[] { batch.Agents, batch.CommandIds ?? new ulong[0] }.Select(
            ids => Value.List(ids.Take(batch.Count).Select(id => (Value)id)));
        var lists = agentsAndIds.Concat(asked.Select(one => Value.List(Read(batch, one[0], one[1]))));
        Output.WriteLine($"batch {batch.Action} {Words.Of(Value.List(lists))}");
    });

    static IEnumerable<Value> Read(Batch batch, string kind, string key)
    {
        int count = batch.Count, width = kind.Last() - '0';
        switch (kind)
        {
            case "numbers": return batch.Numbers(key).Take(count).Select(item => (Value)item);
            case "ids": return batch.Ids(key).Take(count).Select(item => (Value)item);
            case "bools": return batch.Bools(key).Take(count).Select(item => (Value)item);
            case "texts": return batch.Texts(key).Take(count).Select(item => (Value)item);
            case "values": return batch.Values(key).Take(count);
            default: return batch.Points(key, width).Take(width * count).Select(item => (Value)item);
        }
    }
}
