// The frame around the views: navigation, the token, and what they all know of the server.
import { Component, type FormEvent, type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import { hasToken, route, setToken } from "./api/client";
import { usePoll } from "./api/polling";
import { type Server, ServerContext } from "./api/server";
import type { ServerStatus, Totals } from "./api/types";
import { CrowdView } from "./crowd/crowd_view";
import { DebuggerView } from "./debugger/debugger_view";
import { EditorView } from "./editor/editor_view";
import { OverviewView } from "./overview/overview_view";
import { type Params, VIEWS, type View, link, useAddress } from "./ui/address";
import { plural, shortVersion } from "./ui/format";
import { isTyping, useKeys } from "./ui/hooks";
import { Icon } from "./ui/icon";
import { KeysDialog } from "./ui/keys_dialog";
import { Empty, IconButton, Notice } from "./ui/parts";
import { toggleTheme, useTheme } from "./ui/theme";

const PAGES: Record<View, [string, (props: { params: Params }) => ReactNode]> = {
  overview: ["Overview", OverviewView],
  debugger: ["Debugger", DebuggerView],
  crowd: ["Crowd", CrowdView],
  editor: ["Editor", EditorView],
};
const KEPT_TOTALS = 121;

function TokenPrompt({ onGiven }: { onGiven: () => void }) {
  const submit = (event: FormEvent<HTMLFormElement>): void => {
    event.preventDefault();
    setToken(String(new FormData(event.currentTarget).get("token")).trim());
    onGiven();
  };
  return (
    <form className="panel token" onSubmit={submit}>
      <Icon name="lock" />
      <h1>This server needs a token</h1>
      <p className="muted">
        A line of <code>--admin-token-file</code> lets you edit, and one of{" "}
        <code>--admin-read-token-file</code> lets you look. Only this tab keeps it.
      </p>
      <input name="token" type="password" aria-label="Token" pattern="[ -~]+" required autoFocus />
      {hasToken() && <Notice tone="error">The server did not accept that token.</Notice>}
      <button className="primary">Open the console</button>
    </form>
  );
}

class FaultBoundary extends Component<{ children: ReactNode }, { fault?: string }> {
  override state: { fault?: string } = {};

  static getDerivedStateFromError(error: unknown): { fault: string } {
    return { fault: String(error) };
  }

  override render(): ReactNode {
    if (!this.state.fault) return this.props.children;
    return (
      <Empty icon="warning" title="This view has failed">
        {this.state.fault} Load the page again; unsaved drafts are kept.
      </Empty>
    );
  }
}

function useHistory(totals: Totals | undefined): Totals[] {
  const [history, setHistory] = useState<Totals[]>([]);
  useEffect(() => {
    if (!totals) return;
    // A restart sets the totals back.
    setHistory((old) =>
      (totals.uptime > (old.at(-1)?.uptime ?? 0) ? [...old, totals] : [totals]).slice(-KEPT_TOTALS),
    );
  }, [totals]);
  return history;
}

function Session({ restart }: { restart: () => void }) {
  const { view, params } = useAddress();
  const { data: status, error: statusError, refresh } = usePoll<ServerStatus>(route("status"), 1000);
  const { data: totals, error: totalsError } = usePoll<Totals>(route("overview"), 1000);
  const history = useHistory(totals);
  const server = useMemo(
    (): Server | undefined => status && totals && { status, totals, history, refresh },
    [status, totals, history, refresh],
  );
  const theme = useTheme();
  const [showKeys, setShowKeys] = useState(false);
  const visited = useRef<Partial<Record<View, Params>>>({});
  visited.current[view] = params;
  const [name, Page] = PAGES[view];
  useEffect(() => {
    document.title = `${name} · brainyard`;
  }, [name]);
  useKeys((event) => {
    if (event.key !== "?" || isTyping(event)) return false;
    setShowKeys(true);
    return true;
  });

  const error = statusError ?? totalsError;
  if (error?.status === 401) return <TokenPrompt onGiven={restart} />;
  const forgetToken = (): void => {
    setToken("");
    restart();
  };
  return (
    <>
      <header className="bar top">
        <a className="brand" href={link("overview")}>
          <img src="icon.svg" alt="" />
          brainyard
        </a>
        <nav aria-label="Views">
          {VIEWS.map((each) => (
            <a key={each} href={link(each, visited.current[each])} aria-current={each === view && "page"}>
              <Icon name={each} />
              {PAGES[each][0]}
            </a>
          ))}
        </nav>
        {status?.files_held && (
          <a className="pill failure" href={link("overview")}>
            rolled back
          </a>
        )}
        {status && !status.files_held && status.reload_errors.length > 0 && (
          <a className="pill failure" href={link("overview")}>
            {plural(status.reload_errors.length, "reload error")}
          </a>
        )}
        {status?.draining && <span className="pill running">draining</span>}
        {totals && !totals.may_write && <span className="pill">read only</span>}
        {status && (
          <span
            className={error ? "version lost" : "version"}
            title={`The live version is ${status.version}`}
          >
            {shortVersion(status.version)}
          </span>
        )}
        {hasToken() && <IconButton icon="lock" label="Forget the token" onClick={forgetToken} />}
        <IconButton icon="keyboard" label="Keys" keys="?" onClick={() => setShowKeys(true)} />
        <IconButton
          icon={theme === "dark" ? "sun" : "asleep"}
          label={theme === "dark" ? "Light theme" : "Dark theme"}
          onClick={toggleTheme}
        />
      </header>
      {error && <Notice tone="error">{error.message} The console keeps trying.</Notice>}
      <ServerContext.Provider value={server}>
        <FaultBoundary key={view}>{server && <Page params={params} />}</FaultBoundary>
      </ServerContext.Provider>
      {showKeys && <KeysDialog onClose={() => setShowKeys(false)} />}
    </>
  );
}

export function App() {
  const [session, setSession] = useState(0);
  return <Session key={session} restart={() => setSession(session + 1)} />;
}
