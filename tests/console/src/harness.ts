// Starts servers, games and pages for the tests, and ends them with the test.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  readdirSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as pause } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { type Browser, type BrowserContextOptions, type Locator, type Page, chromium } from "playwright-core";

export const REPOSITORY = fileURLToPath(new URL("../../..", import.meta.url));
export const BRAINYARD = process.env.BRAINYARD ?? join(REPOSITORY, "build/brainyard");
const PATIENCE_MS = 30_000;

/** The part of a test's context that is needed here. */
export interface Owner {
  after(cleanUp: () => unknown): void;
}

export interface Server {
  url: string;
  gamePort: number;
  read(path: string): string;
  bytes(path: string): Buffer;
  write(path: string, content: string | Buffer): void;
  remove(path: string): void;
}

export type Files = Record<string, string | Buffer | object>;

/** Runs in a new folder that holds the files. The demo gets copies of the repository's trees and scripts. */
export async function start(
  owner: Owner,
  command: "demo" | "serve",
  files: Files = {},
  ...flags: string[]
): Promise<Server> {
  const folder = mkdtempSync(join(tmpdir(), "brainyard-console-"));
  const write = (path: string, content: string | Buffer): void => {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  };
  for (const part of command === "demo" ? ["trees", "scripts"] : []) {
    cpSync(join(REPOSITORY, part), join(folder, part), { recursive: true });
  }
  for (const [path, content] of Object.entries(files)) {
    write(
      path,
      typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content, null, 2),
    );
  }
  const own = command === "serve" ? ["--state", "none", "--threads", "1"] : ["--seconds", "600"];
  const child = spawn(
    BRAINYARD,
    [command, "--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0", ...own, ...flags],
    { cwd: folder },
  );
  const ended = once(child, "close");
  owner.after(async () => {
    child.kill();
    await ended;
    rmSync(folder, { recursive: true });
  });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
  const ports = await until(() => {
    assert.equal(child.exitCode, null, output);
    return /(?:listen=| on )127\.0\.0\.1:(\d+),? admin(?:=| http:\/\/)127\.0\.0\.1:(\d+)\D/.exec(output);
  });
  return {
    url: `http://127.0.0.1:${ports[2]}/`,
    gamePort: Number(ports[1]),
    read: (path) => readFileSync(join(folder, path), "utf8"),
    bytes: (path) => readFileSync(join(folder, path)),
    remove: (path) => rmSync(join(folder, path)),
    write,
  };
}

export async function until<T>(look: () => T | Promise<T>): Promise<NonNullable<T>> {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await pause(40)) {
    const found = await look();
    if (found) return found;
  }
  throw new Error(`This never held: ${look}`);
}

export interface Game {
  /** Runs one tick, a tenth of a second long, and gives the actions of its commands. */
  tick(changes?: object): Promise<string[]>;
  close(): Promise<void>;
}

export async function openWorld(owner: Owner, server: Server, world: string): Promise<Game> {
  const socket = connect(server.gamePort, "127.0.0.1");
  const lines = createInterface({ input: socket });
  lines.on("error", () => socket.destroy());
  owner.after(() => socket.destroy());
  const replies = lines[Symbol.asyncIterator]();
  const ask = async (request: object) => {
    socket.write(`${JSON.stringify({ world, ...request })}\n`);
    const reply = JSON.parse((await replies.next()).value);
    assert.notEqual(reply.op, "error", reply.message);
    return reply;
  };
  await ask({ op: "open" });
  let tick = 0;
  return {
    async tick(changes) {
      const { commands } = await ask({ op: "tick", tick: ++tick, time: tick / 10, ...changes });
      return commands.flatMap((command: { action?: string }) => command.action ?? []);
    },
    close: () => ask({ op: "close" }),
  };
}

let browser: Promise<Browser> | undefined;

export async function closeBrowser(): Promise<void> {
  await (await browser)?.close();
}

export interface Tab {
  page: Page;
  /** Uncaught errors, breaches of the content security policy, dialogs, and requests to other hosts. */
  trouble: string[];
}

/** With CONSOLE_BUNDLE, the page's files come from that folder, which saves linking the server again. */
export async function openTab(
  owner: Owner,
  server: Pick<Server, "url">,
  address = "",
  options: BrowserContextOptions = {},
): Promise<Tab> {
  browser ??= chromium.launch({
    executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium",
    args: ["--disable-gpu"],
  });
  const context = await (await browser).newContext({ viewport: { width: 1440, height: 900 }, ...options });
  owner.after(() => context.close());
  context.setDefaultTimeout(PATIENCE_MS);
  const bundle = process.env.CONSOLE_BUNDLE;
  if (bundle) {
    await context.route(/\/(console\.(js|css))$/, (route) =>
      route.fulfill({ path: join(bundle, new URL(route.request().url()).pathname) }),
    );
  }
  const page = await context.newPage();
  const trouble: string[] = [];
  page.on("pageerror", (error) => trouble.push(String(error)));
  page.on(
    "console",
    (message) => message.text().includes("Content Security") && trouble.push(message.text()),
  );
  page.on("request", (request) => request.url().startsWith(server.url) || trouble.push(request.url()));
  page.on("dialog", (dialog) => {
    trouble.push(dialog.message());
    void dialog.dismiss();
  });
  await page.goto(server.url + address);
  return { page, trouble };
}

/** A node's card, by its id in its file. */
export function card(page: Page, id: number | string): Locator {
  return page.getByRole("treeitem", { name: new RegExp(`#${id}$`) });
}

export function withStatus(page: Page, id: number, status: string): Locator {
  return card(page, id).and(page.locator(`[data-status=${status}]`));
}

export function region(page: Page | Locator, name: string): Locator {
  return page.getByRole("region", { name, exact: true });
}

export function button(within: Page | Locator, name: string): Locator {
  return within.getByRole("button", { name, exact: true });
}

export async function goTo(page: Page, view: string): Promise<void> {
  await page.getByRole("navigation", { name: "Views" }).getByRole("link", { name: view }).click();
}

export async function save(page: Page): Promise<void> {
  await page.keyboard.press("Control+s");
  await button(page, "Save and go live").click();
  // The message of an earlier save may still be showing.
  await page.getByRole("dialog").waitFor({ state: "detached" });
  await page.getByText(/^Saved\. Version \w+ is live/).waitFor();
}

/** The examples, and the corpus where there is one. */
export function treeFiles(): [string, string][] {
  return ["trees", "examples", process.env.TREE_CORPUS ?? "../shared/corpus"]
    .map((folder) => resolve(REPOSITORY, folder))
    .filter((folder) => existsSync(folder))
    .flatMap((folder) => readdirSync(folder, { recursive: true }).map((path) => join(folder, String(path))))
    .filter((path) => /\.(json|b3)$/.test(path))
    .map((path) => [path, readFileSync(path, "utf8")]);
}
