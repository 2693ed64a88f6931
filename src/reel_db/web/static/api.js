// Calls to the service. A failure is an Error whose message is the service's sentence.

import { $ } from "./dom.js";

let login = null;

function askForToken() {
  login ??= new Promise((resolve) => {
    $("login").onclose = () => {
      sessionStorage.token = $("token").value.trim();
      $("token").value = "";
      login = null;
      resolve();
    };
    $("login").showModal();
  });
  return login;
}

async function call(path, options) {
  const headers = { "content-type": "application/json" };
  if (sessionStorage.token) headers.authorization = `Bearer ${sessionStorage.token}`;
  const response = await fetch(path, { ...options, headers }).catch(() => {
    throw new Error("The service does not answer: start `reel-db serve` again, then repeat this.");
  });
  if (response.status === 401) return askForToken().then(() => call(path, options));
  if (!response.ok) throw new Error((await response.json()).detail);
  return response;
}

const send = (path, body) => call(path, { method: "POST", body: JSON.stringify(body) });

export const get = async (path, query = {}) => (await call(`${path}?${new URLSearchParams(query)}`)).json();
export const post = async (path, body) => (await send(path, body)).json();
export const stored = (id) => get(`documents/${encodeURIComponent(id)}`);

// The document as it is now stored, with its id and any mentions that it had before.
export async function annotate(document) {
  const response = await send("annotate", document);
  const location = response.headers.get("content-location");
  return location ? get(location.slice(1)) : response.json();
}
