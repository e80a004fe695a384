
// The views. The address alone says which is shown, so that links, Back and Reload all work:
// #d-ID is a dataset, #findings a topic, and #q=…&tag=… a list.

const [ROWS_AT_FIRST, MORE_ROWS] = [30, 100];
const REASONS_SHOWN = 3;
const LONGEST_REASON = 140; // Characters.
const [NODES_BEFORE_MATCH, NODES_OF_EXCERPT] = [12, 50]; // About two for a word.
const SLICE_MS = 20;

const root = document.documentElement;
root.classList.add("scripted"); // Before the body is read, so that thousands of datasets are never laid out.
const byId = (id) => document.getElementById(id);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// What the search reads of a dataset, or of a line about none, as [label, text, element].
function partsOf(element) {
  if (element.matches(".stray")) return [["", element.firstChild.textContent], ["", ""], ["", element.children[1].textContent]];
  const [name, ...own] = [...element.querySelectorAll("[data-as]")].map((each) => [each.dataset.as, each.textContent, each]);
  const parts = [name, ...own.splice(own.findIndex(([label]) => label === "Folder"), 1)];
  for (let row = element.querySelector("tbody").firstElementChild; row; row = row.nextElementSibling) {
    const [field, notes] = [row.firstChild.textContent, row.lastChild.textContent];
    parts.push(["Field", field, row.firstChild]);
    if (notes) parts.push([`Field ${field}`, notes, row.lastChild]);
  }
  const files = element.querySelector("pre");
  return parts.concat(own, files.textContent.split("\n").map((file) => ["File", file, files]));
}

const indexFor = (entry) => entry.index ??= indexOf(partsOf(entry.element).map(([, text]) => text));

// A long text from shortly before its first match.
function excerpt(text, query) {
  const nodes = marked(text, query);
  if (text.length <= LONGEST_REASON) return nodes;
  const from = Math.max(0, nodes.findIndex((node) => node.tagName === "MARK") - NODES_BEFORE_MATCH);
  const to = from + NODES_OF_EXCERPT;
  return [from ? "…" : "", ...nodes.slice(from, to), nodes.length > to ? "…" : ""];
}

// A field counts once, though its name and its notes both match. What only repeats the name does not.
function reasonsFor(entry, query, rank) {
  const [lines, parts, seen] = [reasonsOf(entry.index, query, rank), partsOf(entry.element), new Set()];
  const isNamed = lines.includes(NAME_LINE);
  return lines.filter((line) => line !== NAME_LINE).map((line) => parts[line]).filter((part) => {
    const [label, , element] = part;
    const thing = element.matches("td") ? element.parentNode : part;
    return !(isNamed && ["File", "Finding", "Question"].includes(label)) && !seen.has(thing) && seen.add(thing);
  });
}

function rowOf({ entry, rank }, query) {
  const { element } = entry;
  if (entry.isStray) {
    const [[, name], , [, text]] = partsOf(element);
    const title = make("span", { className: "title" },
      make("b", {}, ...marked(name, query)), make("span", { className: "why" }, ...excerpt(text, query)));
    return make("a", { className: "row other", href: `#${element.closest(".topic").id}` }, title);
  }
  const href = `#${element.lastElementChild.id}`;
  const row = make("a", { className: "row", href }, ...element.firstElementChild.cloneNode(true).childNodes);
  const name = row.querySelector("b");
  name.replaceChildren(...marked(name.textContent, query));
  const reasons = query ? reasonsFor(entry, query, rank) : [];
  if (reasons.length) {
    const told = reasons.slice(0, REASONS_SHOWN)
      .map(([label, text]) => make("span", {}, make("small", {}, label), " ", ...excerpt(text, query)));
    if (reasons.length > told.length) told.push(make("small", {}, `and ${(reasons.length - told.length).toLocaleString("en")} more`));
    name.parentNode.append(make("span", { className: "why" }, ...told));
  }
  const notes = element.lastElementChild.querySelectorAll(":scope > .note:not(.plain)"); // Only in print.
  name.parentNode.append(...[...notes].map((note) => note.cloneNode(true)));
  return row;
}

