const { curves, exploratory, names, colours } = JSON.parse(document.getElementById("curve-data").textContent);
const form = document.getElementById("curve-choices");
const dashes = { cer: "solid", dqn: "dash", per: "dashdot", cer_nocontrast: "dot" };

function offer(select, values) {
  const kept = select.value;
  const label = (value) => (exploratory.includes(value) ? `${value} (exploratory)` : value);
  select.replaceChildren(...[...new Set(values)].map((value) => new Option(label(value), value, false, String(value) === kept)));
}

function traces(curve, seed) {
  const line = { color: colours[curve.algorithm], dash: dashes[curve.algorithm] };
  const shared = { x: curve.episode, mode: "lines", showlegend: false };
  const singles = curve.singles
    .map((y, i) => ({ ...shared, y, name: `${names[curve.algorithm]}, seed ${curve.seeds[i]}`, line: { ...line, width: 1 }, opacity: seed === "all shown" ? 0.35 : 1 }))
    .filter((_, i) => seed === "all shown" || String(curve.seeds[i]) === seed);
  return [
    { ...shared, y: curve.low, line: { width: 0 }, hoverinfo: "skip" },
    { ...shared, y: curve.high, line: { width: 0 }, hoverinfo: "skip", fill: "tonexty", fillcolor: `${line.color}30` },
    ...singles,
    { ...shared, y: curve.value, name: names[curve.algorithm], showlegend: true, line: { ...line, width: 3 } },
  ];
}

function draw() {
  const { experiment, reading, seed } = form.elements;
  const here = curves.filter((c) => c.experiment === experiment.value && c.reading === reading.value);
  offer(seed, ["none", "all shown", ...(here[0]?.seeds ?? [])]);
  for (const algorithm in names) form.elements[algorithm].disabled = !here.some((c) => c.algorithm === algorithm);
  const layout = {
    margin: { t: 40, r: 10, l: 50, b: 45 },
    xaxis: { title: { text: "Episode" } },
    yaxis: { title: { text: "Return (mean and 95% interval)" } },
    legend: { orientation: "h", y: 1, yanchor: "bottom" },
  };
  const shown = here.filter((c) => form.elements[c.algorithm].checked);
  Plotly.react("chart", shown.flatMap((c) => traces(c, seed.value)), layout, { responsive: true, displayModeBar: false });
}

offer(form.elements.experiment, curves.map((c) => c.experiment));
offer(form.elements.reading, curves.map((c) => c.reading));
form.onchange = draw;
draw();
