// What every view knows of the server.
import { createContext, useContext } from "react";
import { route } from "./client";
import { usePoll } from "./polling";
import type { ServerStatus, Totals, World, WorldList } from "./types";

export interface Server {
  status: ServerStatus;
  totals: Totals;
  /** Earlier totals, oldest first, for rates. */
  history: Totals[];
  refresh: () => void;
}

export const ServerContext = createContext<Server | undefined>(undefined);

export function useServer(): Server {
  const server = useContext(ServerContext);
  if (!server) throw new Error("A view was drawn outside the app.");
  return server;
}

/** The pause between requests that read every agent or world, which grows with the server's load. */
export function useScanPause(leastMs: number): number {
  const { agents, worlds } = useServer().totals;
  return Math.max(leastMs, agents / 20, worlds * 2);
}

export function useWorlds(): World[] | undefined {
  const { worlds } = useServer().totals;
  return usePoll<WorldList>(route("worlds"), Math.max(1000, worlds * 2)).data?.worlds;
}
