// A Colyseus server with one room, on a free loopback port. It prints the port, and when its input ends, the
// room's counts as JSON.
import { createServer } from "node:http";

import { Room, Server } from "@colyseus/core";
import { WebSocketTransport } from "@colyseus/ws-transport";

const counts = { rooms: 0, joined: 0, left: 0, peak: 0, refused: 0, move: 0, say: 0 };

class GameRoom extends Room {
  onCreate() {
    counts.rooms += 1;
    this.onMessage("move", (client, { seq, x }) => {
      const ok = x < 98;
      counts.move += 1;
      counts.refused += ok ? 0 : 1;
      client.send("done", { seq, ok });
    });
    this.onMessage("say", (client, { seq, text }) => {
      counts.say += 1;
      client.send("heard", text);
      client.send("done", { seq, ok: text === "hello" });
    });
  }

  onJoin() {
    counts.joined += 1;
    counts.peak = Math.max(counts.peak, this.clients.length);
  }

  onLeave(_client, consented) {
    counts.left += consented ? 1 : 0;
  }
}

const http = createServer();
const server = new Server({ transport: new WebSocketTransport({ server: http }), greet: false });
server.define("game", GameRoom);
await server.listen(0, "127.0.0.1");
console.log(http.address().port);
process.stdin.resume().on("end", () => {
  console.log(JSON.stringify(counts));
  process.exit(0);
});
