// Every element is built here, and a string only ever becomes a text node: users' text stays text.

export const $ = (id) => document.getElementById(id);

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  return fill(node, children);
}

// Replaces a node's children, passing over any that is false or empty.
export function fill(node, children) {
  node.replaceChildren();
  for (const child of children) if (child) node.append(child);
  return node;
}

export const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
