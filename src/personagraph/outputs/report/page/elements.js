// Making elements. People's words only ever become text nodes, so no markup in them is read.

const byId = (id) => document.getElementById(id);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  for (const child of children.flat(2)) if (child) element.append(child);
  return element;
}

const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);

const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const button = (className, click, ...children) => html("button", { type: "button", class: className, click }, children);

const counted = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

const percent = (fact) => Math.round(fact.score * 100);

const marksOf = (fact) => ["past", "inferred"].filter((mark) => fact[mark]);

const badges = (fact) => marksOf(fact).map((mark) => [" ", html("span", { class: `badge ${mark}` }, mark)]);

const sentence = (fact) => [fact.subject.name, fact.phrase, fact.value].join(" ").trim();

/** A person keeps one colour on their card, in the graph and in the messages. */
function tinted(element, person) {
  if (person) element.style.setProperty("--hue", (255 + person.number * 137.5) % 360);
  element.classList.add(person ? "tinted" : "untinted");
  return element;
}

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}
