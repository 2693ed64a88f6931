// Concepts to choose from: a mention's candidates, and the hits of a search.

import { get } from "./api.js";
import { $, fill, html } from "./dom.js";

const TYPING_PAUSE = 120; // milliseconds, so that a word being typed is searched for once

export function conceptCard(concept, badge, click) {
  const score = concept.score != null && html("span", { class: "score" }, concept.score.toFixed(2));
  const matched = concept.matched && concept.matched !== concept.name && concept.matched !== concept.id;
  return html(
    click ? "button" : "div",
    click ? { class: "concept", click } : { class: "concept" },
    html("span", { class: "row" }, badge && html("kbd", {}, badge), html("b", {}, concept.name), score),
    html("span", { class: "quiet" }, `${concept.id} · ${concept.ontology}`, matched && ` · as “${concept.matched}”`),
    concept.definition && html("span", { class: "definition", title: concept.definition }, concept.definition),
  );
}

export class Search {
  #hits = [];
  #active = 0;
  #answered = ""; // the query that the hits are for
  #timer;

  // `choose` is given a concept, and whether to add it to the mention's links.
  constructor(choose, fail) {
    this.choose = choose;
    $("search").addEventListener("input", () => {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#find().catch(fail), TYPING_PAUSE);
    });
    $("search").addEventListener("keydown", (event) => this.#key(event).catch(fail));
  }

  close() {
    $("search").value = "";
    $("search").blur();
    this.#show("", []);
  }

  async #find() {
    const q = $("search").value;
    if (q === this.#answered) return;
    const hits = q.trim() ? await get("concepts", { q, limit: 8 }) : [];
    if (q === $("search").value && q !== this.#answered) this.#show(q, hits);
  }

  async #key(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape") return this.close();
    if (event.isComposing || (!step && event.key !== "Enter")) return;
    event.preventDefault();
    await this.#find(); // a fast typist's Enter must not take a hit for half the word
    if (!this.#hits.length || this.#answered !== $("search").value) return;
    if (step) this.#show(this.#answered, this.#hits, (this.#active + step + this.#hits.length) % this.#hits.length);
    else this.#take(this.#hits[this.#active], event);
  }

  #take(hit, event) {
    this.close();
    this.choose(hit, event.shiftKey);
  }

  #show(query, hits, active = 0) {
    [this.#answered, this.#hits, this.#active] = [query, hits, active];
    const option = (hit, n) =>
      html("li", { role: "option", "aria-selected": n === active }, conceptCard(hit, "", (e) => this.#take(hit, e)));
    const nothing = query.trim() && html("li", { class: "quiet" }, "No concept has such a name or id.");
    fill($("hits"), hits.length ? hits.map(option) : [nothing]);
    $("search").setAttribute("aria-expanded", hits.length > 0);
    $("hits").children[active]?.scrollIntoView({ block: "nearest" });
  }
}
