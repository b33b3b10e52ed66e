// The page's behaviour. One order and one filter drive the scoreboard, the grid and the charts.

const MEANINGS = {
  AC: "accepted", WA: "wrong answer", PE: "spacing differs", TLE: "time limit", MLE: "memory limit",
  OLE: "output limit", RE: "crash", CE: "does not compile", JE: "judge error", SKIP: "not run",
};
const byId = (id) => document.getElementById(id);
const { people, sheets, texts } = JSON.parse(byId("data").textContent);
const headers = [...byId("board").tHead.rows[0].cells];
const problems = headers.slice(2).map((cell) => cell.textContent);
const rows = [...byId("board").tBodies[0].rows].map((node, at) => {
  const row = { ...people[at], node, name: node.cells[0].firstChild.textContent, sheets: [] };
  row.searched = plain(`${row.name} ${row.other_names}`);
  node.cells[0].firstChild.onclick = () => showStudent(row);
  return row;
});
for (const sheet of sheets) {
  sheet.owner = rows[sheet.row];
  sheet.owner.sheets[sheet.problem] = sheet;
  sheet.verdicts = new Set([sheet.verdict, ...shownVerdicts(sheet)]);
  sheet.owner.node.cells[sheet.problem + 2].firstChild.onclick = () => showSheet(sheet);
}
// Raw scores have no maximum.
const isRaw = sheets.every((sheet) => !sheet.max);

// The verdict in each of a submission's cells. One that never ran shows why in all of them.
function shownVerdicts(sheet) {
  const neverRan = sheet.verdict === "CE" || sheet.verdict === "JE";
  return sheet.cases.map(([, verdict]) => (neverRan && verdict === "SKIP" ? sheet.verdict : verdict));
}

const rounded = (number) => String(Math.round(number * 100) / 100);
const showTime = (ms) => (ms < 1000 ? `${Number(ms.toPrecision(3))} ms` : `${rounded(ms / 1000)} s`);
const showSize = (kib) => (kib < 1024 ? `${kib} KiB` : `${Math.round(kib / 102.4) / 10} MiB`);
const glyph = (verdict) => ({ AC: "·", SKIP: "–" })[verdict] ?? verdict[0];
const isFailure = (verdict) => verdict !== "AC" && verdict !== "SKIP";
const visibleRows = () => rows.filter((row) => !row.node.hidden);
const chosenSheets = () => visibleRows().map((row) => row.sheets[byId("problem").selectedIndex]).filter(Boolean);

function make(name, properties, ...children) {
  const node = Object.assign(document.createElement(name), properties);
  node.append(...children);
  return node;
}

// A row of the grid is built once, and only moved or left out after that.
function gridRow(row, sheet) {
  if (!sheet.line) {
    sheet.line = make("div", { role: "row" }, make("span", { role: "rowheader", title: row.name }));
    // Verdicts are our own constants, so they are safe as markup.
    const cells = shownVerdicts(sheet).map((one) => `<span role="gridcell" tabindex="-1" class="${one}" aria-label="${one}">${glyph(one)}</span>`);
    sheet.line.insertAdjacentHTML("beforeend", cells.join(""));
    sheet.line.onclick = ({ target }) => {
      const at = [...sheet.line.children].indexOf(target) - 1;
      if (at >= 0) showCase(sheet, sheet.cases[at]);
      else if (target.role === "rowheader") showStudent(row);
    };
  }
  sheet.line.firstChild.textContent = row.label;
  return sheet.line;
}

function drawGrid() {
  const problem = byId("problem").selectedIndex;
  const ids = (chosenSheets()[0]?.cases ?? []).map(([id]) => id);
  const names = ids.map((id) => texts[id]);
  const titles = distinctLabels(names, 18).map((label, at) => (
    make("span", { role: "columnheader", title: names[at], tabIndex: -1, onclick: () => showFailers(problem, ids[at]) }, label)
  ));
  const letters = Number(getComputedStyle(byId("grid")).getPropertyValue("--letters"));
  distinctLabels(rows.map((row) => row.name), letters).forEach((label, at) => (rows[at].label = label));
  const top = make("div", { role: "row", className: "names" }, make("span", { role: "columnheader", className: "corner" }));
  titles.forEach((title) => top.append(title));
  const lines = visibleRows().filter((row) => row.sheets[problem]).map((row) => gridRow(row, row.sheets[problem]));
  byId("grid").style.setProperty("--cases", names.length);
  byId("grid").replaceChildren(top, ...lines);
  makeTabStop(byId("grid"), byId("grid").querySelector("[role=gridcell]"));
}

