using System;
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
    static ulong strikes, sum;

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
            case "bench": return Bench(words.Id(), words.Id(), words.Id());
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
        world.On("strike", command =>
        {
            ++strikes;
            sum += command.Agent + command.Args["hp"].AsId() + command.Args["target"].AsId();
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

    static string Bench(ulong agents, ulong first, ulong last)
    {
        strikes = sum = 0;
        for (ulong agent = 1; first == 1 && agent <= agents; ++agent) world.Spawn(agent, "bench");
        for (long tick = (long)first; tick <= (long)last; ++tick)
        {
            for (long agent = 1; agent <= (long)agents; ++agent)
            {
                world.Set((ulong)agent, "dist", (7 * agent + 13 * tick) % 400 / 8.0);
                world.Set((ulong)agent, "hp", (agent + tick) / 10 % 100);
                world.Set((ulong)agent, "visible", (agent + tick) / 20 % 2 == 0);
                world.Set((ulong)agent, "target", 1000 + agent % 50);
            }
            world.Step(tick);
        }
        return $" {strikes} {sum}";
    }
}
