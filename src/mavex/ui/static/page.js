// The server renders and escapes all text. This file only carries the photo there, and the answer back.
const find = (selector, within = document) => within.querySelector(selector);
const [form, chooser, picture, answers, send] = ["#ask", "#photo", "#frame img", "#answers", "#send"].map((one) => find(one));
const latest = {};
let photo;
let item = "";

function show({ error = "", waiting = false } = {}) {
  find("#error").textContent = error;
  find("#error").hidden = !error;
  find("#waiting").hidden = !waiting;
  send.textContent = waiting ? "Asking…" : "Ask";
  send.setAttribute("aria-busy", waiting);
  if (error || waiting) find(error ? "#error" : "#waiting").scrollIntoView({ block: "nearest" });
}

function keep(name) {
  item = name;
  find("#kept").hidden = !name;
  find("#kept b").textContent = name;
}

// A new request ends the last of its kind, so that an answer is never shown beside another photo.
async function post(path, fields, read = (response) => response.text(), fail = (error) => show({ error })) {
  if (path !== "/label") latest[path]?.abort();
  const { signal } = (latest[path] = new AbortController());
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) if (value !== undefined) body.set(name, value);
  try {
    const response = await fetch(path, { method: "POST", body, signal });
    if (response.ok) return await read(response);
    fail(await response.text());
  } catch {
    if (!signal.aborted) fail("This page has lost its own server. Start it again, and then ask again.");
  }
}

async function choose(file) {
  if (!file) return;
  for (const path of ["/preview", "/answer", "/items"]) latest[path]?.abort();
  photo = file.size > Number(chooser.dataset.limit) ? undefined : file;
  chooser.value = ""; // or choosing the same file again would be no change
  form.candidates.value = "";
  keep("");
  answers.replaceChildren();
  draw([]);
  find("#frame").hidden = true;
  find("#hint").hidden = false;
  show(photo ? {} : { error: chooser.dataset.tooLarge });
  const preview = photo && (await post("/preview", { photo }, (response) => response.blob()));
  if (!preview) return;
  URL.revokeObjectURL(picture.src);
  picture.src = URL.createObjectURL(preview);
  find("#frame").hidden = false;
  find("#hint").hidden = true;
  form.question.focus({ preventScroll: true });
}

function draw(legend) {
  const boxes = [...legend].map((entry) => {
    const box = document.createElement("span");
    const [left, top, width, height] = entry.dataset.box.split(",").map((value) => `${value}%`);
    Object.assign(box.style, { left, top, width, height });
    box.append(find("i", entry).cloneNode(true));
    return box;
  });
  find("#boxes").replaceChildren(...boxes);
}

// Each answer stands under its own question, the newest first. One that was about another item is replaced.
async function ask(question, replaced) {
  show({ waiting: true });
  const candidates = find("#given").open ? form.candidates.value : "";
  const answer = await post("/answer", { photo, question, item, candidates });
  if (!answer) return;
  show();
  replaced?.remove();
  for (const legend of answers.querySelectorAll(".legend")) legend.remove();
  answers.insertAdjacentHTML("afterbegin", answer);
  const card = answers.firstElementChild;
  keep(card.dataset.item);
  draw(card.querySelectorAll("[data-box]"));
  const { bottom } = find("blockquote, h2 + p", card).getBoundingClientRect();
  if (bottom > innerHeight * 0.6 || card.getBoundingClientRect().top < 0) card.scrollIntoView();
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  ask(form.question.value);
});
find("#kept button").addEventListener("click", () => keep(""));
answers.addEventListener("click", ({ target }) => {
  const card = target.closest("article");
  if (target.closest(".pick")) {
    keep(target.closest(".pick").dataset.item);
    ask(card.dataset.question, card);
  } else if (target.matches(".wrong")) {
    find(".correction", card).hidden = false;
    find(".correction input", card).focus();
  }
});
answers.addEventListener("input", async ({ target }) => {
  const found = target.type === "search" && (await post("/items", { text: target.value }));
  if (found) find(".picks", target.parentElement).innerHTML = found;
});
answers.addEventListener("submit", async (event) => {
  event.preventDefault();
  const card = event.target.closest("article");
  const tell = (words) => (find(".saved", card).textContent = words);
  const said = Object.fromEntries(new FormData(event.target, event.submitter));
  const saved = await post("/label", { ...card.dataset, ...said, photo }, undefined, tell);
  if (saved) tell(saved);
});
chooser.addEventListener("change", () => choose(chooser.files[0]));
document.addEventListener("paste", (event) => choose(event.clipboardData.files[0]));
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  event.preventDefault();
  choose(event.dataTransfer.files[0]);
});
