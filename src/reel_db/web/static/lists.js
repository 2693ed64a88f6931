// The lists at the side: the least certain links, and the stored documents.

import { get } from "./api.js";
import { $, counted, fill, html } from "./dom.js";

const PAGE = 50;

export const placeOf = (mention) => JSON.stringify([mention.text, mention.start, mention.end, mention.spans]);
const doubtKey = (doubt) => JSON.stringify([doubt.document, placeOf(doubt.mention), doubt.occurrence]);

// A document's equal mentions with one link are one question.
function merged(doubts) {
  const groups = Map.groupBy(doubts, (one) => JSON.stringify([one.document, one.mention.text, one.link.id]));
  return [...groups.values()].map((group) => ({ ...group[0], times: group.length }));
}

export class Lists {
  #tab = "queue";
  #doubts = [];
  #documents = [];
  #visited = new Set();

  // `open` is given a document's id and, from the queue, a doubt about one of its mentions.
  constructor(open) {
    this.open = open;
  }

  async show(tab = this.#tab) {
    this.#tab = tab;
    for (const button of $("tabs").children) button.setAttribute("aria-selected", button.dataset.tab === tab);
    if (tab === "queue") this.#doubts = merged(await get("queue", { limit: 2 * PAGE }));
    else this.#documents = await get("documents", { limit: Math.min(Math.max(PAGE, this.#documents.length), 1000) });
    this.#draw();
  }

  async more() {
    this.#documents.push(...(await get("documents", { after: this.#documents.at(-1).id, limit: PAGE })));
    this.#draw();
  }

  // The least certain link that has not been looked at, so that one can be passed over.
  async next() {
    await this.show("queue");
    const fresh = this.#doubts.find((doubt) => !this.#visited.has(doubtKey(doubt)));
    if (!fresh) this.#visited.clear();
    const doubt = fresh ?? this.#doubts[0];
    if (doubt) this.#visited.add(doubtKey(doubt));
    return doubt;
  }

  #draw() {
    const queue = this.#tab === "queue";
    const item = (click, title, side, detail) => {
      const head = html("span", { class: "row" }, html("b", {}, title), html("span", { class: "score" }, side));
      return html("li", {}, html("button", { click }, head, html("span", { class: "quiet" }, detail)));
    };
    const ofDoubt = (doubt) => {
      const title = doubt.mention.text + (doubt.times > 1 ? ` ×${doubt.times}` : "");
      return item(() => this.open(doubt.document, doubt), title, doubt.link.score.toFixed(2), doubt.link.name);
    };
    const ofDocument = ({ id, opening, curated, mentions }) =>
      item(() => this.open(id), id, `${curated}/${mentions}`, opening || counted(mentions, "mention"));
    const items = queue ? this.#doubts.map(ofDoubt) : this.#documents.map(ofDocument);
    const empty = html("li", { class: "quiet" }, queue ? "No link awaits a decision." : "No document is stored.");
    fill($("list"), items.length ? items : [empty]);
    $("open").hidden = queue;
    $("more").hidden = queue || !items.length || items.length % PAGE > 0;
  }
}
