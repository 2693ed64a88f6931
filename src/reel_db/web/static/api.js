// Calls to the service: its token, its failures as sentences, and noticing when it or Neo4j stops answering.

import { state, update } from "./state.js";

const SLOW = 1000; // milliseconds after which a request may be waiting for Neo4j, which /health can tell
const GONE = [502, 503, 504]; // the first and last are a proxy's

export class Outage extends Error {}

class Refusal extends Error {
  constructor(status, answer) {
    super(forThePage(answer.detail ?? `The service answered with status ${status}.`));
    Object.assign(this, { status, answer });
  }
}

// The service's sentences are "cause: remedy.", and a remedy that names an option or a command is no help here.
export const forThePage = (sentence) => sentence.replace(/: [^:]*?(--\w|`|\?\w+=|\/docs)[^:]*?\.(?= [A-Z]|$)/g, ".");

// The token

let loggedIn = Promise.withResolvers();

export function logIn(token) {
  if (!/^[!-~]+$/.test(token))
    return update(state, { login: { problem: "A token has only plain letters and digits." } });
  localStorage.token = token; // unlike a cookie, it is not sent to other ports of this host
  loggedIn.resolve();
  loggedIn = Promise.withResolvers();
}

async function authorised(path, options) {
  const token = localStorage.token;
  const headers = { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) };
  const response = await fetch(path, { ...options, headers });
  if (response.status !== 401) return response;
  if (token === localStorage.token) {
    update(state, { login: { problem: token ? "That is not this service's token." : "" } });
    await loggedIn.promise;
  }
  return authorised(path, options);
}

// Outages

let reads = new AbortController();
let probe = null;

// Whether the service and Neo4j answer. If not, the reads that wait for them are given up.
export function healthy() {
  return (probe ??= health().finally(() => (probe = null)));
}

async function health() {
  const response = await fetch("health").catch(() => null);
  if (response?.ok) {
    update(state, { service: await response.json(), outage: "" });
    return true;
  }
  const silent = response?.status === 503 ? "The database, Neo4j," : "The reel-db service";
  update(state, { outage: `${silent} does not answer.`, behind: true });
  reads.abort();
  reads = new AbortController();
  return false;
}

// Calls

async function call(path, options) {
  if (state.outage) throw new Outage();
  const watching = setInterval(healthy, SLOW);
  const response = await authorised(path, options).catch(() => null);
  clearInterval(watching);
  if (!response || GONE.includes(response.status)) {
    if (!(await healthy()) || options.signal?.aborted) throw new Outage();
    if (!response) throw new Outage("The connection broke before the service had answered: try again.");
  }
  if (state.login) update(state, { login: null });
  if (!response.ok) throw new Refusal(response.status, await response.json().catch(() => ({})));
  return response;
}

// A path with a query. Empty values are left out, and a list repeats its name.
export function withQuery(path, query = {}) {
  const pairs = Object.entries(query).flatMap(([name, value]) => [value].flat().map((one) => [name, one]));
  return `${path}?${new URLSearchParams(pairs.filter(([, value]) => value || value === 0))}`;
}

export const get = async (path, query) => (await call(withQuery(path, query), { signal: reads.signal })).json();
// A read that needs a body.
export const ask = async (path, body) =>
  (await call(path, { method: "POST", body: JSON.stringify(body), signal: reads.signal })).json();
export const send = (path, body) =>
  call(path, { method: "POST", body: body instanceof Blob ? body : JSON.stringify(body) });
export const remove = (path) => call(path, { method: "DELETE" });
export const post = async (path, body = {}) => (await send(path, body)).json();

// A link cannot carry the token, so the file is fetched, and then handed to the browser.
export async function download(path, query) {
  const response = await call(withQuery(path, query), { signal: reads.signal });
  const [, escaped, plain] = response.headers.get("content-disposition").match(/filename(?:\*=utf-8''(.*)|="(.*)")/);
  const href = URL.createObjectURL(await response.blob());
  const name = plain ?? decodeURIComponent(escaped);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000); // the browser reads it after the click has returned
  update(state, { notice: `Downloaded ${name}.` });
}
