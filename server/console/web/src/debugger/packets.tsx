// The latest packets of a swarm's bot, newest first. An agent of a plain server has none.
import { useState } from "react";
import { route } from "../api/client";
import { usePoll } from "../api/polling";
import { useServer } from "../api/server";
import { plural } from "../ui/format";
import { Section } from "../ui/parts";

interface Packet {
  number: number;
  time: number;
  direction: "sent" | "received";
  connection: string;
  bytes: number;
  hex: string;
  decoded: string | null;
}

export function Packets({ agent }: { agent: string }) {
  const isSwarm = useServer().totals.swarm;
  const [held, setHeld] = useState<Packet[]>();
  const { data, error } = usePoll<{ packets: Packet[] }>(
    isSwarm ? route("packets", { agent }) : undefined,
    500,
  );
  if (!isSwarm) return null;
  const packets = held ?? data?.packets ?? [];
  const hold = (
    <button onClick={() => setHeld(held ? undefined : packets)}>{held ? "Follow" : "Hold"}</button>
  );
  return (
    <Section title="Packets" aside={hold}>
      {packets.length === 0 && <small>{error?.message ?? "None since you began to watch."}</small>}
      <ul className="packets">
        {[...packets].reverse().map((packet) => (
          <li key={packet.number} title={packet.hex}>
            <small className="clip">
              {packet.time.toFixed(3)} s, {packet.direction} {plural(packet.bytes, "byte")},{" "}
              {packet.connection}
            </small>
            <code>{packet.decoded ?? packet.hex}</code>
          </li>
        ))}
      </ul>
    </Section>
  );
}
