// Requests to the admin port that served the page.
import { type ValueMap, isMap, parseValue } from "../json/value";
import { stored, store } from "../ui/storage";

export type Parameters = Record<string, string | number | boolean | null | undefined>;

/** The status is 0 if the server did not answer. */
export class ApiError extends Error {
  constructor(
    message: string,
    readonly status: number,
    readonly body: ValueMap = {},
  ) {
    super(message);
  }
}

export function asApiError(error: unknown): ApiError {
  return error instanceof ApiError ? error : new ApiError(String(error), 0);
}

let token = stored("session", "token") ?? "";

export function hasToken(): boolean {
  return token !== "";
}

export function setToken(next: string): void {
  token = next;
  store("session", "token", next || undefined);
}

export function query(parameters: Parameters): string {
  const given = Object.entries(parameters).filter(([, value]) => (value ?? "") !== "");
  const parts = given.map(([name, value]) => `${name}=${encodeURIComponent(String(value))}`);
  return parts.length > 0 ? `?${parts.join("&")}` : "";
}

// Relative, so that the console also works under a proxy's path.
export function route(name: string, parameters: Parameters = {}): string {
  return `api/${name}${query(parameters)}`;
}

async function request<Answer>(url: string, options: RequestInit): Promise<Answer> {
  const headers: HeadersInit = token ? { Authorization: `Bearer ${token}` } : {};
  let response: Response;
  let text: string;
  try {
    response = await fetch(url, { ...options, headers, cache: "no-store" });
    text = await response.text();
  } catch {
    throw new ApiError("The server does not answer.", 0);
  }
  const body = text.startsWith("{") ? parseValue(text) : undefined;
  if (!isMap(body))
    throw new ApiError(`The server answered with status ${response.status}.`, response.status);
  if (response.ok) return body as Answer;
  const reason = body.error ?? (Array.isArray(body.errors) ? body.errors.join("\n") : response.statusText);
  throw new ApiError(String(reason), response.status, body);
}

export function get<Answer>(url: string, signal?: AbortSignal): Promise<Answer> {
  return request(url, { signal });
}

export function post<Answer>(url: string, body?: string, signal?: AbortSignal): Promise<Answer> {
  return request(url, { method: "POST", body, signal });
}
