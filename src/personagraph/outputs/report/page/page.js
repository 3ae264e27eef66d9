// The page: its filters, and a section for each conversation.

const CARDS_A_STEP = 60;

const content = JSON.parse(byId("content").textContent);
const main = document.querySelector("main");
const [query, conversation, leastScore] = ["query", "conversation", "least-score"].map(byId);
let cardLimit = CARDS_A_STEP;
let renderedWidth = 0;

const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").replace(/’/g, "'").toLowerCase();

/** Turn the numbers by which the content refers to people into the people themselves. */
function prepare(section, number) {
  const { people, facts } = section;
  Object.assign(section, { number, named: new Map(people.map((person) => [person.name, person])) });
  people.forEach((person, number) => Object.assign(person, { number, owner: people[person.owner] }));
  for (const fact of facts) Object.assign(fact, { subject: people[fact.subject], target: people[fact.target] });
}

function searchText(section, fact) {
  const quoted = ({ message, start, end }) => [...section.messages[message].text].slice(start, end).join("");
  fact.searchText ??= plain(
    [sentence(fact), fact.inverse, content.groups[fact.group], ...marksOf(fact), ...fact.quotes.map(quoted)].join(" "),
  );
  return fact.searchText;
}

function matches() {
  const words = plain(query.value).split(/\s+/).filter(Boolean);
  const least = leastScore.valueAsNumber;
  return (conversation.value ? [content.sections[conversation.value]] : content.sections)
    .map((section) => {
      const facts = section.facts.filter(
        (fact) => percent(fact) >= least && words.every((word) => searchText(section, fact).includes(word)),
      );
      return { section, facts, cards: [...entriesByPerson(facts)].sort(([a], [b]) => a.number - b.number) };
    })
    .filter(({ facts }) => facts.length);
}

function render() {
  const found = matches();
  const people = found.reduce((sum, { cards }) => sum + cards.length, 0);
  const room = main.clientWidth - 2;
  renderedWidth = innerWidth;
  const parts = [];
  let left = cardLimit;
  for (const { section, facts, cards } of found) {
    if (left <= 0) break;
    const shown = cards.slice(0, left).map(([person, entries]) => card(section, person, entries));
    const heading = html("h2", { class: content.sections.length > 1 ? "" : "unseen" }, html("bdi", {}, section.title));
    parts.push(html("section", {}, heading, graph(section, facts, room), html("div", { class: "cards" }, shown)));
    left -= cards.length;
  }
  if (people > cardLimit)
    parts.push(button("more wide", showMorePeople, `Show more people (${people - cardLimit} left)`));
  if (!people) parts.push(html("p", { class: "empty" }, allFacts.length ? "No fact matches." : "No facts were found."));
  main.replaceChildren(...parts);
  summarise(found, people);
}

function summarise(found, people) {
  const facts = found.reduce((sum, each) => sum + each.facts.length, 0);
  const share = facts < allFacts.length ? `${facts.toLocaleString("en")} of ` : "";
  const where = content.sections.length > 1 ? ` in ${counted(found.length, "conversation")}` : "";
  byId("summary").textContent =
    `${share}${counted(allFacts.length, "fact")} about ${counted(people, "person", "people")}${where}`;
  byId("least-score-shown").textContent = `${leastScore.value}% or more`;
  leastScore.setAttribute("aria-valuetext", `${leastScore.value}% or more`);
}

function showMorePeople() {
  const firstNew = cardLimit;
  cardLimit += CARDS_A_STEP;
  render();
  main.querySelectorAll(".card")[firstNew].focus();
}

function goToCard(section, person) {
  while (!byId(cardId(section, person)) && main.querySelector(".more.wide")) showMorePeople();
  byId(cardId(section, person))?.focus(); // someone known only as "Ana" in "Ana's sister" has no card
}

const allFacts = content.sections.flatMap((section) => section.facts);
content.sections.forEach(prepare);
for (const { title, number } of content.sections) conversation.add(new Option(title, number));
conversation.hidden = content.sections.length < 2;
leastScore.min = allFacts.reduce((least, fact) => Math.min(least, Math.floor(percent(fact) / 10) * 10), 90);
leastScore.value = leastScore.min;
byId("filters").addEventListener("input", () => {
  cardLimit = CARDS_A_STEP;
  render();
  if (main.getBoundingClientRect().top < 0) main.scrollIntoView();
});
// A phone's keyboard and toolbar change only the height.
addEventListener("resize", () => innerWidth !== renderedWidth && render());
render();
