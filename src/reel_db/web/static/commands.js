// Commands run one after another, so that keys pressed in a rush each act on what they were meant for.

import { $ } from "./dom.js";
import { redraw, state, update } from "./state.js";

let running = Promise.resolve();
let waiting = 0;
let typedAhead = null; // the keys pressed while a field is on its way

// Runs something that the page does by itself. It leaves the last error in view.
export function enqueue(task) {
  waiting++;
  document.body.ariaBusy = true;
  running = running
    .then(task)
    .catch(fail)
    .finally(() => (document.body.ariaBusy = --waiting > 0));
  return running;
}

// Runs a user's command.
export const act = (command) =>
  enqueue(() => {
    update(state, { error: "", notice: "" });
    return command();
  });

// An outage has no message, since it has a banner of its own for as long as it lasts.
export const fail = (error) => error.message && update(state, { error: error.message });

// An event handler for a command. The second click of a double click would land on whatever the first brought there.
export const on = (command) => (event) => {
  event.preventDefault();
  if (!(event.detail > 1)) act(() => command(event));
};

// Until the field has the focus, letters meant for it would be taken for commands, so they are held back for it.
export function focusOn(id, prepare) {
  if (!waiting && !prepare) return $(id)?.focus();
  const held = (typedAhead = []);
  act(async () => {
    try {
      await prepare?.();
    } finally {
      typedAhead = null;
    }
    redraw();
    $(id)?.focus();
    for (const key of held) if (document.activeElement === $(id)) type($(id), key);
  });
}

// Whether a key was held back for a field.
export function holdBack(event) {
  typedAhead?.push({ key: event.key, shiftKey: event.shiftKey });
  return !!typedAhead;
}

function type(field, key) {
  if ([...key.key].length > 1) return field.dispatchEvent(new KeyboardEvent("keydown", key));
  field.value += key.key;
  field.dispatchEvent(new Event("input"));
  redraw();
}

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export function reveal(selector) {
  redraw();
  document.querySelector(selector)?.scrollIntoView({ block: "nearest" });
}
