// The dialog: one case, one submission, all of one student's failures, or everyone who failed a case.

const tag = (verdict, text = verdict) => make("b", { className: `tag ${verdict}` }, text);
const block = (title, ...body) => (body.some(Boolean) ? [make("h3", {}, title), make("pre", {}, ...body)] : []);
const link = (text, onclick) => make("button", { type: "button", className: "link", onclick }, text);
const firstLine = (parts) => texts[parts[0]]?.split("\n")[0] ?? "";

function openDetail(title, ...body) {
  byId("detail-title").textContent = title;
  byId("detail-body").replaceChildren(...body);
  if (byId("detail").open) byId("detail").querySelector("button").focus();
  else byId("detail").showModal();
  byId("detail").scrollTop = 0;
}

// A list with a line for each failed run. `label` gives the words that open it.
function failureList(failures, label) {
  const item = ({ sheet, run }) => make("li", {}, tag(run[1]), " ", link(label(sheet, run), () => showCase(sheet, run)), " ", firstLine(run[4]));
  const list = make("ul", { className: "failures" });
  failures.forEach((failure) => list.append(item(failure)));
  return list;
}

function sourceBlocks(sheet) {
  return sheet.sources.map(([name, text]) => {
    const listing = make("pre", { className: "source", tabIndex: 0 });
    texts[text].split("\n").forEach((line) => listing.append(make("span", {}, `${line}\n`)));
    return make("details", { open: true }, make("summary", {}, texts[name]), listing);
  });
}

function sheetParts(sheet) {
  const subtask = ({ name, verdict, score, max_score, failed_requirements: needed }) => {
    const reason = needed ? `, as it requires ${needed.join(" and ")} to pass` : "";
    return `${name}: ${verdict}, ${rounded(score)} of ${rounded(max_score)}${reason}\n`;
  };
  const failures = sheet.cases.filter(([, verdict]) => isFailure(verdict)).map((run) => ({ sheet, run }));
  const mark = sheet.excused ? "excused" : `${rounded(sheet.score)}${sheet.max ? ` of ${rounded(sheet.max)}` : ""}`;
  return [
    make("p", {}, tag(sheet.verdict), ` ${MEANINGS[sheet.verdict]}, ${mark}`),
    ...block("Adjusted by the teacher", sheet.adjustment),
    ...block("File", sheet.submission),
    ...block("Why", sheet.message),
    ...block("Subtasks", sheet.subtasks.map(subtask).join("")),
    ...(failures.length ? [make("h3", {}, "Failed cases"), failureList(failures, (_, [id]) => texts[id])] : []),
    ...(sheet.sources.length ? [make("h3", {}, "Source"), ...sourceBlocks(sheet)] : []),
  ];
}

const showSheet = (sheet) => openDetail(`${sheet.owner.name} · ${problems[sheet.problem]}`, ...sheetParts(sheet));

function showStudent(row) {
  const section = (sheet) => [make("h2", { className: "problem" }, problems[sheet.problem]), ...sheetParts(sheet)];
  openDetail(row.name, ...block("Remark", row.remark), ...block("Adjusted by the teacher", row.adjustments), ...row.sheets.flatMap(section));
}

function showFailers(problem, id) {
  const runs = visibleRows().flatMap(({ sheets: { [problem]: sheet } }) => (
    sheet?.cases.filter((run) => run[0] === id && run[1] !== "SKIP").map((run) => ({ sheet, run })) ?? []
  ));
  const failures = runs.filter(({ run }) => isFailure(run[1]));
  const count = make("p", {}, `${failures.length} of the ${runs.length} shown who ran it failed.`);
  openDetail(`${problems[problem]} · ${texts[id]}`, count, failureList(failures, (sheet) => sheet.owner.name));
}

function showCase(sheet, [id, verdict, time, memory, parts]) {
  if (verdict === "SKIP" && !time) return showSheet(sheet);
  const [message, input, diff, output, dialogue, stderr, again, args, files] = parts.map((id) => texts[id]);
  const tones = { "-": "expected", "+": "printed" };
  const lines = (diff?.match(/.*\n/g) ?? []).map((line) => make("span", { className: tones[line[0]] ?? "" }, line));
  const use = `${showTime(time)} of ${showTime(sheet.limits.time_ms)}, ${showSize(memory)} of ${showSize(sheet.limits.memory_kib)}`;
  openDetail(
    `${sheet.owner.name} · ${texts[id]}`,
    make("p", {}, tag(verdict), ` ${MEANINGS[verdict]}, ${use}`),
    ...block("Why", message),
    ...block("Arguments", args),
    ...block("Files", files),
    ...block("Input", input),
    ...block("Difference: - expected, + printed", ...lines),
    ...block("What it had printed", output),
    ...block("Dialogue", dialogue),
    ...block("Standard error", stderr),
    ...block("To run it again", again),
    make("p", { className: "onward" }, link("The submission and its source", () => showSheet(sheet)), link("Who else failed this case", () => showFailers(sheet.problem, id))),
  );
}
