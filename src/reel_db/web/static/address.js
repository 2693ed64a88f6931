// The address holds the view and what is open in it, so that it can be shared, and Back returns to it.

import { logIn } from "./api.js";
import { act, on } from "./commands.js";
import { NO_SEARCH, state, update } from "./state.js";

let load = async () => {};

const filled = (place) => Object.entries(place).filter(([, value]) => value);
const hash = (place) => `#${new URLSearchParams(filled(place))}`;

function fromAddress() {
  const fragment = location.hash.slice(1);
  const { token, ...place } = Object.fromEntries(
    new URLSearchParams(/^[^=]+$/.test(fragment) ? `document=${fragment}` : fragment),
  );
  if (token) {
    logIn(token);
    history.replaceState(null, "", hash(place)); // so that a copied address does not give the token away
  }
  return place;
}

// `loader` fetches what `state.place` needs, and is given the place before. It is called now, and at each change.
export function follow(loader) {
  load = loader;
  const arrive = () => {
    const place = fromAddress();
    act(() => show(place));
  };
  addEventListener("popstate", arrive);
  arrive();
}

function show(place) {
  const before = state.place;
  update(state, { place, left: { ...state.left, [place.view ?? ""]: place }, search: NO_SEARCH });
  return load(before);
}

// With `replace`, Back passes over the place that is left.
export function go(place, replace = false) {
  history[replace || hash(place) === hash(state.place) ? "replaceState" : "pushState"](null, "", hash(place));
  return show(Object.fromEntries(filled(place).map(([name, value]) => [name, String(value)])));
}

// The attributes of a link to a place. A click with Ctrl or the like is the browser's, which opens a tab.
export const linkTo = (place) => ({
  href: hash(place),
  onclick: (event) => event.ctrlKey || event.metaKey || event.shiftKey || on(() => go(place))(event),
});
