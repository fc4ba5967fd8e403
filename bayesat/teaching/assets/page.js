// Every number was worked out exactly when the page was made. This script only looks them up.
"use strict";
const { steps, settings } = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const sides = [byId("source"), byId("target")];
let step = 0;

function showStep(wanted) {
  step = Math.max(0, Math.min(steps.length - 1, wanted));
  const built = new Set(steps.slice(0, step + 1).flatMap(([, parts]) => parts));
  const last = step === steps.length - 1;
  byId("stage").classList.toggle("unfinished", !last);
  sides.forEach((side, place) => {
    for (const element of side.querySelectorAll("[data-part]")) {
      const part = Number(element.dataset.part);
      element.classList.toggle("current", steps[step][place].includes(part));
      element.classList.toggle("unbuilt", place === 1 && !last && !built.has(part));
    }
    const newest = side.querySelector(".rows .current, .drawing .current:not(.arrow)");
    if (newest) {
      const frame = newest.closest(".rows, .drawing");
      const [inner, outer] = [newest, frame].map((element) => element.getBoundingClientRect());
      frame.scrollBy(inner.left - outer.left - (outer.width - inner.width) / 2, inner.top - outer.top - 40);
    }
  });
  document.querySelectorAll(".step").forEach((element, place) => (element.hidden = place !== step));
  byId("progress").textContent = `Step ${step + 1} of ${steps.length}`;
  // A disabled button would drop the keyboard's focus.
  byId("previous").setAttribute("aria-disabled", step === 0);
  byId("next").setAttribute("aria-disabled", last);
  byId("all").textContent = last ? "Start again" : "Build all";
}

const buildAll = () => showStep(steps.length - 1);
const keys = { arrowleft: () => showStep(step - 1), arrowright: () => showStep(step + 1), a: buildAll };
byId("previous").onclick = keys.arrowleft;
byId("next").onclick = keys.arrowright;
byId("all").onclick = () => showStep(step === steps.length - 1 ? 0 : steps.length - 1);

if (settings) {
  const { variables, rows, pool, start, witness } = settings;
  let setting = start;

  const buttons = variables.map((variable, place) => {
    const button = byId("variables").appendChild(document.createElement("button"));
    button.dataset.variable = variable.name;
    const change = () => choose(setting.map((state, at) => (at === place ? (state + 1) % variable.states.length : state)));
    button.onclick = change;
    if (place < 9) keys[place + 1] = change;
    sides.forEach((side, at) => {
      for (const element of side.querySelectorAll(`[data-part="${variable.parts[at]}"]:not(.arrow)`)) {
        element.classList.add("clickable");
        element.onclick = change;
      }
    });
    return button;
  });

  function show() {
    const row = rows[setting.reduce((index, state, place) => index * variables[place].states.length + state, 0)];
    sides.forEach((side, place) => {
      const [marks, lead, working] = row.slice(3 * place).map((item) => pool[item]);
      for (const element of side.querySelectorAll("[data-mark]")) {
        element.textContent = pool[marks[element.dataset.mark]];
        element.parentElement.dataset.state = element.textContent;
      }
      side.querySelector(".lead").textContent = lead;
      side.querySelector(".working").innerHTML = working;
    });
    buttons.forEach((button, place) => {
      button.dataset.state = variables[place].states[setting[place]];
      button.textContent = `${variables[place].name}: ${button.dataset.state}`;
    });
  }

  function choose(chosen) {
    setting = chosen;
    buildAll();
    show();
  }

  byId("reset").onclick = keys.r = () => choose(start);
  if (witness) byId("witness").onclick = keys.w = () => choose(witness);
  else byId("witness").disabled = true;
  show();
}

document.addEventListener("keydown", (event) => {
  const action = keys[event.key.toLowerCase()];
  if (action && !event.ctrlKey && !event.metaKey && !event.altKey) {
    event.preventDefault();
    action();
  }
});
showStep(0);
