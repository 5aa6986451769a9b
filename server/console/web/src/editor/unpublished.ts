// The files on disk that differ from the newest version, such as those that were rolled back.
import { useEffect, useRef } from "react";
import { route } from "../api/client";
import type { VersionDiff } from "../api/history";
import { type Polled, usePoll } from "../api/polling";
import { useServer } from "../api/server";

/** Asks again only when the version or the files change. */
export function useUnpublished(enabled: boolean): Polled<VersionDiff> {
  const { status } = useServer();
  const polled = usePoll<VersionDiff>(
    enabled ? route("diff", { from: status.canary ?? status.version }) : undefined,
  );
  const { refresh } = polled;
  const filesVersion = useRef(status.files_version);
  useEffect(() => {
    if (filesVersion.current !== status.files_version) refresh();
    filesVersion.current = status.files_version;
  }, [status.files_version, refresh]);
  return polled;
}
