// Charts as SVG, each drawn at its real width so that its text keeps its size. Each also says in words what it shows.

const median = (sorted) => (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;

function shape(name, attributes, text) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  if (text !== undefined) node.textContent = text;
  return node;
}

function titled(node, title) {
  node.append(shape("title", {}, title));
  return node;
}

// Ten bins of marks from 0 to 1: how many each holds, where it starts, and what it covers.
function shareBins(shares) {
  const counts = Array(10).fill(0);
  // As floating point has it, 2.4 of 3 is a hair below 80%.
  for (const share of shares) counts[Math.max(0, Math.min(9, Math.floor(share * 10 + 1e-9)))] += 1;
  return { counts, start: (at) => `${at * 10}%`, range: (at) => `${at * 10}–${at === 9 ? 100 : at * 10 + 9}%` };
}

// Ten bins from the lowest score to the highest.
function rawBins(scores) {
  const [low, high] = scores.length ? [Math.min(...scores), Math.max(...scores)] : [0, 0];
  const span = high - low || 1;
  const start = (at) => (low + (span * at) / 10).toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 });
  return { counts: shareBins(scores.map((score) => (score - low) / span)).counts, start, range: (at) => `${start(at)}+` };
}

function spreadChart(chartWidth, { counts: bins, start, range }) {
  const label = bins.map((count, at) => `${range(at)}: ${count}`).join(", ");
  const chart = shape("svg", { viewBox: `0 0 ${chartWidth} 150`, role: "img", "aria-label": label });
  const step = chartWidth / 10;
  bins.forEach((count, at) => {
    const height = (112 * count) / Math.max(1, ...bins);
    const centred = { x: (at + 0.5) * step, "text-anchor": "middle" };
    chart.append(
      shape("rect", { class: "bar", x: at * step + 4, y: 130 - height, width: step - 8, height, rx: 2 }),
      shape("text", { ...centred, y: 126 - height }, count || ""),
      shape("text", { ...centred, y: 145 }, step < 52 ? start(at) : range(at)),
    );
  });
  chart.append(shape("line", { class: "rule", x1: 0, x2: chartWidth, y1: 130, y2: 130 }));
  return chart;
}

// For each case, a bar to the median and a mark at the most, on a logarithmic scale.
function usageChart(chartWidth, cases, limits, ticks, show) {
  const peak = cases.reduce((most, one) => Math.max(most, ...one.values.slice(-1)), 0);
  const [low, high] = [ticks[0], Math.max(...limits, peak, ticks[1]) * 1.6];
  const y = (value) => 150 - (144 * Math.log(Math.max(value, low) / low)) / Math.log(high / low);
  const limitsInWords = limits.map(show).join(" or, by language, ");
  const label = `The most is ${show(peak)}, against a limit of ${limitsInWords}`;
  const names = distinctLabels(cases.map(({ name }) => name), 14);
  const height = 164 + 7 * Math.max(...names.map((name) => name.length));
  const chart = shape("svg", { viewBox: `0 0 ${chartWidth} ${height}`, role: "img", "aria-label": label });
  const rule = (kind, value) => shape("line", { class: kind, x1: 56, x2: chartWidth, y1: y(value), y2: y(value) });
  for (const tick of ticks.filter((tick) => tick < high)) {
    chart.append(rule("rule", tick), shape("text", { x: 50, y: y(tick) + 4, "text-anchor": "end" }, show(tick)));
  }
  const step = (chartWidth - 60) / cases.length;
  cases.forEach(({ name, values }, at) => {
    // Where cases are too close for each to have a label, every few have one.
    if (at % Math.ceil(13 / step) === 0) {
      const place = `translate(${60 + (at + 0.5) * step + 4} 156) rotate(-90)`;
      chart.append(shape("text", { class: "case", transform: place, "text-anchor": "end" }, names[at]));
    }
    if (!values.length) return;
    const [middle, most] = [median(values), values.at(-1)];
    const width = Math.min(step * 0.75, 36);
    const column = { x: 60 + (at + 0.5) * step - width / 2, width };
    const title = `${name}: median ${show(middle)}, most ${show(most)}`;
    chart.append(
      titled(shape("rect", { class: "bar", ...column, y: y(middle), height: 150 - y(middle) }), title),
      titled(shape("rect", { class: "peak", ...column, y: y(most) - 1, height: 2 }), title),
    );
  });
  chart.append(...limits.map((limit) => rule("limit", limit)));
  return make("div", {}, chart, make("p", { className: "quiet caption" }, `Bar: median. Mark: most. Dashed: the limit of ${limitsInWords}.`));
}
