const models = await page.unpack("code-data");
await Promise.all(models.map((model) => new Promise((onload) => (model.sheet = Object.assign(new Image(), { onload, src: model.sheet })))));
const filters = document.getElementById("filters");
const rows = document.getElementById("code-table").tBodies[0];
const detail = document.getElementById("code-detail");

function element(tag, children = [], attributes = {}) {
  const node = document.createElement(tag);
  node.append(...[children].flat());
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

const fixed = (value, digits = 2) => (value === null ? "" : value.toFixed(digits));
const words = (name) => name.replaceAll("_", " ");
const meaning = (c) => (c.meaning ? words(c.meaning) : "no clear meaning");
const cells = (tag, values) => element("tr", values.map((value) => element(tag, value)));
const smallTable = (head, body) => (body.length ? [element("table", [cells("th", head), ...body.map((row) => cells("td", row))])] : []);
const pick = (code) => element("button", String(code), { type: "button", "data-code": code });

// The codes to list, strongest first, and a sentence on any that are left out.
function select(model, find, order) {
  const by = (key, codes) => codes.filter((c) => c[key] !== null).sort((a, b) => b[key] - a[key]);
  const clear = model.codes.filter((c) => c.meaning);
  if (/^\d+$/.test(find)) {
    const found = model.codes.filter((c) => c.code === Number(find));
    return [found, found.length ? "" : `Code ${find} is not among these.`];
  }
  if (find) {
    const found = by("precision", clear.filter((c) => meaning(c).includes(find)));
    return [found, found.length ? `${found.length} mean “${find}”, the most precise first.` : `No code clearly means “${find}”.`];
  }
  if (order === "precision") return [by(order, clear), "Only those are listed."];
  if (!order) return [by("share", model.codes.map((c) => ({ ...c, share: c.share ?? 0 }))), ""];
  const enough = by(order, model.codes.filter((c) => c.crops >= model.fewestCrops));
  return [enough, `A few crops agree by chance, so this ranks only the ${enough.length} with at least ${model.fewestCrops}.`];
}

function list(model, codes, note) {
  rows.replaceChildren(...codes.map((c) => {
    const precision = element(c.meaning ? "b" : "small", fixed(c.precision));
    const scores = c.crops < model.fewestCrops ? [element("small", `${c.crops} crops`), ""] : [fixed(c.consistency, 3), fixed(c.excess, 3)];
    if (c.consistent) scores[1] += " ✓";
    const row = cells("td", [String(c.code), element(c.meaning ? "b" : "small", meaning(c)), precision, fixed(100 * c.share), ...scores]);
    row.dataset.code = c.code;
    return row;
  }));
  const kept = model.codes.length < model.used ? ` The page holds the ${model.codes.length} most frequent.` : "";
  document.getElementById("code-count").textContent = `Of the ${model.used} codes that ${model.name} uses, ${model.clear} have a clear meaning.${kept} ${note}`;
}

function canvas(width, height, zoom, label) {
  return element("canvas", [], { width, height, role: "img", "aria-label": label, style: `width:${width * zoom}px` });
}

// Black through orange to white, so that brightness alone carries the value.
function heat(base64, width, label = "") {
  const values = page.bytes(base64);
  const [node, top] = [canvas(width, values.length / width, 96 / width, label), Math.max(1, ...values)];
  const pixels = [...values].flatMap((value) => [2 * value, 1.5 * value - 0.4 * top, 3 * value - 2.1 * top, top].map((c) => (255 * c) / top));
  node.getContext("2d").putImageData(new ImageData(Uint8ClampedArray.from(pixels), width), 0, 0);
  return node;
}

function cut({ sheet, sheetColumns }, [picture, top, left, height, width], label) {
  const node = canvas(width, height, Math.min(3, 96 / Math.max(width, height)), label);
  const [x, y] = [64 * (picture % sheetColumns) + left, 64 * Math.floor(picture / sheetColumns) + top];
  node.getContext("2d").drawImage(sheet, x, y, width, height, 0, 0, width, height);
  return node;
}

function overlay(model, example) {
  const node = cut(model, [example[0], 0, 0, 64, 64], "a heatmap over its frame");
  const context = Object.assign(node.getContext("2d"), { globalAlpha: 0.45 });
  context.drawImage(heat(example[5], model.mapWidth), 0, 0, 64, 64);
  return node;
}

function describe(model, c) {
  const { code } = c;
  const examples = model.examples[code] ?? [];
  const part = (title, content) => [element("h4", title), element("div", content.length ? content : "None.")];
  const held = (other) => (other in model.places ? pick(other) : String(other));
  return [
    element("h3", [`Code ${code}: ${meaning(c)} `, element("small", `${c.crops} crops; ${c.consistent ? "consistent" : "not consistent"}`)]),
    element("p", c.why),
    ...part("Some of its crops", examples.map((example) => cut(model, example, "a crop"))),
    ...part("Their heatmaps", examples.map((example) => overlay(model, example))),
    ...part("What lies under it, on held-out episodes", smallTable(["Tile or item", "Precision", "Recall"],
      (model.concepts[code] ?? []).map(([name, ...scores]) => [words(name), ...scores.map((score) => fixed(score))]))),
    ...part("Where it occurs, and which tiles change when it is swapped (brighter is more)", [
      heat(model.places[code], model.gridWidth, "how often the code occurs at each position"),
      heat(model.swaps[code], 9, "the change of each tile when the code is swapped"),
    ]),
    ...part("The codes that it occurs with most", smallTable(["Code", "Rate", "Frames"],
      (model.partners[code] ?? []).map(([other, rate, frames]) => [held(other), fixed(rate), String(frames)]))),
  ];
}

let listed;
function draw() {
  const model = models.find(({ name }) => name === page.chosen.get("model")) ?? models[0];
  const { find, order } = filters.elements;
  filters.elements.model.value = model.name;
  find.value = page.chosen.get("find") ?? "";
  order.value = page.chosen.get("order") ?? "";
  order.selectedIndex = Math.max(order.selectedIndex, 0);
  order.disabled = find.value.trim() !== "";
  const [codes, note] = select(model, find.value.trim().toLowerCase(), order.value);
  const choices = String([model.name, find.value, order.value]);
  if (choices !== listed) list(model, codes, note);
  listed = choices;
  const chosen = model.codes.find((c) => String(c.code) === page.chosen.get("code")) ?? codes[0];
  detail.replaceChildren(...(chosen ? describe(model, chosen) : []));
  // The list is one stop for the Tab key.
  const current = rows.querySelector(`[data-code="${chosen?.code}"]`);
  for (const row of rows.rows) Object.assign(row, { ariaCurrent: String(row === current), tabIndex: row === (current ?? rows.rows[0]) ? 0 : -1 });
}

filters.elements.model.append(...models.map(({ name, role }) => new Option(`${name} (${role})`, name)));
filters.oninput = ({ target }) => page.choose({ [target.name]: target.value, code: "" }, { passing: target.name === "find" && page.chosen.has("find") });
filters.onsubmit = (event) => {
  event.preventDefault();
  detail.focus();
};
rows.onclick = detail.onclick = ({ target }) => {
  const code = target.closest("[data-code]")?.dataset.code;
  if (code) page.choose({ code });
  if (target.tagName === "BUTTON") detail.focus();
};
rows.onkeydown = (event) => {
  const row = { ArrowDown: event.target.nextSibling, ArrowUp: event.target.previousSibling, Home: rows.firstChild, End: rows.lastChild, Enter: event.target }[event.key];
  if (!row) return;
  event.preventDefault();
  page.choose({ code: row.dataset.code }, { passing: event.key !== "Enter" });
  (event.key === "Enter" ? detail : row).focus();
};
page.show(draw);
