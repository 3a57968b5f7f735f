// The participant's page. The server keeps all state, and repeating a move changes nothing, so retries are safe.
// Whatever comes from a study is set as text, never as HTML.

// By the number of items: each answer, its label, and the items that it puts together.
const ANSWERS = {
  2: [["ll", "Same", [0, 1]], ["lm", "Different", []]],
  3: [
    ["lll", "All the same", [0, 1, 2]],
    ["llm", "Only A and B", [0, 1]],
    ["lml", "Only A and C", [0, 2]],
    ["mll", "Only B and C", [1, 2]],
    ["lmj", "All different", []],
  ],
};
const CORNERS = { 2: [[22, 36], [68, 36]], 3: [[18, 55], [45, 17], [72, 55]] };
const LETTERS = "ABC";
const DOUBLE_TAP_MS = 300, POLL_MS = 2000, TIMEOUT_MS = 8000, LONGEST_WAIT_MS = 4000;

const byId = (id) => document.getElementById(id);
const sleep = (ms) => new Promise((done) => setTimeout(done, ms));
const pictures = new Map();
let turn = null, busy = false, shownAt = null, poll = null;

function element(name, properties = {}, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

function shape(name, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  made.append(...children);
  return made;
}

function drawGrouping(size, together) {
  const dots = CORNERS[size].map(([x, y], at) =>
    shape("g", { class: together.includes(at) ? "together" : "" },
      shape("circle", { cx: x, cy: y, r: 11 }), shape("text", { x, y }, LETTERS[at])));
  const group = shape("polygon", { points: together.map((at) => CORNERS[size][at]).join(" ") });
  return shape("svg", { viewBox: "0 0 90 72", "aria-hidden": true }, group, ...dots);
}

function report(message) {
  if (byId("problem").textContent !== message) byId("problem").textContent = message;
  byId("problem").hidden = !message;
}

function announce(title, text) {
  byId("notice").firstElementChild.textContent = title;
  byId("notice").lastElementChild.textContent = text;
  byId("notice").hidden = false;
  byId("asking").hidden = byId("skip").disabled = true;
}

// Tries until our server has given a whole reply. `waiting` is shown meanwhile.
async function request(url, options, waiting) {
  for (let wait = 400; ; wait = Math.min(2 * wait, LONGEST_WAIT_MS)) {
    const stop = new AbortController(), timer = setTimeout(() => stop.abort(), TIMEOUT_MS + 4 * wait);
    try {
      const response = await fetch(url, { ...options, signal: stop.signal });
      if (response.ok && !options.method) return { status: 200, body: await response.blob() };
      const body = await response.json();
      if (![429, 502, 503, 504].includes(response.status)) return { status: response.status, body };
      report(body.error ?? waiting);
    } catch {
      report(waiting);
    } finally {
      clearTimeout(timer);
    }
    await sleep(wait * (0.5 + Math.random()));
  }
}

async function drawItem(item, at) {
  let content = element("p", { dir: "auto" }, item.text ?? "This picture could not be shown. Please skip.");
  if (item.image) {
    if (!pictures.has(item.image)) {
      const { status, body } = await request(`../image/${item.image}`, {}, "No connection. Loading the pictures again…");
      if (status === 200) pictures.set(item.image, URL.createObjectURL(body));
    }
    const image = element("img", { src: pictures.get(item.image) ?? "", alt: `Item ${LETTERS[at]}`, draggable: false });
    await image.decode().then(() => (content = image), () => pictures.delete(item.image));
  }
  return element("figure", {}, content, element("figcaption", {}, LETTERS[at]));
}

function drawAnswers(size) {
  const box = byId("answers"), focused = [...box.children].indexOf(document.activeElement);
  if (box.children.length === ANSWERS[size].length) return;
  box.replaceChildren(...ANSWERS[size].map(([code, label, together], at) => {
    const key = element("kbd", { ariaHidden: "true" }, at + 1);
    const properties = { value: code, ariaDisabled: "true", ariaKeyShortcuts: at + 1, onclick: () => answer(code, button) };
    const button = element("button", properties, drawGrouping(size, together), label, key);
    return button;
  }));
  if (focused >= 0) box.firstElementChild.focus();
}

async function show(next) {
  const figures = await Promise.all(next.items.map(drawItem));
  const isNew = next.id !== turn?.id;
  turn = next;
  report("");
  byId("count").textContent = `${turn.answered} answered`;
  byId("undo").disabled = !turn.can_undo;
  if (turn.paused) return announce("Paused", "Keep this page open. It goes on when the host does.");
  if (turn.finished) return announce("That was all. Thank you!", "Your answers are stored. You can close this page.");
  byId("question").textContent = turn.question;
  byId("items").replaceChildren(...figures);
  byId("items").className = turn.items.some((item) => !item.image) ? "texts" : "";
  drawAnswers(figures.length);
  byId("notice").hidden = true;
  byId("asking").hidden = byId("skip").disabled = false;
  if (isNew) {
    shownAt = document.hidden ? null : performance.now();
    scrollTo(0, 0);
  }
}

function setBusy(value) {
  busy = value;
  document.body.dataset.state = busy ? "waiting" : "ready";
  for (const button of document.querySelectorAll("button")) button.ariaDisabled = String(busy);
}

async function move(name, fields = {}) {
  if (busy) return;
  setBusy(true);
  clearTimeout(poll);
  byId("items").classList.add("stale");
  // The second tap of a double tap must not land on the next question.
  const secondTap = sleep(name === "enter" ? 0 : DOUBLE_TAP_MS);
  const { status, body } = await request(
    `${location.pathname}/${name}`,
    { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(fields) },
    name === "answer" ? "No connection, so your answer may not be stored yet. Trying again…" : "No connection. Trying again…",
  );
  const isOver = status === 401 || status === 403;
  if (status === 200) {
    await show(body);
  } else if (isOver) {
    turn = null;
    byId("undo").disabled = true;
    report(name === "answer" ? "Your last answer was not stored." : "");
    announce("This study is not open to you", body.error);
  } else {
    shownAt = null;
    report(name === "answer" ? `Your answer was not stored. ${body.error} Tell the host, then answer again.` : body.error);
  }
  document.querySelector(".chosen")?.classList.remove("chosen");
  byId("items").classList.remove("stale");
  await secondTap;
  setBusy(false);
  if (!isOver && (!turn || turn.paused)) poll = setTimeout(() => move(turn ? "turn" : "enter"), POLL_MS);
}

function answer(code, button) {
  if (busy || !turn?.id) return;
  button?.classList.add("chosen");
  move("answer", { question: turn.id, answer: code, seconds: shownAt && (performance.now() - shownAt) / 1000 });
}

byId("skip").onclick = () => answer(null);
byId("undo").onclick = () => move("undo", { question: turn.id });
// Time spent in another app is not time spent on the question, so it counts as unknown.
document.addEventListener("visibilitychange", () => (shownAt = null));
document.addEventListener("keydown", (event) => {
  if (event.repeat && event.key === "Enter") event.preventDefault();
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  ({ s: byId("skip"), u: byId("undo") }[key] ?? byId("answers").children[key - 1])?.click();
});
move("enter");
