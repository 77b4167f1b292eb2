const data = JSON.parse(document.getElementById("code-data").textContent);
const codes = data.rows.map((row) => Object.fromEntries(data.columns.map((name, i) => [name, row[i]])));
const table = document.getElementById("code-table");
const filters = document.getElementById("filters");
const detail = document.getElementById("code-detail");
const headings = { code: "Code", share: "Share (%)", consistency: "Consistency", excess: "Above null", concept: "Best concept", gain: "Grounding" };
const sheet = new Image();
let order = { by: "share", sign: -1 };
let chosen = null;

function element(tag, children = [], attributes = {}) {
  const node = document.createElement(tag);
  node.append(...[children].flat());
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

const fixed = (value, digits = 3) => (value === null ? "" : value.toFixed(digits));
const words = (name) => (name ?? "").replaceAll("_", " ");
const bytes = (text) => Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
const link = (code) => element("a", String(code), { href: `#code-${code}` });
const cells = (tag, values) => element("tr", values.map((value) => element(tag, value)));
const smallTable = (head, rows) => (rows.length ? element("table", [cells("th", head), ...rows.map((row) => cells("td", row))]) : "None.");

function list() {
  const { text, share, consistency, gain, consistent, count } = filters.elements;
  const reaches = (value, input, scale = 1) => input.value === "" || (value !== null && value * scale >= input.valueAsNumber);
  const wanted = text.value.trim().toLowerCase();
  const shown = codes.filter((c) =>
    (!wanted || String(c.code) === wanted || words(c.concept).includes(wanted)) &&
    reaches(c.share, share, 100) && reaches(c.consistency, consistency) && reaches(c.gain, gain) &&
    (!consistent.checked || c.consistent));
  shown.sort((a, b) => {
    const [x, y] = [a[order.by], b[order.by]];
    return (x === null) - (y === null) || order.sign * ((x > y) - (x < y));
  });
  table.tBodies[0].replaceChildren(...shown.map((c) => {
    const row = cells("td", [link(c.code), fixed(100 * c.share, 2), fixed(c.consistency), fixed(c.excess) + (c.consistent ? " ✓" : ""), words(c.concept), fixed(c.gain, 2)]);
    row.dataset.code = c.code;
    return row;
  }));
  count.value = `${shown.length} of ${codes.length} codes`;
  for (const heading of table.tHead.rows[0].cells) {
    heading.ariaSort = heading.dataset.by !== order.by ? null : order.sign > 0 ? "ascending" : "descending";
  }
  mark();
}

function mark() {
  for (const row of table.tBodies[0].rows) row.ariaCurrent = Number(row.dataset.code) === chosen ? "true" : null;
}

function canvas(width, height, zoom, label) {
  return element("canvas", [], { width, height, role: "img", "aria-label": label, style: `width:${width * zoom}px` });
}

// Black through orange to white, so that brightness alone carries the value.
function heat(values, width, zoom, label, top = 255) {
  const node = canvas(width, values.length / width, zoom, label);
  const pixels = [...values].flatMap((value) => [2 * value, 1.5 * value - 0.4 * top, 3 * value - 2.1 * top, top].map((c) => (255 * c) / top));
  node.getContext("2d").putImageData(new ImageData(Uint8ClampedArray.from(pixels), width), 0, 0);
  return node;
}

function cut(picture, top, left, height, width, label) {
  const node = canvas(width, height, 1.5, label);
  const [x, y] = [64 * (picture % data.sheetColumns) + left, 64 * Math.floor(picture / data.sheetColumns) + top];
  node.getContext("2d").drawImage(sheet, x, y, width, height, 0, 0, width, height);
  return node;
}

function overlay(picture, map) {
  const node = cut(picture, 0, 0, 64, 64, "a heatmap over its frame");
  const context = node.getContext("2d");
  context.globalAlpha = 0.55;
  context.drawImage(heat(bytes(map), data.mapWidth, 1, ""), 0, 0, 64, 64);
  return node;
}

function show(code) {
  chosen = code;
  const c = codes[code];
  const examples = data.examples[code] ?? [];
  const swap = bytes(data.swaps[code]);
  const part = (title, content) => [element("h4", title), element("div", content.length === 0 ? "None." : content)];
  detail.replaceChildren(
    element("h3", ["Code ", link(code), " ", element("small", `${c.crops} crops embedded; ${c.consistent ? "consistent" : "not consistent"}`)]),
    ...part("Heatmaps", examples.map((example) => overlay(example[0], example[5]))),
    ...part("Their crops", examples.map((example) => cut(...example.slice(0, 5), "a crop"))),
    ...part("Where it is selected, and which tiles change when it is swapped (brighter is more)", [
      heat(bytes(data.places[code]), data.gridWidth, 96 / data.gridWidth, "how often the code is selected at each position"),
      heat(swap, 9, 96 / 9, "the change of each tile when the code is swapped", Math.max(1, ...swap)),
    ]),
    ...part("What it predicts, on held-out episodes", smallTable(["Concept", "Precision", "Recall", "IoU"],
      (data.concepts[code] ?? []).map(([name, ...scores]) => [words(name), ...scores.map((score) => fixed(score))]))),
    ...part("Its partners", smallTable(["Code", "Rate", "Frames"],
      (data.partners[code] ?? []).map(([other, rate, frames]) => [link(other), fixed(rate), String(frames)]))),
  );
  mark();
}

function follow() {
  const code = Number(location.hash.match(/^#code-(\d+)$/)?.[1]);
  if (!codes[code]) return;
  show(code);
  detail.scrollIntoView({ block: "nearest" });
}

for (const [by, title] of Object.entries(headings)) {
  const button = element("button", title, { type: "button" });
  button.onclick = () => {
    order = { by, sign: order.by === by ? -order.sign : -1 };
    list();
  };
  table.tHead.rows[0].append(element("th", button, { "data-by": by }));
}
filters.oninput = list;
filters.onsubmit = (event) => event.preventDefault();
list();
sheet.onload = () => {
  show(Number(table.tBodies[0].rows[0]?.dataset.code ?? 0));
  addEventListener("hashchange", follow);
  follow();
};
sheet.src = data.sheet;
