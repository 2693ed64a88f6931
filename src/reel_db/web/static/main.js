// Starts the page, and hands the address, the keys and the service's answers to the view that is open.
// A view has a `title`, `load(before)` to fetch what the address names, `draw()`, and `keys`.

import { follow } from "./address.js";
import { get, healthy } from "./api.js";
import { act, enqueue, holdBack } from "./commands.js";
import { $, patch } from "./dom.js";
import { frame } from "./parts/frame.js";
import { flush, startSaving, undo } from "./saving.js";
import { state, update, watch } from "./state.js";
import * as documents from "./views/documents.js";
import * as explore from "./views/explore.js";
import * as sheet from "./views/sheet.js";

// Milliseconds between questions to /health.
const HEARTBEAT = 4000;
const HEARTBEAT_WHILE_WAITING = 500; // for an outage to end, or for a first ontology

const VIEWS = new Map(Object.entries({ "": documents, sheet, explore }));
const KEYS = { u: () => act(undo), "?": () => $("help").showModal() };

const view = () => VIEWS.get(state.place.view) ?? documents;

async function load(before) {
  if (!state.service && !(await healthy())) return;
  if (!state.ontologies?.length) update(state, { ontologies: await get("ontologies") });
  await flush();
  await view().load(before);
}

// After an outage, or a first ontology, the page catches up by itself.
async function heartbeat(interrupted = false) {
  interrupted ||= !!state.outage;
  const answers = (!document.hidden || state.unsaved.length || interrupted) && (await healthy());
  if (answers && !state.login) {
    if (interrupted || state.unsaved.length || !state.ontologies?.length) await enqueue(() => load());
    else
      get("ontologies").then(
        (ontologies) => update(state, { ontologies }),
        () => {},
      );
  }
  setTimeout(
    heartbeat,
    state.outage || state.ontologies?.length === 0 ? HEARTBEAT_WHILE_WAITING : HEARTBEAT,
    !!state.outage,
  );
}

function onKey(event) {
  const typing = event.target.matches("textarea, select, input:not([type=checkbox])");
  if (event.key === "Escape" && typing) return event.target.blur();
  if (typing || event.defaultPrevented || state.login || $("help")?.open) return;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (holdBack(event)) return event.preventDefault();
  if (event.shiftKey && event.key.startsWith("Arrow")) return; // it extends a selection
  const command = view().keys[event.key] ?? KEYS[event.key];
  if (!command) return;
  event.preventDefault();
  command();
}

watch(() => patch($("page"), frame(VIEWS, view())));
startSaving((step, answer) => VIEWS.forEach((each) => each.saved?.(step, answer)));
document.addEventListener("keydown", onKey);
follow(load);
setTimeout(heartbeat, HEARTBEAT_WHILE_WAITING);
