import { signOut, token } from "./session";
import type { Methods } from "./types";

export type Method = keyof Methods;
export type Request<M extends Method> = Methods[M][0];
export type Answer<M extends Method> = Methods[M][1];

/** A call that failed. Its status is 0 if no answer came. */
export class CallError extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

export const REFUSED_TOKEN = "The server refused that token.";

export async function call<M extends Method>(
  method: M,
  request: Request<M>,
  { signal, bearer = token() ?? "" }: { signal?: AbortSignal; bearer?: string } = {},
): Promise<Answer<M>> {
  // No header can carry other characters, and fetch would fail as if the server were unavailable.
  const response = /^[ -~]*$/.test(bearer) ? await post(method, request, bearer, signal) : undefined;
  if (response?.ok) return response.json().catch(unanswered);
  if (!response || response.status === 401) {
    if (bearer === token()) signOut("refused");
    throw new CallError(REFUSED_TOKEN, 401);
  }
  const body: { message?: string } = await response.json().catch(() => ({}));
  throw new CallError(
    body.message || `The server answered ${response.status} ${response.statusText}.`,
    response.status,
  );
}

function post(method: Method, request: unknown, bearer: string, signal?: AbortSignal) {
  return fetch(`/millrace.v1.Control/${method}`, {
    method: "POST",
    headers: { "Content-Type": "application/json", Authorization: `Bearer ${bearer}` },
    body: JSON.stringify(request),
    signal,
  }).catch(unanswered);
}

function unanswered(): never {
  throw new CallError("The server doesn't answer. Check that millrace serve is running.", 0);
}

/** JSON that the server gives without a token. */
export async function fetchStatic<T>(path: string): Promise<T> {
  const response = await fetch(path);
  if (!response.ok) throw new CallError(`The server answered ${response.status} for ${path}.`, response.status);
  return response.json();
}

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));
