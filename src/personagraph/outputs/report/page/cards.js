// A card for each person.

const FACTS_AT_FIRST = 12;

/** Each person's facts as their card words them. A relation between two people is on the cards of both. */
function entriesByPerson(facts) {
  const entries = facts.flatMap((fact) => {
    const { subject, target, phrase, value, inverse } = fact;
    const own = { fact, person: subject, phrase, value };
    if (!target) return [own];
    const other = inverse ? { phrase: inverse, value: subject.name } : { phrase: `${subject.name} ${phrase}`, value };
    return [own, { fact, person: target, ...other }];
  });
  return grouped(entries, (entry) => entry.person);
}

const cardId = (section, person) => `person-${section.number}-${person.number}`;

function card(section, person, entries, limit = FACTS_AT_FIRST) {
  entries.sort((a, b) => a.fact.group - b.fact.group || a.fact.past - b.fact.past);
  const shown = entries.length > limit + 2 ? entries.slice(0, limit) : entries;
  const showAll = () => {
    const whole = card(section, person, entries, Infinity);
    element.replaceWith(whole);
    whole.querySelectorAll(".fact")[limit].focus();
  };
  const groups = [...grouped(shown, (entry) => entry.fact.group)].map(([group, members]) => [
    html("h4", {}, content.groups[group]),
    html(
      "ul",
      {},
      members.map((entry) => html("li", {}, factButton(section, entry))),
    ),
  ]);
  const element = html(
    "article",
    { class: "card", id: cardId(section, person), tabindex: -1, "aria-label": person.name },
    html(
      "div",
      { class: "who" },
      html("span", { class: "avatar", "aria-hidden": true }, [...(person.role ?? person.name)][0]),
      html("h3", {}, html("bdi", {}, person.name)),
    ),
    groups,
    shown.length < entries.length && button("more", showAll, `Show all ${counted(entries.length, "fact")}`),
  );
  return tinted(element, person);
}

function factButton(section, { fact, phrase, value }) {
  return button(
    ["fact", ...marksOf(fact)].join(" "),
    (event) => showEvidence(section, fact, event.currentTarget),
    html("span", { class: "words" }, `${phrase} `, html("bdi", {}, value), badges(fact)),
    html("span", { class: "score", title: "Confidence" }, `${percent(fact)}%`),
  );
}
