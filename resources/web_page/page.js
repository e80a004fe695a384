"use strict";
const MOST_OPENED = 5;
const [search, format, withFindings, count, nothing] =
  ["search", "format", "with-findings", "count", "nothing"].map((id) => document.getElementById(id));
const cards = [...document.querySelectorAll(".dataset")];
let index = null;
let marked = [];
let opened = [];

// Without case, accents, spaces and separators, so that "customer id" finds customer_id and CustomerId.
const fold = (text) => text.normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f\s_.-]/g, "");

function entryOf(card) {
  const rows = [...card.querySelector("tbody").rows].map((row) => ({
    row,
    text: fold(`${row.firstChild.textContent}\0${row.lastChild.textContent}`),
  }));
  const own = fold([...card.querySelectorAll(".found")].map((part) => part.textContent).join("\0"));
  const text = [own, ...rows.map((row) => row.text)].join("\0");
  return { card, rows, text, hasFindings: card.querySelector(".finding") !== null };
}

function update() {
  index ??= cards.map(entryOf);
  const words = search.value.split(/\s+/).map(fold).filter(Boolean);
  const shown = index.filter((entry) => {
    const matches = words.every((word) => entry.text.includes(word))
      && (!format.value || entry.card.dataset.format === format.value)
      && (!withFindings.checked || entry.hasFindings);
    if (entry.card.hidden === matches) entry.card.hidden = !matches;
    return matches;
  });
  for (const folder of document.querySelectorAll(".folder")) {
    folder.hidden = !folder.querySelector(".dataset:not([hidden])");
  }
  highlight(words.length ? shown : [], words);
  const narrowed = words.length > 0 || format.value !== "" || withFindings.checked;
  document.body.classList.toggle("searching", narrowed);
  nothing.hidden = shown.length > 0;
  count.value = narrowed ? `${shown.length.toLocaleString("en")} of ${total}` : total;
}

function highlight(entries, words) {
  for (const row of marked) row.classList.remove("match");
  for (const card of opened) card.open = false;
  marked = entries.flatMap((entry) =>
    entry.rows.filter(({ text }) => words.every((word) => text.includes(word))).map(({ row }) => row));
  opened = entries.length <= MOST_OPENED ? entries.map(({ card }) => card).filter((card) => !card.open) : [];
  for (const row of marked) row.classList.add("match");
  for (const card of opened) card.open = true;
}

function openLinked() {
  const card = document.getElementById(location.hash.slice(1));
  if (cards.includes(card)) card.open = true;
}

const total = `${cards.length.toLocaleString("en")} dataset${cards.length === 1 ? "" : "s"}`;
count.value = total;
document.getElementById("controls").hidden = false;
document.getElementById("controls").addEventListener("input", update);
addEventListener("hashchange", openLinked);
addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== search) {
    event.preventDefault();
    search.focus();
  }
});
openLinked();
