"use strict";
// The search: what counts as a word, how well an entry matches, and why.

// Cuts customer_id, CustomerID and "customer id" alike. Scripts without spaces have a word for each sign.
const WORD = new RegExp([
  /[\n%#\p{S}\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u,
  /(?:\p{Lu}\p{M}*)?\p{Ll}[\p{Ll}\p{M}]*/u,
  /\p{Lu}{2,}s(?!\p{Ll})/u,
  /(?:\p{Lu}\p{M}*)+(?![\p{Ll}\p{M}])/u,
  /\p{N}+/u,
  /[\p{L}\p{M}]+/u,
].map((part) => part.source).join("|"), "gu");
const SHORTEST_ENDING = 4; // "phone" may end telephone, but "id" not valid.
const PLURAL = /[a-z]{3}s$/; // "orders" finds order_id too.
const LONGEST_UNBROKEN = 20; // Characters of a name, on a phone.
const NAME_LINE = 0; // The folder's is next.

const fold = (text) => text.normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f]/g, "").replaceAll("ß", "ss");
const wordsIn = (text) => fold((text.match(WORD) ?? []).join(" "));
const literal = (text) => text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");

// A line for each text, the name's first, with a space on both sides of every word.
function indexOf(texts) {
  const text = `\n ${wordsIn(texts.map((each) => each.replaceAll("\n", " ")).join("\n"))} \n`;
  return { text, name: text.slice(0, text.indexOf("\n", 1) + 1) };
}

function placeOf(pattern, text, from = 0) {
  pattern.lastIndex = from;
  return pattern.test(text) ? pattern.lastIndex - 1 : -1;
}

// Where the next line starts that has all the patterns, or -1. Each pattern leaps over the lines that lack it.
function lineHaving(patterns, text, from = 0) {
  for (let at = 0, agreeing = 0; agreeing < patterns.length; at = (at + 1) % patterns.length) {
    const place = placeOf(patterns[at], text, from);
    if (place < 0) return -1;
    const line = text.lastIndexOf("\n", place);
    agreeing = line === from ? agreeing + 1 : 1;
    from = line;
  }
  return from;
}

// "customerid" is all of customer_id, but "age" does not start "a general".
function termOf(words, isQuoted) {
  const letters = [...words.replaceAll(" ", "")];
  const whole = ` ${letters.map(literal).join(" ?")}(?= )`;
  const spelled = words.split(" ").map(literal).join(" ?");
  const singular = PLURAL.test(words) ? `| ${spelled.slice(0, -1)}(?= )` : "";
  const start = isQuoted ? whole : `${whole}| ${spelled}${singular}`;
  const any = isQuoted || letters.length < SHORTEST_ENDING ? start : `${start}|${spelled}(?= )`;
  return { whole: new RegExp(whole, "g"), start: new RegExp(start, "g"), any: new RegExp(any, "g") };
}

// Null if there is nothing to look for. Its rules are the ways to match, the best first.
function queryOf(typed) {
  const pieces = [...typed.matchAll(/["“”„]([^"“”„]*)["“”„]?|[^\s"“”„]+/g)]
    .map(([piece, quoted]) => [wordsIn(piece).trim(), quoted !== undefined]).filter(([words]) => words);
  if (!pieces.length) return null;
  const terms = pieces.map((piece) => termOf(...piece));
  const [whole, start, any] = ["whole", "start", "any"].map((kind) => terms.map((term) => term[kind]));
  const phrase = termOf(pieces.map(([words]) => words).join(" "), true).whole;
  const exact = new RegExp(`\\n${phrase.source} (?=\\n)`, "g");
  const rules = [
    { patterns: [exact], inName: true },
    { patterns: whole, inName: true },
    { patterns: [exact] },
    { patterns: start, inName: true },
    { patterns: [phrase] },
    { patterns: whole },
    { patterns: start },
    { patterns: whole, besideName: true },
    { patterns: start, besideName: true, notInFolder: true }, // Or "user id" would find Users/ids.csv.
    { patterns: whole, apart: true, isWeak: true },
    { patterns: any, isWeak: true },
  ];
  return { phrase, start, any, rules };
}

// Where the lines start by which the entry meets the rule: the first `most` of them.
function linesMeeting({ text, name }, query, rule, most) {
  let { patterns } = rule;
  if (rule.inName) return lineHaving(patterns, name) < 0 ? [] : [0];
  if (rule.apart) {
    const lines = patterns.map((pattern) => lineHaving([pattern], text));
    return lines.includes(-1) ? [] : lines;
  }
  if (rule.besideName) {
    patterns = patterns.filter((_, at) => placeOf(query.start[at], name) < 0);
    if (patterns.length === rule.patterns.length) return [];
  }
  const lines = [];
  let from = rule.notInFolder ? text.indexOf("\n", name.length) : 0;
  while (lines.length < most && (from = lineHaving(patterns, text, from)) >= 0) {
    lines.push(from);
    from = text.indexOf("\n", from + 1);
  }
  return lines;
}

// The number of the best rule that the entry meets, or -1.
function rankOf(index, query) {
  const has = (pattern) => placeOf(pattern, index.text) >= 0;
  if (!query.any.every(has) && !(query.any.length > 1 && has(query.phrase))) return -1;
  return query.rules.findIndex((rule) => linesMeeting(index, query, rule, 1).length);
}

// The numbers of all lines that match, the best first. The looser ways count only where there is no other.
function reasonsOf(index, query, rank) {
  const rules = query.rules.filter((rule, at) => at === rank || (at > rank && !rule.isWeak && !rule.besideName));
  const numbers = new Map([...index.text.matchAll(/\n/g)].map((match, number) => [match.index, number]));
  return [...new Set(rules.flatMap((rule) => linesMeeting(index, query, rule, Infinity)))].map((line) => numbers.get(line));
}

// The text as nodes, with the words that match marked, and a chance to wrap before each word.
function marked(text, query) {
  const words = [...text.matchAll(WORD)];
  const folded = words.map(([word]) => fold(word));
  const line = ` ${folded.join(" ")} `;
  const spans = (query ? [query.phrase, ...query.any] : [])
    .flatMap((pattern) => [...line.matchAll(Object.assign(pattern, { lastIndex: 0 }))])
    .map((match) => [match.index, match.index + match[0].length]);
  const nodes = [];
  let [done, place] = [0, 1];
  words.forEach(({ 0: word, index }, at) => {
    const end = place + folded[at].length;
    const isMatch = spans.some(([from, to]) => from < end && to > place);
    const gap = text.slice(done, index);
    nodes.push(gap);
    if (at && text.length > LONGEST_UNBROKEN && /^[_./\\]*$/.test(gap) && /^\p{L}/u.test(word)) nodes.push(document.createElement("wbr"));
    nodes.push(isMatch ? Object.assign(document.createElement("mark"), { textContent: word }) : word);
    [done, place] = [index + word.length, end + 1];
  });
  return [...nodes, text.slice(done)].filter(Boolean);
}
