// The server renders and escapes the answer. This file only carries the photo there, and the answer back.
const find = (selector) => document.querySelector(selector);
const [form, chooser, picture] = ["form", "#photo", "#frame img"].map(find);
const latest = {};
let photo;

function show({ error = "", waiting = false } = {}) {
  find("#error").textContent = error.charAt(0).toUpperCase() + error.slice(1);
  find("#error").hidden = !error;
  find("#waiting").hidden = !waiting;
  find("#result").replaceChildren();
  find("#boxes").replaceChildren();
}

// A new request ends the last one, so that an answer is never shown beside another photo.
async function post(path, body, read) {
  latest[path]?.abort();
  const { signal } = (latest[path] = new AbortController());
  if (photo) body.set("photo", photo);
  try {
    const response = await fetch(path, { method: "POST", body, signal });
    if (response.ok) return await read(response);
    show({ error: await response.text() });
  } catch {
    if (!signal.aborted) show({ error: "The page has lost its server; start `mavex ui` again." });
  }
}

async function choose(file) {
  if (!file) return;
  Object.values(latest).forEach((request) => request.abort());
  const limit = Number(chooser.dataset.limit);
  photo = file.size > limit ? undefined : file;
  show(photo ? {} : { error: `The photo is too large; the limit is ${limit.toLocaleString("en")} bytes.` });
  find("#frame").hidden = true;
  find("#hint").hidden = false;
  const preview = photo && (await post("/preview", new FormData(), (response) => response.blob()));
  if (!preview) return;
  URL.revokeObjectURL(picture.src);
  picture.src = URL.createObjectURL(preview);
  find("#frame").hidden = false;
  find("#hint").hidden = true;
  form.question.focus();
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  show({ waiting: true });
  const answer = await post("/answer", new FormData(form), (response) => response.text());
  if (!answer) return;
  show();
  find("#result").innerHTML = answer;
  find("#boxes").replaceChildren(...find("#result > svg").children);
});
chooser.addEventListener("change", () => choose(chooser.files[0]));
document.addEventListener("paste", (event) => choose(event.clipboardData.files[0]));
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  event.preventDefault();
  choose(event.dataTransfer.files[0]);
});
