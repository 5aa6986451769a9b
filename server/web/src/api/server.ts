// What every view knows of the server.
import { createContext, useContext } from "react";
import type { ServerStatus, Totals } from "./types";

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