function drawUsage() {
  const chosen = chosenSheets();
  const cases = (field) => (chosen[0]?.cases ?? []).map(([id], at) => {
    const runs = chosen.map((sheet) => sheet.cases[at]).filter((run) => run?.[2] > 0);
    return { name: texts[id], values: runs.map((run) => run[field]).sort((a, b) => a - b) };
  });
  // A language's time factor gives its submissions a limit of their own.
  const limits = (key) => [...new Set(chosen.filter((sheet) => sheet.cases.some((run) => run[2] > 0)).map((sheet) => sheet.limits[key]))].sort((a, b) => a - b);
  const width = byId("time").clientWidth;
  const charts = limits("time_ms")[0] > 0 ? [
    usageChart(width, cases(2), limits("time_ms"), [0.1, 1, 10, 100, 1e3, 1e4, 1e5], showTime),
    usageChart(width, cases(3), limits("memory_kib"), [256, 1024, 4096, 16384, 65536, 262144, 1048576], showSize),
  ] : ["Nothing to show.", "Nothing to show."];
  byId("time").replaceChildren(charts[0]);
  byId("memory").replaceChildren(charts[1]);
}

function drawFailed(shown) {
  const tallies = problems.map(() => new Map());
  for (const sheet of shown.flatMap((row) => row.sheets)) {
    for (const [id, verdict] of sheet.cases.filter(([, verdict]) => verdict !== "SKIP")) {
      const name = problems.length > 1 ? `${problems[sheet.problem]} ${texts[id]}` : texts[id];
      const tally = tallies[sheet.problem].get(id) ?? { name, problem: sheet.problem, id, failed: 0, ran: 0 };
      tally.ran += 1;
      tally.failed += isFailure(verdict);
      tallies[sheet.problem].set(id, tally);
    }
  }
  const worst = tallies.flatMap((cases) => [...cases.values()]).filter((one) => one.failed).sort((a, b) => b.failed - a.failed);
  const items = worst.slice(0, 7).map(({ name, problem, id, failed, ran }) => {
    const item = make("li", {}, link(name, () => showFailers(problem, id)), make("span", {}, `${failed} of ${ran}`));
    item.style.setProperty("--share", `${(100 * failed) / ran}%`);
    return item;
  });
  byId("failed").replaceChildren(...(items.length ? items : [make("li", {}, "No case was failed.")]));
}

function drawFigures(shown) {
  const most = Math.max(0, ...shown.map((row) => row.max));
  // A student who is excused from a problem has a lower maximum.
  const scaled = (row) => (row.max ? (row.total * most) / row.max : row.total);
  const totals = shown.filter((row) => row.counted).map(scaled).sort((a, b) => a - b);
  const average = (numbers) => (numbers.length ? rounded(numbers.reduce((a, b) => a + b) / numbers.length) : "–");
  const figures = {
    Shown: `${shown.length} of ${rows.length}`,
    "Out of": rounded(most),
    Mean: average(totals),
    Median: totals.length ? rounded(median(totals)) : "–",
    "Full marks": shown.filter((row) => row.max > 0 && row.total >= row.max).length,
  };
  if (isRaw) ["Out of", "Full marks"].forEach((name) => delete figures[name]);
  const card = ([name, value]) => make("div", {}, make("dt", {}, name), make("dd", {}, value));
  byId("figures").replaceChildren(...Object.entries(figures).map(card));
}

function applyFilter() {
  const [wanted, verdict] = [plain(byId("filter").value.trim()), byId("verdict").value];
  for (const row of rows) {
    const hasVerdict = !verdict || row.sheets.some((sheet) => sheet.verdicts.has(verdict));
    row.node.hidden = !(hasVerdict && row.searched.includes(wanted));
  }
  const shown = visibleRows();
  drawFigures(shown);
  const counted = shown.filter((row) => row.counted);
  const bins = isRaw ? rawBins(counted.map((row) => row.total)) : shareBins(counted.map((row) => (row.max ? row.total / row.max : 0)));
  byId("spread").replaceChildren(spreadChart(byId("spread").clientWidth, bins));
  drawFailed(shown);
  drawGrid();
  drawUsage();
  makeTabStop(byId("board").tBodies[0], shown[0]?.node.querySelector("button"));
}

