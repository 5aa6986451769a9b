// How a swarm's run is going. A plain server has none, and shows nothing here.
import { route } from "../api/client";
import { usePoll } from "../api/polling";
import { useServer } from "../api/server";
import { count, duration, plural } from "../ui/format";
import { classes } from "../ui/hooks";

interface Action {
  name: string;
  count: number;
  failed: number;
  errors: number;
  p50_ms: number | null;
  p99_ms: number | null;
}

interface Swarm {
  seconds: number;
  total_seconds: number;
  bots: number;
  actions: Action[];
  errors: { kind: string; count: number; example: string }[];
  counters: Record<string, number>;
}

function ActionRow({ action }: { action: Action }) {
  const wait = (milliseconds: number | null) => (milliseconds === null ? "–" : duration(milliseconds / 1000));
  return (
    <tr>
      <td className="clip wide">{action.name}</td>
      <td className="number">{count(action.count)}</td>
      <td className={classes("number", action.failed > 0 && "trouble")}>{count(action.failed)}</td>
      <td className={classes("number", action.errors > 0 && "trouble")}>{count(action.errors)}</td>
      <td className="number">{wait(action.p50_ms)}</td>
      <td className="number">{wait(action.p99_ms)}</td>
    </tr>
  );
}

export function SwarmPanel() {
  const swarm = usePoll<Swarm>(useServer().totals.swarm ? route("swarm") : undefined, 1000).data;
  if (!swarm) return null;
  return (
    <section className="panel swarm" aria-label="Swarm">
      <header>
        <h2 className="grow">{plural(swarm.bots, "bot")} playing</h2>
        <small>
          {count(Math.floor(swarm.seconds))} of {count(Math.ceil(swarm.total_seconds))} s
        </small>
      </header>
      <div className="scroll">
        <table>
          <thead>
            <tr>
              <th>Action</th>
              {["Count", "Failed", "Errors", "p50", "p99"].map((heading) => (
                <th key={heading} className="number">
                  {heading}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {swarm.errors.map((error) => (
              <tr key={error.kind}>
                <td className="clip wide trouble" colSpan={3} title={error.example}>
                  {error.kind}: {error.example}
                </td>
                <td className="number trouble">{count(error.count)}</td>
                <td colSpan={2} />
              </tr>
            ))}
            {swarm.actions.map((action) => (
              <ActionRow key={action.name} action={action} />
            ))}
            {Object.entries(swarm.counters).map(([name, amount]) => (
              <tr key={name}>
                <td className="clip wide">
                  {name} <small>counter</small>
                </td>
                <td className="number">{count(amount)}</td>
                <td colSpan={4} />
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}