function start() {
  const search = byId("search");
  const filters = [...document.querySelectorAll("#filters select")];
  const cards = [...document.querySelectorAll(".dataset")];
  const entries = [...cards, ...document.querySelectorAll(".stray")]
    .map((element) => ({ element, isStray: element.matches(".stray"), facts: { ...element.dataset } }));
  const cardAt = new Map(cards.map((card) => [`#${card.lastElementChild.id}`, card]));
  byId("datasets").remove(); // Though hidden, it would be gone through whenever the view changes.
  const topics = [...document.querySelectorAll(".topic")];
  const title = document.title;
  let [query, hits, rowsShown, isTyping] = [null, [], 0, false];

  // Filters stay encoded as the page has them, so that a name of any characters is one word.
  const settingsIn = (address) => Object.fromEntries(address.slice(1).split("&").map((pair) => pair.split("=")));

  function addressOf(chosen) {
    const pairs = [["q", encodeURIComponent(search.value.toWellFormed?.() ?? search.value)], ...chosen.map((each) => [each.name, each.value])];
    return `#${pairs.filter(([, value]) => value).map((pair) => pair.join("=")).join("&") || (root.dataset.view === "home" ? "" : "datasets")}`;
  }

  function passes({ facts }, { name, value }) {
    if (name === "folder") return `${facts.folder ?? ""}/`.startsWith(`${value}/`);
    return facts[name]?.split(" ").includes(value);
  }

  function showRows(count) {
    const rows = hits.slice(rowsShown, count).flatMap((hit, at) => {
      const isWeak = (other) => other && query?.rules[other.rank].isWeak;
      const divides = isWeak(hit) && !isWeak(hits[rowsShown + at - 1]);
      const divider = make("p", { className: "divider" }, "Weaker matches: the words are in different places, or end a longer word");
      return divides ? [divider, rowOf(hit, query)] : [rowOf(hit, query)];
    });
    byId("results").append(...rows);
    rowsShown = Math.min(Math.max(count, rowsShown), hits.length);
    byId("more").hidden = rowsShown === hits.length;
    byId("more").textContent = `Show more (${(hits.length - rowsShown).toLocaleString("en")} left)`;
  }

  function showList() {
    const chosen = filters.filter((each) => each.value).map(({ name, value }) => ({ name, value }));
    hits = entries.filter((entry) => (query || !entry.isStray) && chosen.every((each) => passes(entry, each)))
      .map((entry) => ({ entry, rank: query ? rankOf(indexFor(entry), query) : 0 }))
      .filter(({ rank }) => rank >= 0).sort((one, other) => one.rank - other.rank);
    const others = hits.filter(({ entry }) => entry.isStray).length;
    const some = query || chosen.length ? `${(hits.length - others).toLocaleString("en")} of ` : "";
    byId("count").textContent = some + counted(cards.length, "dataset") + (others ? `, and ${counted(others, "other result")}` : "");
    byId("nothing").hidden = hits.length > 0 || !some;
    Object.assign(byId("unfiltered"), { hidden: !chosen.length, href: addressOf([]) });
    byId("results").replaceChildren();
    rowsShown = 0;
    showRows(history.state?.rows ?? ROWS_AT_FIRST);
  }

  function showDataset(card, list) {
    const [head, body] = [...card.cloneNode(true).children];
    body.removeAttribute("id");
    const shown = byId("shown");
    shown.replaceChildren(make("div", { className: "row" }, ...head.childNodes), body);
    const name = shown.querySelector("b");
    Object.assign(name, { role: "heading", ariaLevel: "2" });
    const parts = partsOf(shown);
    const index = query && indexFor(entries[cards.indexOf(card)]);
    const rank = query ? rankOf(index, query) : -1;
    for (const line of rank < 0 ? [] : reasonsOf(index, query, rank)) {
      const [label, , element] = parts[line];
      if (label === "File") element.closest("details")?.setAttribute("open", "");
      else if (line !== NAME_LINE) (element.closest("tr") ?? element).classList.add("match");
    }
    for (const each of [name, ...shown.querySelectorAll("td.name:not(:has(a)), td.name a, [data-as=Folder]")]) {
      if (each.textContent.length > LONGEST_UNBROKEN) each.replaceChildren(...marked(each.textContent, null));
    }
    Object.assign(byId("back"), { href: list || "#", textContent: list.includes("=") ? "← Back to the results" : "← Back" });
    if (!history.state) Object.assign(byId("back"), { href: "#datasets", textContent: "← All datasets" });
    byId("copy").textContent = "Copy link";
    byId("address").hidden = true;
    document.title = `${name.textContent} · ${title}`;
    shown.focus({ preventScroll: true });
  }

  function show() {
    const card = cardAt.get(location.hash);
    const topic = topics.find((each) => `#${each.id}` === location.hash);
    const list = card ? history.state?.list ?? "" : location.hash;
    const settings = settingsIn(list);
    const typed = new URLSearchParams(list.slice(1)).get("q") ?? "";
    if (search.value !== typed) search.value = typed;
    query = queryOf(typed);
    for (const filter of filters) {
      filter.value = settings[filter.name] ?? "";
      if (filter.selectedIndex < 0) filter.add(new Option("Not on this page", settings[filter.name], false, true));
      filter.classList.toggle("active", filter.value !== "");
    }
    root.dataset.view = card ? "dataset" : topic ? "topic" : list ? "list" : "home";
    document.title = title;
    for (const each of topics) each.classList.toggle("current", each === topic);
    for (const each of byId("headlines").children) each.ariaCurrent = each.hash === location.hash ? "page" : null;
    byId("gone").hidden = !list.startsWith("#d-");
    if (card) showDataset(card, list);
    else if (topic) topic.querySelector("details")?.setAttribute("open", "");
    else showList();
  }

  function go(address, { replaces = false } = {}) {
    const list = root.dataset.view === "dataset" ? history.state?.list : location.hash;
    const state = address.startsWith("#d-") && list !== undefined ? { list } : null;
    if (address !== (location.hash || "#")) history[replaces ? "replaceState" : "pushState"](state, "", address);
    show();
    scrollTo(0, 0);
  }

  const remember = (more) => history.replaceState({ ...history.state, ...more }, "");

  // One step of the history for a search, not one for each letter.
  search.addEventListener("input", () => {
    const address = addressOf(filters);
    go(address === "#datasets" ? "#" : address, { replaces: isTyping });
    isTyping = search.value !== "";
  });
  search.addEventListener("blur", () => { isTyping = false; });
  search.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !event.isComposing) {
      event.preventDefault();
      (root.dataset.view === "dataset" ? byId("back") : byId("results").querySelector("a"))?.focus();
    }
  });
  byId("filters").addEventListener("change", () => go(addressOf(filters)));
  byId("more").addEventListener("click", () => {
    const last = byId("results").lastElementChild;
    showRows(rowsShown + MORE_ROWS);
    remember({ rows: rowsShown });
    last.nextElementSibling.focus({ preventScroll: true });
  });
  byId("copy").addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(location.href);
      byId("copy").textContent = "Link copied";
    } catch { // Browsers keep the clipboard from pages on plain http.
      Object.assign(byId("address"), { hidden: false, value: location.href }).select();
    }
  });
  addEventListener("click", (event) => {
    if (event.target.matches(".rest button")) event.target.closest(".long").classList.remove("long");
    const link = event.target.closest("a[href^='#']");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    if (link.id === "back" && history.state?.isNextToList) return history.back();
    const isFromList = root.dataset.view !== "dataset";
    if (link.matches(".row")) remember({ opened: link.hash });
    go(link.getAttribute("href"));
    if (isFromList && root.dataset.view === "dataset") remember({ isNextToList: true });
  });
  addEventListener("popstate", () => {
    isTyping = false;
    show();
    [...byId("results").children].find((row) => row.hash && row.hash === history.state?.opened)?.focus({ preventScroll: true });
  });
  addEventListener("beforeprint", () => showRows(hits.length));
  addEventListener("keydown", (event) => {
    if (event.key === "/" && !event.target.matches("input")) {
      event.preventDefault();
      search.focus({ preventScroll: true });
      search.select();
    }
  });

  // Between the reader's actions, so that the first letter need not wait for it.
  function indexFrom(at) {
    const end = performance.now() + SLICE_MS;
    while (at < entries.length && performance.now() < end) indexFor(entries[at++]);
    if (at < entries.length) setTimeout(indexFrom, 0, at);
    else search.ariaBusy = null;
  }

  show();
  search.ariaBusy = "true";
  setTimeout(indexFrom, 0, 0);
}

addEventListener("DOMContentLoaded", start);