function sortBy(column) {
  const was = headers[column].ariaSort;
  const ascending = was ? was === "descending" : column === 0;
  headers.forEach((header) => (header.ariaSort = null));
  headers[column].ariaSort = ascending ? "ascending" : "descending";
  const collator = new Intl.Collator(undefined, { numeric: true });
  const score = (row) => (column === 1 ? row.total : row.sheets[column - 2]?.score ?? -1);
  const order = column === 0 ? (a, b) => collator.compare(a.name, b.name) : (a, b) => score(a) - score(b);
  rows.sort((a, b) => (ascending ? order(a, b) : order(b, a)));
  byId("board").tBodies[0].append(...rows.map((row) => row.node));
}

// A table of cells is one stop for Tab, and the arrows move inside it.
function makeTabStop(area, cell) {
  if (area.stop) area.stop.tabIndex = -1;
  area.stop = cell;
  if (cell) cell.tabIndex = 0;
}

// A browser scrolls a cell into view, but does not know that the sticky headers then cover it.
function uncover(cell, line) {
  const scroller = cell.closest(".scroll");
  const [top, side] = [scroller.querySelector(".names, thead th"), line.firstElementChild];
  cell.scrollIntoView({ block: "nearest", inline: "nearest" });
  const box = cell.getBoundingClientRect();
  if (!top.contains(cell)) scroller.scrollTop -= Math.max(0, Math.ceil(top.getBoundingClientRect().bottom - box.top));
  if (!side.contains(cell)) scroller.scrollLeft -= Math.max(0, Math.ceil(side.getBoundingClientRect().right - box.left));
}

function walkWithKeys(area, lineSelector, cellSelector) {
  area.addEventListener("focusin", ({ target }) => {
    if (!target.matches(cellSelector)) return;
    makeTabStop(area, target);
    if (target.matches(":focus-visible")) uncover(target, target.closest(lineSelector));
  });
  area.addEventListener("keydown", (event) => {
    const { target, key } = event;
    const moves = {
      ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1],
      PageUp: [-15, 0], PageDown: [15, 0], Home: [0, -Infinity], End: [0, Infinity],
    };
    if (!target.matches(cellSelector) || !(key in moves || key === "Enter" || key === " ")) return;
    event.preventDefault();
    if (!(key in moves)) return target.click();
    const near = (list, from, step) => list[Math.max(0, Math.min(list.length - 1, from + step))];
    const cells = (line) => [...line.querySelectorAll(cellSelector)];
    const [lines, line] = [[...area.querySelectorAll(lineSelector)], target.closest(lineSelector)];
    near(cells(near(lines, lines.indexOf(line), moves[key][0])), cells(line).indexOf(target), moves[key][1])?.focus();
  });
}

const present = (verdict) => sheets.some((sheet) => sheet.verdicts.has(verdict));
for (const [verdict, meaning] of Object.entries(MEANINGS).filter(([verdict]) => present(verdict))) {
  byId("verdict").append(make("option", { value: verdict }, `${verdict}, ${meaning}`));
  byId("legend").append(tag(verdict, glyph(verdict)), ` ${meaning}`);
}
byId("legend").append(". Click a cell, a name or a case, or use the arrows and Enter.");
headers.forEach((header, column) => (header.firstChild.onclick = () => (sortBy(column), drawGrid())));
byId("filter").oninput = byId("verdict").onchange = applyFilter;
byId("problem").onchange = () => (drawGrid(), drawUsage());
byId("theme").onclick = () => {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
};
byId("detail").onclick = (event) => {
  const box = byId("detail").getBoundingClientRect();
  const isOutside = event.clientX < box.left || event.clientX > box.right || event.clientY < box.top || event.clientY > box.bottom;
  if (event.target === byId("detail") && isOutside) byId("detail").close();
};
walkWithKeys(byId("grid"), "[role=row]", "[role=gridcell], [role=columnheader]:not(.corner)");
walkWithKeys(byId("board").tBodies[0], "tr:not([hidden])", "button");
document.documentElement.classList.add("live");
sortBy(1);
applyFilter();

// After Back, a browser may refill the controls without telling the page. Charts are drawn to their width.
const state = () => [innerWidth, ...["filter", "verdict", "problem"].map((id) => byId(id).value)].join();
let drawnState = state();
function redrawIfStale() {
  if (drawnState !== state()) applyFilter();
  drawnState = state();
}
addEventListener("pageshow", () => setTimeout(redrawIfStale));
addEventListener("resize", redrawIfStale);
