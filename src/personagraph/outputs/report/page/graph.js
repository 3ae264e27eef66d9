// The graph of who is who.

const MOST_NODES = 120;
const MOST_LABELS = 16; // with more links, a label shows only under the pointer or the focus
const LONGEST_NAME = 22;
const LEAST_ZOOM = 0.7; // a wider picture scrolls

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `600 13px ${getComputedStyle(document.body).fontFamily}`;

function graph(section, facts, room) {
  const links = linksOf(facts);
  if (!links.length) return null;
  const linked = [
    ...grouped(
      links.flatMap((link) => [link.subject, link.target]),
      (person) => person,
    ),
  ];
  const people = linked.sort((a, b) => b[1].length - a[1].length).slice(0, MOST_NODES);
  const nodes = new Map(people.map(([person]) => [person, nodeOf(person)]));
  const drawn = links.filter((link) => nodes.has(link.subject) && nodes.has(link.target));
  for (const { subject, target } of drawn) {
    nodes.get(subject).neighbours.add(nodes.get(target));
    nodes.get(target).neighbours.add(nodes.get(subject));
  }
  const isCrowded = drawn.length > MOST_LABELS;
  const { width, height } = layOut([...nodes.values()], isCrowded ? 120 : 175, room);
  const pairs = grouped(drawn, ({ subject, target }) => [subject.number, target.number].sort().join());
  const lines = [...pairs.values()].flatMap((pair) =>
    pair.map((link, place) => linkShape(section, link, nodes, place - (pair.length - 1) / 2)),
  );
  const picture = svg(
    "svg",
    {
      class: isCrowded ? "crowded" : "",
      viewBox: `0 0 ${width} ${height}`,
      width: Math.min(width, Math.max(room, width * LEAST_ZOOM)),
      role: "toolbar",
      "aria-label": "Who is who. The arrow keys move between people and relations.",
      keydown: moveFocus,
    },
    lines,
    [...nodes.values()].map((node) => nodeShape(section, node)),
  );
  picture.firstChild.setAttribute("tabindex", 0);
  const cut =
    linked.length > MOST_NODES && `The ${MOST_NODES} best connected of ${linked.length}. Search for the others.`;
  const scroller = html("div", { class: "scroller" }, picture);
  const details = html(
    "details",
    { class: "graph", toggle: () => (scroller.scrollLeft = (scroller.scrollWidth - scroller.clientWidth) / 2) },
    html("summary", { click: () => (section.showsGraph = !details.open) }, "Who is who"),
    legend(drawn),
    cut && html("p", {}, cut),
    scroller,
  );
  details.open = section.showsGraph ?? !(isCrowded && room < NARROW); // on a phone it would bury the cards
  return details;
}

/** The relations between two people, and a link from "Ana's sister" to Ana that rests on what is said of the sister. */
function linksOf(facts) {
  const unnamed = grouped(
    facts.filter((fact) => fact.subject.owner),
    (fact) => fact.subject,
  );
  const ties = [...unnamed].map(([subject, own]) => ({
    subject,
    target: subject.owner,
    phrase: `is the ${subject.role} of`,
    value: subject.owner.name,
    inferred: own.every((fact) => fact.inferred),
    score: Math.max(...own.map((fact) => fact.score)),
    quotes: own.flatMap((fact) => fact.quotes),
  }));
  return [...facts.filter((fact) => fact.target && fact.target !== fact.subject), ...ties];
}

function nodeOf(person) {
  const letters = [...person.name];
  const label = letters.length > LONGEST_NAME ? `${letters.slice(0, LONGEST_NAME - 1).join("")}…` : person.name;
  return { person, label, width: ruler.measureText(label).width + 26, neighbours: new Set(), shapes: [] };
}

function nodeShape(section, { person, label, width, x, y, shapes }) {
  const light = (isLit) => () => shapes.forEach((shape) => shape.classList.toggle("lit", isLit));
  const shape = svg(
    "g",
    {
      ...control("node", person.name, () => goToCard(section, person)),
      transform: `translate(${x} ${y})`,
      pointerenter: light(true),
      pointerleave: light(false),
    },
    svg("title", {}, person.name),
    svg("rect", { x: -width / 2, y: -NODE_HEIGHT / 2, width, height: NODE_HEIGHT, rx: NODE_HEIGHT / 2 }),
    svg("text", {}, label),
  );
  return tinted(shape, person);
}

/** `bend` tells apart the links between the same two people. */
function linkShape(section, link, nodes, bend) {
  const [from, to] = [nodes.get(link.subject), nodes.get(link.target)];
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const length = Math.hypot(dx, dy);
  const apart = 44 + 110 * Math.abs(dy / length) ** 3; // labels side by side need more room than one over another
  const offset = (bend * apart * Math.sign(link.target.number - link.subject.number)) / length;
  const pull = { x: from.x + dx / 2 - dy * offset, y: from.y + dy / 2 + dx * offset };
  const [start, end] = [rim(from, pull), rim(to, pull)];
  const d = `M${start.x} ${start.y}Q${pull.x} ${pull.y} ${end.x} ${end.y}`;
  const heading = (Math.atan2(end.y - pull.y, end.x - pull.x) * 180) / Math.PI;
  const middle = { x: (start.x + 2 * pull.x + end.x) / 4, y: (start.y + 2 * pull.y + end.y) / 4 };
  // On a level line, a label would hide the dashes that tell its kind.
  const lift = Math.abs(dy) > Math.abs(dx) / 5 ? 0 : dx * offset > 0 ? -13 : 13;
  const label = link.phrase.replace(/^is (an? |the )?/, "") + (link.past ? " (past)" : "");
  const marks = marksOf(link);
  const shape = svg(
    "g",
    control(["link", ...marks].join(" "), [sentence(link), ...marks].join(", "), () =>
      showEvidence(section, link, shape),
    ),
    svg("path", { class: "reach", d }),
    svg("path", { class: "line", d }),
    link.inverse !== link.phrase &&
      svg("path", {
        class: "arrow",
        d: "M1 0L-8 4.5V-4.5Z",
        transform: `translate(${end.x} ${end.y}) rotate(${heading})`,
      }),
    svg("text", { x: middle.x, y: middle.y - lift }, label),
  );
  for (const node of [from, to]) node.shapes.push(shape);
  return shape;
}

/** Where a line from the middle of `node` towards `point` leaves it. */
function rim(node, point) {
  const [dx, dy] = [point.x - node.x, point.y - node.y];
  const share = Math.min((node.width / 2 + 2) / Math.abs(dx), (NODE_HEIGHT / 2 + 3) / Math.abs(dy), 1);
  return { x: node.x + dx * share, y: node.y + dy * share };
}

function control(className, label, click) {
  const keydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    click();
  };
  return { class: className, role: "button", tabindex: -1, "aria-label": label, click, keydown };
}

/** The graph is one stop for the Tab key, so that a large one is quick to pass. */
function moveFocus(event) {
  const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const shapes = [...event.currentTarget.children];
  const next = shapes.at((shapes.indexOf(event.target) + step) % shapes.length);
  for (const shape of shapes) shape.setAttribute("tabindex", shape === next ? 0 : -1);
  next.focus();
}

function legend(links) {
  const kinds = ["stated", ...["inferred", "past"].filter((mark) => links.some((link) => link[mark]))];
  const sample = (kind) =>
    svg("svg", { class: kind, width: 26, height: 8 }, svg("path", { class: "line", d: "M1 4H25" }));
  return html(
    "ul",
    { class: "legend" },
    kinds.map((kind) => html("li", {}, sample(kind), kind)),
  );
}
