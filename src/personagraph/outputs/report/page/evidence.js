// The panel that shows the conversation at a fact's evidence.

const TURNS_AT_FIRST = 3; // on each side of a quote, where the page holds them
const TURNS_A_STEP = 20;
const DAY = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });
const MINUTE = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short", timeZone: "UTC" });

const panel = byId("evidence");
const hasRoomBeside = matchMedia("(min-width: 960px)");
let panelOpener = null;

function showEvidence(section, fact, opener) {
  panelOpener?.removeAttribute("aria-current");
  panelOpener = opener;
  opener.setAttribute("aria-current", "true");
  byId("claim").textContent = sentence(fact);
  byId("standing").replaceChildren(standing(fact));
  const shown = new Set();
  for (const { message } of fact.quotes) {
    for (const step of [-1, 1]) widen(shown, section.messages, message, step, TURNS_AT_FIRST);
  }
  listMessages(section, fact, shown);
  if (hasRoomBeside.matches) panel.show();
  else panel.showModal();
  const list = byId("messages");
  list.focus({ preventScroll: true });
  list.scrollTop = (list.querySelector("mark")?.offsetTop ?? 0) - list.clientHeight / 2;
}

function standing(fact) {
  const dates = [
    fact.since && `said ${DAY.format(new Date(fact.since))}`,
    fact.until && fact.until !== fact.since && `ended by ${DAY.format(new Date(fact.until))}`,
  ];
  return html(
    "span",
    {},
    [`${percent(fact)}% confidence`, ...dates].filter(Boolean).join(" · "),
    badges(fact),
    fact.inferred && html("small", {}, "No one says this outright. It is inferred from the conversation."),
  );
}

/** Add the message at `from`, and those that the page holds within `turns` turns of it in the direction of `step`. */
function widen(shown, messages, from, step, turns) {
  const { chat, turn } = messages[from];
  for (let at = from; messages[at]?.chat === chat && Math.abs(messages[at].turn - turn) <= turns; at += step) {
    shown.add(at);
  }
}

function listMessages(section, fact, shown) {
  const { messages } = section;
  const quotes = grouped(fact.quotes, (quote) => quote.message);
  const more = (at, step, label) => {
    const next = messages[at + step];
    if (shown.has(at + step) || next?.chat !== messages[at].chat || next.turn !== messages[at].turn + step) return null;
    const reveal = () => {
      widen(shown, messages, at, step, TURNS_A_STEP);
      listMessages(section, fact, shown);
      byId("messages")
        .querySelector(`[data-message="${at + step}"]`)
        .focus();
    };
    return html("li", { class: "between" }, button("more", reveal, label));
  };
  const items = [...shown]
    .sort((a, b) => a - b)
    .map((at, place, all) => [
      divider(section, messages[all[place - 1]], messages[at]),
      more(at, -1, "Earlier messages"),
      messageItem(section, at, quotes.get(at) ?? []),
      more(at, 1, "Later messages"),
    ]);
  byId("messages").replaceChildren();
  filled(byId("messages"), {}, items.length ? items : [html("li", { class: "between" }, "No one passage shows this.")]);
}

function divider(section, previous, message) {
  const note = (text) => html("li", { class: "between rule" }, html("bdi", {}, text));
  if (previous?.chat !== message.chat) return section.chats.length > 1 && note(section.chats[message.chat]);
  const skipped = message.turn - previous.turn - 1;
  return skipped > 0 && note(`${counted(skipped, "message")} not shown`);
}

function messageItem(section, at, quotes) {
  const { speaker, time, text } = section.messages[at];
  const item = html(
    "li",
    { class: quotes.length ? "message quoted" : "message", "data-message": at, tabindex: -1 },
    html("bdi", { class: "speaker" }, speaker),
    time && html("time", { datetime: time }, MINUTE.format(new Date(time))),
    html("p", { dir: "auto" }, highlighted(text, quotes)),
  );
  return tinted(item, section.named.get(speaker));
}

function highlighted(text, quotes) {
  const characters = [...text]; // offsets count code points, and an emoji is two units of a string
  const part = (start, end) => characters.slice(start, end).join("");
  const parts = [];
  let done = 0;
  for (const { start, end } of [...quotes].sort((a, b) => a.start - b.start)) {
    if (end <= done) continue;
    parts.push(part(done, start), html("mark", {}, part(Math.max(start, done), end)));
    done = end;
  }
  return [...parts, part(done)];
}

// Not on the "close" event, which comes late and would take the focus back from wherever the next key has moved it.
function hideEvidence() {
  if (!panel.open) return;
  panel.close();
  panelOpener.removeAttribute("aria-current");
  panelOpener.focus({ preventScroll: true });
}

panel.addEventListener("cancel", hideEvidence);
panel.addEventListener("click", (event) => event.target === panel && hideEvidence());
byId("close").addEventListener("click", hideEvidence);
document.addEventListener(
  "keydown",
  (event) => event.key === "Escape" && event.target.type !== "search" && hideEvidence(),
);
hasRoomBeside.addEventListener("change", hideEvidence);
