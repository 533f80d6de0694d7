// Sends the form to the page's own address whenever it changes, and shows the view that comes back.
const form = document.querySelector("form"), viewBox = document.querySelector("#view"), statusLine = document.querySelector("#status");
let running;

// The address holds the form, so that a scene can be reloaded or linked to.
function restore(query) {
  if (query.has("experiment") && query.size == 1) return form.elements.experiment?.focus();
  for (const control of form.querySelectorAll("[name]")) {
    if (control.type == "checkbox") control.checked = query.getAll(control.name).includes(control.value);
    else if (query.has(control.name)) control.value = query.get(control.name);
  }
  form.querySelectorAll(".slider input").forEach(labelSlider);
}

function choices() {
  const data = new FormData(form);
  for (const group of form.querySelectorAll(".settings")) group.disabled = !data.getAll(group.dataset.of).includes(group.dataset.when);
  return new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
}

async function ask(body, signal) {
  try {
    const headers = { "Sent-At": performance.timeOrigin + performance.now() };
    const response = await fetch(location.pathname, { method: "POST", headers, body, signal });
    return response.ok ? await response.json() : { problem: await response.text() };
  } catch {
    return { problem: "the server did not answer; is `cachelab serve` still running?" };
  }
}

async function run() {
  running?.abort();
  const { signal } = running = new AbortController();
  viewBox.ariaBusy = true;
  const answer = await ask(choices(), signal);
  if (signal.aborted) return;
  // Figures for other settings must not stand beside these.
  show({ html: "", ...answer });
  statusLine.textContent = answer.problem?.replace(/^[a-z]+\s/, word => word[0].toUpperCase() + word.slice(1)) ?? "";
  statusLine.className = answer.problem ? "fail" : "";
  viewBox.ariaBusy = false;
}

form.addEventListener("input", ({ target }) => {
  if (target.name == "experiment") return;
  if (target.checked) {
    for (const rival of target.closest(".one-of")?.querySelectorAll("[name=use]") ?? []) rival.checked = rival == target;
  }
  run();
});

form.addEventListener("change", ({ target }) => {
  if (target.name == "experiment") location.search = new URLSearchParams({ experiment: target.value });
  else history.replaceState(null, "", "?" + choices());
});

// Going back to a page shows it again, with its form as it was left.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
restore(new URLSearchParams(location.search));
run();
