// The server's HTTP API, as docs/viewer-api.md describes it.

/** @typedef {Record<string, string | number | null | undefined>} Query */

/**
 * @typedef {object} Site
 * @property {string} name
 * @property {string} [domain]
 * @property {string} [file]
 * @property {number} [line]
 * @property {string} [function]
 * @property {string | null} [color]
 */

/** @typedef {Record<number, Site>} Sites */

/**
 * @typedef {object} State
 * @property {number} generation
 * @property {number} revision
 * @property {number} indexed
 * @property {boolean} growing
 * @property {string | null} error
 * @property {boolean} has_base
 * @property {number} start
 * @property {number} end
 * @property {number} events
 * @property {string[]} warnings
 * @property {{path: string, size: number, command: string}[]} files
 */

/**
 * @typedef {object} Process
 * @property {number} id
 * @property {number} pid
 * @property {string} name
 * @property {string} host
 * @property {number | null} rank
 * @property {number} start
 * @property {number} end
 * @property {string} ending
 * @property {number} status
 */

/**
 * @typedef {object} Row
 * @property {string} id
 * @property {"thread" | "frames" | "ranges" | "plot" | "task"} kind
 * @property {number} process
 * @property {string} name
 * @property {number} lanes
 * @property {string} [domain]
 * @property {number} [tid]
 * @property {string} [task]
 * @property {string[]} [has]
 */

/** @typedef {number | "marks" | "messages" | "waits"} Lane */

/** @typedef {{row: string, lane: Lane, start: number, end: number}} Place */

/**
 * @typedef {object} ZoneData
 * @property {string} kind
 * @property {number} site
 * @property {number} flags
 * @property {boolean} finished
 * @property {number | null} active
 * @property {number | null} self
 * @property {string | null} text
 * @property {number | string | null} value
 * @property {string | null} color
 * @property {Record<string, unknown> | null} args
 * @property {string[]} flows
 * @property {{process: number, id: string, site: number} | null} task
 * @property {number | null} reason
 * @property {(Place & {site: number}) | null} parent
 * @property {number} child_count
 * @property {(Place & {site: number})[]} children
 * @property {{count: number, longer: number, mean: number, p50: number, p99: number, max: number} | null} rank
 * @property {Sites} sites
 */

/** @typedef {Place & ZoneData} Zone */

export class ApiError extends Error {
  /**
   * @param {string} message
   * @param {number} status 0 if no server answered
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/**
 * @param {string} path
 * @param {Query} query
 * @param {AbortSignal} [signal]
 * @returns {Promise<any>}
 */
export async function ask(path, query = {}, signal) {
  const parts = Object.entries(query).flatMap(([key, value]) =>
    value === null || value === undefined ? [] : `${key}=${encodeURIComponent(value)}`,
  );
  let response, body;
  try {
    response = await fetch(`api/${path}?${parts.join("&")}`, { signal, cache: "no-store" });
    body = response.status === 403 ? null : await response.json();
  } catch {
    signal?.throwIfAborted();
    throw new ApiError("The server does not answer. Is zoneline view still running? This page keeps trying.", 0);
  }
  signal?.throwIfAborted();
  if (response.ok) return body;
  throw new ApiError(
    body?.error ?? "The server refuses this address. Open the one that it printed last.",
    response.status,
  );
}

/**
 * Null if there is no such thing.
 * @type {typeof ask}
 */
export const find = (path, query, signal) =>
  ask(path, query, signal).catch((error) => (error.status === 404 ? null : Promise.reject(error)));

/** One job at a time, where a new one ends the one before. */
export class Latest {
  #controller = new AbortController();

  restart() {
    this.#controller.abort();
    this.#controller = new AbortController();
    return this.#controller.signal;
  }
}
