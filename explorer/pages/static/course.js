// Shows the stored state that the controls ask for. The address keeps the settings and the prediction.
const all = (selector) => [...document.querySelectorAll(selector)]
const {steps, opening, states, pieces, guess: firstGuess} = JSON.parse(document.getElementById("states").textContent)
const choices = all("#choices button"), controls = all("aside :is(input, select)")
let at, guess

// A page may not hold every combination. What was just changed is then kept, and the rest gives way.
function nearest(wanted, changed) {
  const cost = (state) => Object.entries(state.at)
    .reduce((sum, [name, step]) => sum + (step === wanted[name] ? 0 : name in changed ? 1000 : 1), 0)
  return states.reduce((best, state) => cost(state) < cost(best) ? state : best)
}

function show(changed) {
  const state = nearest({...at, ...changed}, changed)
  at = {...at, ...changed, ...state.at}
  for (const slot of all("[data-slot]")) {
    const part = state.parts[`${slot.dataset.slot}:${guess}`] ?? state.parts[slot.dataset.slot] ?? []
    slot.innerHTML = part.map((piece) => pieces[piece]).join("")
  }
  for (const control of controls) {
    control.value = at[control.name]
    control.disabled = !(control.name in state.at) || steps[control.name].length < 2
    if (control.dataset.texts) {
      const text = JSON.parse(control.dataset.texts)[at[control.name]]
      control.ariaValueText = control.parentNode.querySelector("b").textContent = text
    }
  }
  for (const choice of choices) choice.ariaPressed = choice.value === guess
  for (const count of all("#draw span")) count.textContent = `(${at.seed + 1} of ${steps.seed.length})`
}

function change(changed) {
  show(changed)
  const moved = Object.keys(at).filter((name) => at[name] !== opening[name])
  const address = new URLSearchParams(moved.map((name) => [name, steps[name][at[name]]]))
  if (guess !== firstGuess) address.set("guess", guess)
  history.replaceState(null, "", `#${address}`)
}

function followAddress() {
  const address = new URLSearchParams(location.hash.slice(1))
  const given = Object.keys(steps).map((name) => [name, steps[name].indexOf(address.get(name))])
  guess = address.get("guess") ?? firstGuess
  if (!choices.some((choice) => choice.value === guess)) guess = ""
  at = opening
  show(Object.fromEntries(given.filter(([, step]) => step >= 0)))
}

for (const control of controls) control.oninput = () => change({[control.name]: Number(control.value)})
for (const choice of choices) choice.onclick = () => { guess = choice.value; change({}) }
for (const button of all("[data-sets]")) button.onclick = () => change(JSON.parse(button.dataset.sets))
for (const button of all("#draw")) button.onclick = () => change({seed: (at.seed + 1) % steps.seed.length})
document.getElementById("reset").onclick = () => { guess = ""; change(opening) }
addEventListener("hashchange", followAddress)
followAddress()
