const { curves, readings, experiments, names, colours } = await page.unpack("curve-data");
document.head.append(Object.assign(document.createElement("script"), { textContent: await page.unpack("plotly") }));
const form = document.getElementById("curve-choices");
const boxes = [...form.querySelectorAll("[name=algorithm]")];
const dashes = { cer: "solid", dqn: "dash", per: "dashdot", cer_nocontrast: "dot" };

// Fills a menu, and returns the reader's choice if that is on it, or else the first.
function offer(name, values, label) {
  const [wanted, select] = [page.chosen.get(name), form.elements[name]];
  select.replaceChildren(...[...new Set(values)].map((value) => new Option(label(value), value, false, String(value) === wanted)));
  return select.value;
}

function traces(curve, seed) {
  const line = { color: colours[curve.algorithm], dash: dashes[curve.algorithm] };
  const shared = { x: curve.episode, mode: "lines", showlegend: false };
  const singles = curve.singles
    .map((y, i) => ({ ...shared, y, name: `${names[curve.algorithm]}, seed ${curve.seeds[i]}`, line: { ...line, width: 1 }, opacity: seed === "all" ? 0.35 : 1 }))
    .filter((_, i) => seed === "all" || String(curve.seeds[i]) === seed);
  return [
    { ...shared, y: curve.low, line: { width: 0 }, hoverinfo: "skip" },
    { ...shared, y: curve.high, line: { width: 0 }, hoverinfo: "skip", fill: "tonexty", fillcolor: `${line.color}30` },
    ...singles,
    { ...shared, y: curve.value, name: names[curve.algorithm], showlegend: true, line: { ...line, width: 3 } },
  ];
}

let drawn;
function draw() {
  const choices = String(["experiment", "reading", "seed", "hidden"].map((name) => page.chosen.get(name)));
  if (choices === drawn) return;
  drawn = choices;
  const experiment = offer("experiment", curves.map((c) => c.experiment), (name) => experiments[name].label);
  const there = curves.filter((c) => c.experiment === experiment);
  const reading = offer("reading", there.map((c) => c.reading), (name) => readings[name].label);
  const here = there.filter((c) => c.reading === reading);
  const { seeds, count } = here[0];
  const seed = offer("seed", ["", "all", ...seeds], (value) => ({ "": "none", all: `the first ${seeds.length}` })[value] ?? value);
  const hidden = page.chosen.get("hidden")?.split(",") ?? [];
  for (const box of boxes) Object.assign(box, { checked: !hidden.includes(box.value), disabled: !here.some((c) => c.algorithm === box.value) });
  document.getElementById("chart-title").textContent = `${experiments[experiment].label}, with ${readings[reading].label}: ${count.toLocaleString("en")} seeds`;
  document.getElementById("chart-reading").textContent = readings[reading].about;
  const { best } = experiments[experiment];
  const layout = {
    margin: { t: 40, r: 10, l: 45, b: 45 },
    xaxis: { title: { text: "Episode" }, fixedrange: true },
    yaxis: { title: { text: "Return" }, fixedrange: true },
    legend: { orientation: "h", y: 1, yanchor: "bottom", itemclick: false, itemdoubleclick: false },
    shapes: [{ type: "line", xref: "paper", x0: 0, x1: 1, y0: best, y1: best, line: { color: "#888", width: 1 } }],
  };
  const shown = here.filter((c) => !hidden.includes(c.algorithm));
  Plotly.react("chart", shown.flatMap((c) => traces(c, seed)), layout, { responsive: true, displayModeBar: false });
}

form.onchange = ({ target }) =>
  page.choose(boxes.includes(target) ? { hidden: boxes.filter((box) => !box.checked).map((box) => box.value).join() } : { [target.name]: target.value });
page.show(draw);
