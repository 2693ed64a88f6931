// Views describe elements with `h`, and `patch` changes the page to match, so focus, scrolling and selections stay.
// A string only ever becomes a text node or an attribute's value: users' text stays text.

const SVG = "http://www.w3.org/2000/svg";
const drawn = new WeakMap(); // the description that each element was last given

export const $ = (id) => document.getElementById(id);

// `name` is a tag with any id and classes, as in "p#hint.quiet". A child that is false or missing shows nothing.
export function h(name, ...rest) {
  const [tagAndId, ...classes] = name.split(".");
  const [tag, id] = tagAndId.split("#");
  const given = rest[0]?.constructor === Object ? rest.shift() : {};
  const attributes = { id, ...given, class: [...classes, given.class].filter(Boolean).join(" ") || null };
  return new Description(tag, attributes, rest.flat(Infinity));
}

class Description {
  constructor(tag, attributes, children) {
    Object.assign(this, { tag, attributes, children });
  }
}

export function patch(parent, children) {
  const nodes = [...parent.childNodes];
  for (const surplus of nodes.splice(children.length)) surplus.remove();
  children.forEach((child, n) => {
    const node = child instanceof Description ? element(parent, nodes[n], child) : text(nodes[n], child);
    if (!nodes[n]) parent.append(node);
    else if (node !== nodes[n]) nodes[n].replaceWith(node);
  });
}

function text(node, value) {
  const data = value || value === 0 ? String(value) : "";
  if (!(node instanceof Text)) return new Text(data);
  if (node.data !== data) node.data = data;
  return node;
}

function element(parent, node, description) {
  const { tag, attributes, children } = description;
  if (drawn.get(node)?.tag !== tag || drawn.get(node).attributes.id !== attributes.id) {
    node = document.createElementNS(tag === "svg" ? SVG : parent.namespaceURI, tag);
  }
  patch(node, children); // first, since a list of choices can only take a value that it holds
  const before = drawn.get(node)?.attributes ?? {};
  for (const name in { ...before, ...attributes }) {
    const value = attributes[name];
    if (name.startsWith("on")) node[name] = value || null;
    else if (name === "checked" || (name === "value" && node.matches("input, textarea, select"))) {
      if (node[name] !== value) node[name] = value;
    } else if (value === before[name]) continue;
    else if (value == null || (value === false && !name.startsWith("aria-"))) node.removeAttribute(name);
    else node.setAttribute(name, value);
  }
  drawn.set(node, description);
  return node;
}

export const number = (value) => value.toLocaleString("en");
export const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const cut = (words, length) =>
  [...words].length > length ? [...words].slice(0, length - 1).join("") + "…" : words;
